"""Build a robot-ready plan in the simulated cell."""

import argparse
import sys
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="a plan folder from zap plan --robot")
    add("--sim", action="store_true", required=True, help="a real robot is driven through ROS")
    add("--seed", type=int, default=0, metavar="N", help="for the layout and the noise")
    add("--cell", metavar="FILE", help="default: the cell that the plan was made for")
    add("--resume", action="store_true", help="go on from where the last run stopped")
    add("--video", type=Path, metavar="FILE", help="save a video, as a new .mp4 file")


def run(args: argparse.Namespace) -> int:
    from zap.assembly.folder import read_plan
    from zap.cell.load import load_cell
    from zap.robot.executor import Status
    from zap.robot.progress import SIMULATED
    from zap.sim.trial import Trial

    def show(status: Status) -> None:
        again = f" (retry {status.retries})" if status.retries else ""
        print(f"{status.step + 1:3}. {status.part!r}: {status.phase}{again}", flush=True)

    plan, cell = read_plan(args.folder), load_cell(args.cell) if args.cell else None
    trial = Trial(plan, args.folder / SIMULATED, cell, args.seed, args.resume, args.video)
    outcome = trial.run(show)
    print(outcome.summary, file=sys.stdout if outcome.assembled else sys.stderr)
    return 0 if outcome.assembled else 1
