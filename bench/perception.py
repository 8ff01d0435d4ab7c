"""Measure perception on seeded scenes: python bench/perception.py [FOLDER] [--scenes 100]

The scenes go in turn through the examples and the assemblies in FOLDER's manifest.json that fit
the table: at most 30 parts, each from 10 to 250 mm long, which `scatter` can lay out at seed 0.
"""

import argparse
import json
import math
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zap.assembly.model import Assembly, Part
from zap.assembly.pose import Pose
from zap.assembly.read import read_assembly
from zap.cell.load import load_cell
from zap.cell.model import Cell
from zap.errors import InputError
from zap.geometry.symmetry import identical_parts, symmetry_of
from zap.perception.locate import locate_parts
from zap.perception.results import HIGH_CONFIDENCE, PerceptionError, Sighting
from zap.sim.cameras import photograph
from zap.sim.scatter import scatter

MAX_PARTS, SHORTEST, LONGEST = 30, 0.010, 0.250
PRECISE = (0.001, math.radians(2))
WRONG = (0.003, math.radians(6))


class Outcome(NamedTuple):
    """For one part in one scene."""

    identified: bool
    distance: float = math.inf
    angle: float = math.inf
    confidence: float = 0.0

    def within(self, limits: tuple[float, float]) -> bool:
        return self.identified and self.distance <= limits[0] and self.angle <= limits[1]


def assemblies(folder: Path | None, cell: Cell) -> Iterator[tuple[str, Assembly]]:
    for name in ("example:lamp", "example:stool", "example:car"):
        yield name, read_assembly(name, None)
    for entry in json.loads((folder / "manifest.json").read_text()) if folder else []:
        if folder and entry["parts"] <= MAX_PARTS:
            assembly = read_assembly(folder / entry["name"] / entry["file"], entry["units"] or None)
            if fits(assembly.parts, cell):
                yield entry["name"], assembly


def fits(parts: Sequence[Part], cell: Cell) -> bool:
    if not all(SHORTEST <= np.ptp(p.mesh.vertices, axis=0).max() <= LONGEST for p in parts):
        return False
    try:
        scatter(parts, cell.parts_area, seed=0)
    except InputError:
        return False
    return True


def judge(
    parts: Sequence[Part], truth: dict[str, Pose], found: Sequence[Sighting]
) -> list[Outcome]:
    """Compare each sighting with the nearest true part of the same shape."""
    outcomes = []
    for kind in identical_parts(parts):
        symmetry = symmetry_of(kind.mesh)
        places = [truth[name] @ onto for name, onto in kind.members.items()]
        for seen in found:
            if seen.name in kind.members:
                pose = seen.pose @ kind.members[seen.name]
                distance, angle = min(symmetry.error(pose, place) for place in places)
                on_it = distance < max(np.ptp(kind.mesh.vertices, axis=0).max() / 2, 0.01)
                outcomes.append(Outcome(on_it, distance, angle, seen.confidence))
    return outcomes + [Outcome(False)] * (len(parts) - len(outcomes))


def row(name: str, outcomes: list[Outcome], runs: list[list[float]]) -> str:
    """`runs` has each assembly's times. Its first scene includes the analysis of its meshes."""
    seconds = [one for run in runs for one in run]
    identified = [one for one in outcomes if one.identified]
    sure = [one for one in outcomes if one.confidence >= HIGH_CONFIDENCE]
    cells = [
        len(seconds),
        len(outcomes),
        len(identified),
        sum(one.within(PRECISE) for one in outcomes),
        len(sure),
        sum(not one.within(PRECISE) for one in sure),
        sum(not one.within(WRONG) for one in sure),
        f"{np.median([one.distance for one in identified] or [math.nan]) * 1000:.2f}",
        f"{np.degrees(np.median([one.angle for one in identified] or [math.nan])):.2f}",
        f"{np.median(seconds):.2f}",
        f"{max(run[0] for run in runs):.2f}",
        f"{max((one for run in runs for one in run[1:]), default=math.nan):.2f}",
    ]
    return f"| {name} | {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--calibration-error", type=float, default=0.0, metavar="MM")
    arguments = parser.parse_args()
    cell = load_cell()
    kits = list(assemblies(arguments.folder, cell))
    outcomes, seconds = defaultdict(list), defaultdict(list)
    for index in range(arguments.scenes):
        (name, kit), seed = kits[index % len(kits)], arguments.first_seed + index
        truth = scatter(kit.parts, cell.parts_area, seed)
        frames = photograph(cell, kit.parts, truth, (), seed, arguments.calibration_error / 1000)
        start = time.process_time()
        try:
            found = locate_parts(frames, cell, kit.parts)
        except PerceptionError as error:
            found = error.found
            print(f"{name}, seed {seed}: {error}", file=sys.stderr)
        seconds[name].append(time.process_time() - start)
        outcomes[name] += judge(kit.parts, truth, found)
    print(
        "| Assembly | Scenes | Parts | Identified | Within 1 mm, 2° | Confident "
        "| of them imprecise | of them wrong | Median mm | Median ° | Median s "
        "| First s | Longest later s |"
    )
    print("|---" * 13 + "|")
    for name in outcomes:
        print(row(name, outcomes[name], [seconds[name]]))
    every = [one for name in outcomes for one in outcomes[name]]
    print(row("All", every, list(seconds.values())))


if __name__ == "__main__":
    main()
