"""From a kit to the few best assemblies that can be built, and how sure the first one is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from zap.arrays import Floats
from zap.assembly.assumption import Assumption
from zap.assembly.inference import Choice, Inference
from zap.assembly.model import Assembly
from zap.assembly.plan import Blocked
from zap.assembly.pose import Pose
from zap.assembly.read.kit import Kit
from zap.deadline import Deadline
from zap.errors import InputError
from zap.loose.beam import MARGIN, BeamSearch, Hypothesis
from zap.loose.compare import SAME, Posed, misplaced, same, size_of
from zap.loose.finish import centred, eased, pointed
from zap.loose.freedom import Freedom, freedom_of
from zap.loose.piece import pieces_of
from zap.loose.pins import Pins
from zap.loose.ports import inverse
from zap.loose.space import SearchSpace
from zap.loose.strays import widen
from zap.options import Options
from zap.product.assumed import assumed
from zap.twin.verifier import Twin
from zap.words import listing

MAX_CHOICES = 4
_NO_FIT = "no feature, outline or face fits a free place on the other parts."
_MAX_TRIED = 6  # hypotheses that IDA is asked about


class Unplaceable(Exception):
    """The parts make no assembly."""

    def __init__(self, parts: Sequence[str], reason: str) -> None:
        self.blocked = Blocked("pose", tuple(parts), reason)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A hypothesis, with a name for each of its places."""

    score: float
    names: tuple[str, ...]
    parts: tuple[Posed, ...]
    freedom: Freedom
    joints: frozenset[tuple[str, str]]
    assembly: Assembly

    def named(self, indices: Sequence[int] | set[int]) -> tuple[str, ...]:
        return tuple(sorted(self.names[index] for index in indices))


def infer(kit: Kit, options: Options, deadline: Deadline) -> tuple[Inference, list[Candidate]]:
    """The same kit always gives the same choices, so that a user can accept one by number."""
    finder, hypotheses = _search(kit, deadline)
    space, pins = finder.space, finder.pins
    _require_an_assembly(space, pins, hypotheses[0])
    kept: list[Candidate] = []
    refused: list[Candidate] = []
    hypotheses = [
        hypothesis
        for hypothesis in hypotheses
        if len(pins.met(hypothesis.places)) == len(pins.all)
        and _left(space, hypothesis) == _left(space, hypotheses[0])
    ]
    left = _left(space, hypotheses[0])
    for candidate in _distinct(assumed(kit.assembly, omissions(left)), space, hypotheses):
        # A rival is a doubt with or without an order, so it is planned only if it is chosen.
        passes = kept or _has_order(candidate.assembly, options, deadline)
        (kept if passes else refused).append(candidate)
        if len(kept) == MAX_CHOICES or len(kept) + len(refused) == _MAX_TRIED:
            break
    if not kept:  # the plan of the best fit will say what blocks it
        kept = refused[:MAX_CHOICES]
    doubts = [*(each.reason for each in omissions(left)), *_doubts(kept, refused, finder.thorough)]
    choices = tuple(_choice(candidate, kept[0]) for candidate in kept)
    return Inference(choices, 1, ambiguous=bool(doubts), doubts=tuple(doubts)), kept


def _search(kit: Kit, deadline: Deadline) -> tuple[BeamSearch, list[Hypothesis]]:
    """By the parts' features, and again with weaker evidence if those leave some out."""
    pieces = pieces_of(kit.assembly.parts, deadline)

    def run() -> tuple[BeamSearch, list[Hypothesis]]:
        space = SearchSpace(pieces, deadline)
        finder = BeamSearch(space, Pins(space, kit.pins))
        return finder, finder.run()

    finder, hypotheses = found = run()
    if left := _left(finder.space, hypotheses[0]):
        widen(pieces, {piece for piece in pieces if set(left).intersection(piece.names)})
        return max(found, run(), key=lambda each: len(each[1][0].places))
    return found


def _left(space: SearchSpace, hypothesis: Hypothesis) -> list[str]:
    placed = _names(space, hypothesis.places) if len(hypothesis.places) > 1 else ()
    return [name for piece in space.pieces for name in piece.names if name not in placed]


def omissions(left: Sequence[str]) -> tuple[Assumption, ...]:
    """What a plan without these parts takes for granted."""
    return (Assumption("omit", tuple(left), _cannot_tell(left)),) if left else ()


def _cannot_tell(left: Sequence[str]) -> str:
    return f"Cannot tell where {listing(left)} {'goes' if len(left) == 1 else 'go'}: {_NO_FIT}"


