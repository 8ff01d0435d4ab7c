"""Write what to print for a plan: its parts and its fixture, as STL files in millimetres."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a plan folder")
    parser.add_argument("--out", metavar="FOLDER", type=Path, help="default: DIR/kit")


def run(args: argparse.Namespace) -> int:
    from zap.assembly.folder import read_plan
    from zap.robot.kit import kit_of, write_kit

    plan, out = read_plan(args.folder), args.out or args.folder / "kit"
    items = kit_of(plan)
    write_kit(items, out)
    for item in items:
        print(f"{len(item.parts):3} × {out / item.file}")
    if plan.level != "robot-ready":
        print("Note: only a robot-ready plan (zap plan --robot) has a fixture.")
    return 0
