"""Write what to print: a plan's parts and fixture, and the tools for zap calibrate."""

import argparse
from pathlib import Path

from zap.files import user_path


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder",
        metavar="DIR",
        type=user_path,
        nargs="?",
        help="a plan folder; without it, the tools",
    )
    add("--out", metavar="FOLDER", type=user_path, help="default: DIR/kit, or ./kit")


def run(args: argparse.Namespace) -> int:
    from zap.assembly.contents import KIT
    from zap.assembly.folder import read_plan
    from zap.commission.kit import calibration_kit
    from zap.robot.planning.kit import kit_of, write_kits

    out = args.out or (args.folder or Path()) / KIT
    plan = read_plan(args.folder) if args.folder else None
    kits = {out: kit_of(plan)} if plan else {}
    if not plan or plan.level == "robot-ready":
        kits[out / "calibration"] = calibration_kit()
    write_kits(kits)
    for folder, items in kits.items():
        for item in items:
            print(f"{len(item.parts):3} × {folder / item.file}")
    if plan and plan.level != "robot-ready":
        print("Note: only a robot-ready plan (zap plan --robot) has a fixture.")
    return 0
