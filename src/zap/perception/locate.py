"""Name every object in the parts area and find its pose, or say what is wrong with the table."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from zap.arrays import Floats, as_vector
from zap.assembly.model import Mesh, Part
from zap.cell.camera import Frame
from zap.cell.model import Cell, Solid
from zap.deadline import Deadline
from zap.geometry.symmetry import Kind, identical_parts
from zap.perception.footprints import rests_of
from zap.perception.judge import ScoredGuess
from zap.perception.match import match, misfit
from zap.perception.picture import crop, failure
from zap.perception.results import Problem, ProblemKind, Sighting
from zap.perception.segment import Blob, segment
from zap.perception.view import view_of

_PLAUSIBLE = 0.005  # the least odds, beside the best fit, that are not ruled out
_AMBIGUOUS = 0.05  # the odds of another name at which an object stays unnamed
_MISFIT, _MISFIT_SHARE = 25e-6, 0.01  # square metres, and of the silhouette


class _Slot(NamedTuple):
    name: str
    kind: Kind


def locate_parts(
    frames: Sequence[Frame],
    cell: Cell,
    parts: Sequence[Part],
    known: Sequence[Solid] = (),
    deadline: Deadline | None = None,
) -> tuple[Sighting, ...]:
    """Find `parts`, which must be all that lies loose in the parts area, in their order.

    `known` is masked: the robot's links, the fixture and the work so far.
    Raises `PerceptionError` rather than guess which part an object is.
    """
    deadline = deadline or Deadline()
    if not frames:
        raise failure([Problem("camera", (), "there are no camera frames")], frames)
    kinds = identical_parts(parts)
    slots = [_Slot(name, kind) for kind in kinds for name in kind.members]
    blobs = segment([view_of(frame, cell, known) for frame in frames], cell.parts_area)
    options = []
    for blob in blobs:
        deadline.check()
        options.append(_plausible(blob, match(blob, [kind.mesh for kind in kinds])))

    marks: dict[Problem | Sighting, Floats] = {}
    pairs, _ = _assign(options, slots)
    for index, slot in pairs.items():
        blob, fits = blobs[index], options[index]
        rival, odds = _rival(index, options, slots)
        if odds > _AMBIGUOUS:
            text = f"could be {_listed([slot.name, rival], 'or')}, which look alike as they lie"
            marks[_problem("unrecognised", [slot.name, rival], blob, text)] = blob.points
        else:
            marks[_sighting(slot, fits, odds, frames)] = blob.points
    unseen = [slot for slot in slots if slot not in pairs.values()]
    strangers = [(blobs[i], options[i]) for i in range(len(blobs)) if i not in pairs]
    for blob, fits in strangers:
        marks[_diagnosis(blob, fits, unseen, kinds, len(strangers))] = blob.points

    problems = [mark for mark in marks if isinstance(mark, Problem)]
    problems += _missing(unseen, problems)
    if problems:
        raise failure(problems, frames, marks, cell.parts_area.corners)
    found = {mark.name: mark for mark in marks if isinstance(mark, Sighting)}
    return tuple(found[part.name] for part in parts)


def _plausible(blob: Blob, fits: list[ScoredGuess]) -> list[ScoredGuess]:
    """The fits that are about as good as the best; none if even that one is plainly wrong."""
    if not fits or misfit(blob, fits[0].guess) > _MISFIT + _MISFIT_SHARE * blob.area:
        return []
    return [fit for fit in fits if fit.odds_against(fits[0]) > _PLAUSIBLE]


def _assign(
    options: list[list[ScoredGuess]], slots: list[_Slot], barred: tuple[int, Kind] | None = None
) -> tuple[dict[int, _Slot], float]:
    """Give as many objects as possible a name that fits. The score adds up their log odds."""
    naming = -math.log(_PLAUSIBLE) * (len(slots) + 1)  # outweighs any odds
    scores = np.zeros((len(options), len(slots)))
    for row, fits in enumerate(options):
        for column, slot in enumerate(slots):
            if (own := _of(slot.kind.mesh, fits)) and barred != (row, slot.kind):
                scores[row, column] = naming + math.log(own[0].odds_against(fits[0]))
    chosen = linear_sum_assignment(scores, maximize=True)
    matched = [(int(r), slots[c].kind) for r, c in zip(*chosen, strict=True) if scores[r, c]]
    names = {kind: iter(kind.members) for _, kind in matched}
    return {row: _Slot(next(names[kind]), kind) for row, kind in matched}, scores[chosen].sum()


def _rival(index: int, options: list[list[ScoredGuess]], slots: list[_Slot]) -> tuple[str, float]:
    """Another name for this object, and its odds once the other objects are renamed to suit."""
    if len({fit.guess.mesh for fit in options[index]}) == 1:
        return "", 0.0
    pairs, score = _assign(options, slots)
    others, other_score = _assign(options, slots, barred=(index, pairs[index].kind))
    return (others[index].name, math.exp(other_score - score)) if index in others else ("", 0.0)


def _sighting(
    slot: _Slot, fits: list[ScoredGuess], rival: float, frames: Sequence[Frame]
) -> Sighting:
    own = _of(slot.kind.mesh, fits)
    best, *others = (fit.pose @ slot.kind.members[slot.name].inverse() for fit in own)
    confidence = 1 / (rival + sum(fit.odds_against(own[0]) for fit in own))
    points = own[0].pose.apply(slot.kind.mesh.vertices)
    crops = {frame.camera.name: crop(frame, points) for frame in frames}
    return Sighting(slot.name, best, confidence, crops, tuple(others))


def _diagnosis(
    blob: Blob, fits: list[ScoredGuess], unseen: list[_Slot], kinds: list[Kind], strangers: int
) -> Problem:
    """Why an object got no name."""
    if fits:
        copies = next(list(kind.members) for kind in kinds if kind.mesh is fits[0].guess.mesh)
        return _problem("extra", copies, blob, f"is one too many of the shape of '{copies[0]}'")
    if not unseen:
        return _problem("extra", [], blob, "is not an expected part: take it away")
    names = [slot.name for slot in unseen]
    narrowest = min(rest.reach.mean() for slot in unseen for rest in rests_of(slot.kind.mesh))
    reach = np.ptp(blob.points[:, :2], axis=0).mean() / 2
    if len(unseen) > strangers and reach > 1.2 * narrowest:
        text = f"seems to be parts that touch, among {_listed(names, 'and')}: move them apart"
        return _problem("touching", names, blob, text)
    text = f"is not recognised: it should be {_listed(names, 'or')}, lying free and in full view"
    return _problem("unrecognised", names, blob, text)


def _missing(unseen: list[_Slot], problems: list[Problem]) -> Iterator[Problem]:
    suspects = {name for one in problems if one.kind != "extra" for name in one.parts}
    for name, _ in unseen:
        if name not in suspects:
            yield Problem("missing", (name,), f"'{name}' is missing from the parts area")


def _problem(kind: ProblemKind, names: list[str], blob: Blob, text: str) -> Problem:
    x, y, _ = blob.center * 1000
    message = f"the object at x = {x:.0f} mm, y = {y:.0f} mm {text}"
    return Problem(kind, tuple(names), message, as_vector(blob.center))


def _of(mesh: Mesh, fits: list[ScoredGuess]) -> list[ScoredGuess]:
    return [fit for fit in fits if fit.guess.mesh is mesh]


def _listed(names: list[str], word: str) -> str:
    *first, last = (f"'{name}'" for name in names)
    return f"{', '.join(first)} {word} {last}" if first else last