def _require_an_assembly(space: SearchSpace, pins: Pins, best: Hypothesis) -> None:
    if len(best.places) == 1:
        left = _left(space, best)
        raise Unplaceable(left, f"{_cannot_tell(left)} Give the parts in their assembled places.")
    if unmet := [pin for pin in pins.all if pin not in pins.met(best.places)]:
        part, to = unmet[0].part, unmet[0].to
        reason = f"No assembly was found in which {part} joins {to} as `mates` asks."
        raise Unplaceable((part, to), reason)


def _names(space: SearchSpace, places: Sequence[int]) -> tuple[str, ...]:
    unused = [iter(piece.names) for piece in space.pieces]
    return tuple(next(unused[space.places[place].kind]) for place in places)


def _distinct(
    loose: Assembly, space: SearchSpace, hypotheses: Sequence[Hypothesis]
) -> Iterator[Candidate]:
    """Hypotheses that differ only by symmetry, by identical parts or by a bolt's angle are one."""
    seen: list[Candidate] = []
    tolerance = SAME * size_of(_posed(space, hypotheses[0].places))
    for number, hypothesis in enumerate(
        (hypotheses[0], *hypotheses)
    ):  # other angles of arms are choices too
        space.deadline.check()
        places = pointed(space, centred(space, hypothesis.places, tolerance), tolerance, not number)
        parts = _posed(space, places)
        if any(same(other.parts, parts, tolerance) for other in seen):
            continue
        freedom, names = freedom_of(space, places, tolerance), _names(space, places)
        poses = enumerate(eased(space, places))
        parts = [Posed(parts[i].piece, pose, freedom.spinning.get(i)) for i, pose in poses]
        joints = frozenset((names[i], names[j]) for i, j, _ in space.joints(places))
        assembly = _assembled(loose, dict(zip(names, parts, strict=True)))
        seen.append(Candidate(hypothesis.score, names, tuple(parts), freedom, joints, assembly))
        yield seen[-1]


def _posed(space: SearchSpace, places: Sequence[int]) -> list[Posed]:
    return [Posed(space.piece(place), space.places[place].pose) for place in places]


def _assembled(loose: Assembly, parts: dict[str, Posed]) -> Assembly:
    """The base, or else the first part, stays where it is, with the rest above it if it can be."""
    name = loose.base or next(iter(parts))
    base, up = parts[name], np.array(loose.up or (0.0, 0.0, 1.0))
    home = loose.part(name).pose.matrix @ inverse(base.piece.frames[name])
    middle = np.append(np.mean([part.centre for part in parts.values()], axis=0), 1.0)
    motions = [home @ turn.matrix @ inverse(base.pose) for turn in base.piece.symmetry.poses(1)]
    motion: Floats = max(motions, key=lambda each: round(float((each @ middle)[:3] @ up), 4))
    poses = {n: Pose.from_matrix(motion @ p.pose @ p.piece.frames[n]) for n, p in parts.items()}
    return replace(loose, parts=tuple(replace(p, pose=poses[p.name]) for p in loose.parts))


def _has_order(assembly: Assembly, options: Options, deadline: Deadline) -> bool:
    """By IDA's look-ahead, which tells whether any order has free paths."""
    try:
        survey = Twin(assembly, options.tolerance, deadline).survey()
    except InputError:  # the parts touch nothing
        return False
    doubtful = (
        each.kind not in ("joint", "tool") and not each.accepted for each in survey.assumptions
    )
    return not (survey.blocked or any(doubtful))


def _doubts(kept: list[Candidate], refused: list[Candidate], thorough: bool) -> Iterator[str]:
    best, freedom = kept[0], kept[0].freedom
    if any(other.score > best.score - MARGIN for other in kept[1:]):
        yield "Other assemblies fit about equally well."
    if any(other.score > best.score - MARGIN for other in refused):
        yield "No order was found for an assembly that fits at least as well."
    if freedom.swinging:
        yield f"Nothing fixes the angle of {listing(best.named(freedom.swinging))}."
    if freedom.sliding:
        yield f"Nothing stops {listing(best.named(freedom.sliding))} from sliding either way."
    if freedom.unfastened:
        parts = listing(best.named(freedom.unfastened))
        yield f"Only empty holes in line, or faces of one size, place {parts}."
    if not thorough:
        yield "There were too many possible mates to try them all."


def _choice(candidate: Candidate, best: Candidate) -> Choice:
    return Choice(
        tuple(part.pose for part in candidate.assembly.parts),
        round(candidate.score, 3),
        rival=candidate.score > best.score - MARGIN,
        differs=candidate.named(misplaced(candidate.parts, best.parts, SAME * size_of(best.parts))),
        turning=candidate.named(set(candidate.freedom.spinning)),
    )
