"""`zap bench --loose`: throw an assembly's parts about, and see whether they are put back."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Floats
from zap.assembly.inference import Choice
from zap.assembly.model import Assembly, Mesh, Part
from zap.assembly.pose import Pose
from zap.assembly.read import read_assembly
from zap.bench.cases import Case
from zap.bench.run import BenchSettings
from zap.deadline import Deadline
from zap.loose.compare import SAME, Posed, same
from zap.loose.glb import to_glb
from zap.loose.piece import Piece, meeting, pieces_of
from zap.loose.ports import inverse, moved
from zap.words import counted

_LETTERING = 0.003  # metres deep, at most
HEADER = (
    f"| {'Assembly':32} | Parts | Rank | Up to turns | {'Said to be':21} | Joints "
    "|  CPU s | Remark\n"
    f"|{'-' * 34}|------:|-----:|------------:|{'-' * 23}|-------:|-------:|---"
)


@dataclass(frozen=True)
class Recovery:
    """A rank is that of the true assembly among the answers, from 1, or 0 if it is not there."""

    case: Case
    parts: int
    claim: str  # "unambiguous", "unambiguous but turns", "ambiguous", or why there is no answer
    rank: int = 0
    rank_up_to_turns: int = 0  # not counting lettering, or angles that the answer says are free
    joints_right: int = 0
    joints: int = 0
    seconds: float = 0.0
    remark: str = ""

    @property
    def misleads(self) -> bool:
        return self.claim.startswith("unambiguous") and self.rank != 1

    def __str__(self) -> str:
        return (
            f"| {self.case.name:32} | {self.parts:5} | {self.rank or '–':>4} "
            f"| {self.rank_up_to_turns or '–':>11} | {self.claim:21} "
            f"| {f'{self.joints_right}/{self.joints}':>6} | {self.seconds:6.1f} | {self.remark}"
        )


def thrown(assembly: Assembly, seed: int) -> tuple[Assembly, Assembly]:
    """A kit with no trace of names, order, colours or poses, and the same kit truly assembled."""
    random, parts = np.random.default_rng(seed), []
    for number, index in enumerate(random.permutation(len(assembly.parts))):
        turn = Rotation.random(random_state=random).as_quat()
        throw = Pose(*random.uniform(-1, 1, 3) * assembly.size, *turn)
        mesh = assembly.parts[index].placed
        shuffled = Mesh(throw.apply(mesh.vertices), random.permutation(mesh.faces))
        parts.append(Part(f"part{number}", shuffled, throw.inverse()))
    loose = tuple(Part(part.name, part.mesh) for part in parts)
    return Assembly("kit", loose), Assembly("kit", tuple(parts))


def recover(case: Case, settings: BenchSettings) -> Recovery:
    from zap import plan

    original = read_assembly(case.source, settings.options.units or case.units)
    kit, truth = thrown(original, settings.options.seed)
    source = settings.out / f"{Path(case.name).name}.glb"
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_bytes(to_glb(kit))
    started = time.process_time()
    result = plan(source, replace(settings.options, units=None), out=source.with_suffix(""))
    row = Recovery(case, len(kit.parts), "no answer", seconds=time.process_time() - started)
    judge, inference = GroundTruth(truth, SAME * original.size), result.inference
    row = replace(row, joints=len(judge.joints))
    if not inference or not inference.choices:
        return replace(row, remark=result.blocked.reason[:70] if result.blocked else "")
    if omitted := [name for name in kit.names if name not in result.assembly.names]:
        return replace(row, claim="partial", remark=f"No place for {counted(len(omitted), 'part')}")
    choices = sorted(
        inference.choices, key=lambda c: c is not inference.choices[inference.chosen - 1]
    )
    answers = [judge.posed(result.assembly, choice) for choice in choices]
    sure = "unambiguous but turns" if choices[0].turning else "unambiguous"
    return replace(
        row,
        claim="ambiguous" if inference.ambiguous else sure,
        rank=judge.rank([[part._replace(axis=None) for part in each] for each in answers]),
        rank_up_to_turns=judge.rank_up_to_lettering(answers),
        joints_right=judge.joints_in([part._replace(axis=None) for part in answers[0]]),
        remark=" ".join(inference.doubts)[:70],
    )


class GroundTruth:
    """Compares answers with the true assembly, by the distance between their surfaces."""

    def __init__(self, truth: Assembly, tolerance: float) -> None:
        self._assembly, self._tolerance = truth, tolerance
        pieces = pieces_of(truth.parts, Deadline())
        self._pieces = {name: piece for piece in pieces for name in piece.names}
        self._truth = [self._at(name, truth.part(name).pose) for name in self._pieces]
        self.joints = [
            (a, b)
            for a, b in combinations(self._truth, 2)
            if (met := meeting(b.piece, a.piece, inverse(a.pose) @ b.pose)).inside
            or b.piece.probes.shares[met.touching].any()
        ]

    def posed(self, read: Assembly, choice: Choice) -> list[Posed]:
        """`read` has the parts as they came back from a file, which may have moved each mesh."""
        posed = {}
        for part, pose in zip(read.parts, choice.poses, strict=True):
            origins = (p.mesh.vertices.mean(axis=0) for p in (part, self._assembly.part(part.name)))
            place = self._at(part.name, pose @ Pose(*np.subtract(*origins)))
            if part.name in choice.turning:
                rounds = [p for p in place.piece.prisms if p.round]
                axes = (p.frame[:3, 2:].T for p in sorted(rounds, key=lambda p: -p.width * p.depth))
                balanced = (a for a, at in axes if place.piece.is_balanced(at, a))
                place = place._replace(axis=next(balanced, None))
            posed[part.name] = place
        return [posed[name] for name in self._pieces]

    def rank(self, answers: Sequence[Sequence[Posed]]) -> int:
        right = (n for n, each in enumerate(answers, 1) if same(each, self._truth, self._tolerance))
        return next(right, 0)

    def rank_up_to_lettering(self, answers: Sequence[Sequence[Posed]]) -> int:
        """Parts that differ only by what is engraved on them count as identical."""
        pieces = list(dict.fromkeys(self._pieces.values()))
        twins = {piece: next(_twins(piece, pieces)) for piece in pieces}
        lettered = {twin for piece, (twin, _) in twins.items() if twin is not piece}

        def plain(parts: Sequence[Posed]) -> list[Posed]:
            found = []
            for part in parts:
                twin, turn = twins[part.piece]
                axis = None if part.axis is None else part.axis @ turn[:3, :3]
                found.append(Posed(twin, part.pose @ turn, axis, _LETTERING * (twin in lettered)))
            return found

        truth = plain(self._truth)
        right = (
            n for n, each in enumerate(answers, 1) if same(plain(each), truth, self._tolerance)
        )
        return next(right, 0)

    def joints_in(self, answer: Sequence[Posed]) -> int:
        """How many touching pairs the answer has at their true relative pose."""
        pairs, right = list(permutations(answer, 2)), 0
        for a, b in self.joints:
            alike = (p for p in pairs if p[0].piece is a.piece and p[1].piece is b.piece)
            if found := next((p for p in alike if same((a, b), p, self._tolerance)), None):
                pairs = [p for p in pairs if {*map(id, p)} != {*map(id, found)}]
                right += 1
        return right

    def _at(self, name: str, pose: Pose) -> Posed:
        piece = self._pieces[name]
        return Posed(piece, pose.matrix @ inverse(piece.frames[name]))


def _twins(piece: Piece, pieces: Sequence[Piece]) -> Iterator[tuple[Piece, Floats]]:
    """Pieces of its shape, itself too, each with the turn that takes it onto this one."""
    for other in pieces:
        if other is piece:
            yield piece, np.eye(4)
        elif np.allclose(other.half, piece.half, rtol=0.01):
            for rotation in Rotation.create_group("O"):
                turn = Pose(0, 0, 0, *rotation.as_quat()).matrix
                ways = (piece, turn, other), (other, inverse(turn), piece)
                if all(a.covers(moved(t, b.landmarks), _LETTERING) for a, t, b in ways):
                    yield other, turn


def totals(rows: Sequence[Recovery]) -> str:
    lines = [
        f"{title}: {sum(n == 1 for n in ranks)}/{len(rows)} by the first answer, "
        f"{sum(1 <= n <= 3 for n in ranks)}/{len(rows)} by the first three."
        for title, ranks in (
            ("Recovered", [row.rank for row in rows]),
            ("Up to lettering and free turns", [row.rank_up_to_turns for row in rows]),
        )
    ]
    right, joints = sum(row.joints_right for row in rows), sum(row.joints for row in rows)
    lines.append(f"Joints right: {right}/{joints} ({right / max(joints, 1):.0%}).")
    lines.append(f"Wrong but said to be unambiguous: {sum(row.misleads for row in rows)}.")
    return "\n".join(lines)
