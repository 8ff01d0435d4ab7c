"""How far plans agree with the designers' own guides.

    python bench/guides.py GUIDES.json PLANS

`PLANS` has a plan folder for each product. `GUIDES.json` gives, by product, the pairs that its
guide orders: `{"probe": [["magnet*", "switch"], ...]}`. Each side is a glob over part names, or a
list of them. A pair counts once, as the share of its parts' pairs that the plan has in that order.
"""

import argparse
import json
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from statistics import mean

from zap.assembly.folder import read_plan
from zap.assembly.plan import Plan, joins

Side = str | list[str]


def placed_at(plan: Plan) -> dict[str, int]:
    """The step in which each part is first used. What is built on is there just before it."""
    times: dict[str, int] = {}
    for index, join in enumerate(joins(plan.steps, plan.assembly.done)):
        times = dict.fromkeys(join.still, 2 * index) | times
        times = dict.fromkeys(join.moving, 2 * index + 1) | times
    return times


def agreement(times: dict[str, int], first: Side, second: Side) -> float | None:
    """None if the plan lacks a side, as when its parts count as bought or omitted."""
    early, late = (_matching(times, side) for side in (first, second))
    kept = [times[a] < times[b] for a, b in product(early, late) if a != b]
    return mean(kept) if kept else None


def _matching(times: dict[str, int], side: Side) -> list[str]:
    globs = [side] if isinstance(side, str) else side
    return [name for name in times if any(fnmatchcase(name, glob) for glob in globs)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Score plans against their products' guides.")
    parser.add_argument("guides", type=Path)
    parser.add_argument("plans", type=Path)
    arguments = parser.parse_args()
    total: list[float] = []
    for name, pairs in json.loads(arguments.guides.read_text()).items():
        folder = arguments.plans / name
        if not (folder / "plan.json").exists() or not (plan := read_plan(folder)).complete:
            print(f"{name}: no plan")
            continue
        times = placed_at(plan)
        scores = [each for pair in pairs if (each := agreement(times, *pair)) is not None]
        print(
            f"{name}: {sum(scores):.1f} of {len(scores)} pairs; {len(pairs) - len(scores)} absent"
        )
        total += scores
    print(f"All: {sum(total):.1f} of {len(total)} pairs, {sum(total) / max(len(total), 1):.0%}")


if __name__ == "__main__":
    main()
