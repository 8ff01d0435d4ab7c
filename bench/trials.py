"""The paper's robot trials, in simulation: python bench/trials.py [SOURCE ...] [--trials N]."""

import argparse
import math
import tempfile
import time
from pathlib import Path

from zap.api import plan
from zap.cli.arguments import add_options, options_from
from zap.examples import KITS
from zap.sim.trial import Trial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=[f"example:{name}" for name in KITS])
    parser.add_argument("--trials", type=int, default=10, help="layouts, counting from --seed")
    add_options(parser)
    parser.set_defaults(robot=True)
    args = parser.parse_args()
    options, rows = options_from(args), []
    for source in args.sources:
        started = time.process_time()
        found = plan(source, options)
        row = f"| {found.assembly.name} | {time.process_time() - started:.1f} s |"
        if found.blocked:
            rows.append(f"{row} {found.blocked.reason} | | |")
            continue
        built = []
        for seed in range(options.seed, options.seed + args.trials):
            with tempfile.TemporaryDirectory() as folder:
                outcome = Trial(found, Path(folder) / "progress.json", seed=seed).run()
            print(f"{found.assembly.name}, seed {seed}: {outcome.summary}", flush=True)
            built += [outcome] * outcome.assembled
        errors = [error for outcome in built for error in outcome.errors.values()] or [(0, 0)]
        distance, angle = map(max, zip(*errors, strict=True))
        seconds = sum(outcome.seconds for outcome in built) / max(len(built), 1)
        worst = f"{distance * 1000:.2f} mm, {math.degrees(angle):.2f}°"
        rows.append(f"{row} {len(built)} of {args.trials} | {worst} | {seconds:.0f} s |")
    print("| Assembly | Planning (CPU) | Built | Worst part of those | Mean build |")
    print("|---|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
