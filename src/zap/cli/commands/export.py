"""Write a plan as a manual, an animation, a table or the robot's trajectories."""

import argparse

from zap.export import FORMATS, export_plan
from zap.files import user_path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=user_path, help="a plan folder")
    parser.add_argument("--to", choices=FORMATS, required=True, help="the format")
    parser.add_argument(
        "--out", metavar="FILE", type=user_path, required=True, help="the file to write"
    )


def run(args: argparse.Namespace) -> int:
    from zap.assembly.folder import read_plan

    plan = read_plan(args.folder)
    export_plan(plan, args.to, args.out)
    print(f"Wrote {args.out}")
    if args.to == "trajectories":
        from zap.export.trajectories import WARNING

        print(WARNING)
    elif plan.status == "conditional":
        print("The plan is conditional: it holds only if its assumptions do.")
    return 0
