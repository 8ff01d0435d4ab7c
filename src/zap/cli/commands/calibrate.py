"""Measure where the fixture, the table and the cameras are, and write the cell file."""

import argparse
import math
import sys
from contextlib import closing
from functools import partial
from typing import Any

from zap.cli.dialogue import Reader, converse
from zap.errors import InputError
from zap.files import user_path
from zap.nodes.bringup.graph import require_ros


def configure(parser: argparse.ArgumentParser) -> None:
    where, add = parser.add_mutually_exclusive_group(required=True), parser.add_argument
    where.add_argument("--real", action="store_true", help="the cell of the running graph")
    where.add_argument("--sim", action="store_true", help="rehearse; only --out is written")
    add("--only", choices=("fixture", "cameras"), default="", help="default: both")
    add("--out", metavar="FILE", type=user_path, help="write this file, and not the cell file")
    add("--step", action="store_true", help="with --real: ask before each motion of the arm")
    add("--cell", metavar="FILE", type=user_path, help="with --sim: the cell file to correct")
    add("--truth", metavar="FILE", help="with --sim: the true cell; default: 20 mm and 3° off")
    add("--seed", type=int, metavar="N", help="with --sim: for the errors and the noise")


def run(args: argparse.Namespace) -> int:
    for name in ("cell", "truth", "seed") if args.real else ():
        if getattr(args, name) is not None:
            raise InputError(f"--{name} is for --sim; --real calibrates the cell that was launched")
    if args.sim and args.step:
        raise InputError("--step is for --real")
    fault = _real(args) if args.real else _simulated(args)
    if fault:
        print(f"Not calibrated: {fault}", file=sys.stderr)
    return 1 if fault else 0


def _real(args: argparse.Namespace) -> str:
    require_ros()
    from zap.nodes.client import Client
    from zap.nodes.common.calibration import start_calibrating

    goal = {"only": args.only, "out": args.out and args.out.absolute(), "step": args.step}
    with Client() as client:
        result = converse(client, partial(start_calibrating, client, **goal), _hear)
    if result.error_code == result.INVALID_INPUT:
        raise InputError(result.error_msg)
    if not result.error_code:
        print("Done. Start the launch again, so that it reads the file, and run zap doctor.")
    return str(result.error_msg)


def _hear(feedback: Any, read: Reader) -> bool:
    """A stray Enter must neither move anything nor end a long session."""
    _say(f"\n{feedback.text}" if feedback.question else feedback.text)
    wanted = "Type yes to go on" if feedback.moves else "Press Enter when it is done"
    while feedback.question:
        if (answer := read(f"{wanted}, or type no to end: ")) in (None, "n", "no"):
            return False
        if answer in ("y", "yes") or not feedback.moves:
            break
    return True


def _simulated(args: argparse.Namespace) -> str:
    from zap.cell.load import DEFAULT_CELL, load_cell
    from zap.commission.calibrate import Job, calibrate
    from zap.commission.fits import BadFit
    from zap.commission.rig import Rig, disturbed
    from zap.commission.station import Station
    from zap.robot.stops import Stopped

    if (seed := args.seed or 0) < 0:
        raise InputError("the seed must not be negative")
    job = Job(args.cell or DEFAULT_CELL, args.out, args.only, simulated=True)
    stated = load_cell(job.file)
    truth = load_cell(args.truth) if args.truth else disturbed(stated, seed)
    if {camera.name for camera in truth.cameras} != {camera.name for camera in stated.cameras}:
        raise InputError(f"{args.truth}: its cameras must have the names of those in the cell file")
    with closing(Rig(truth, seed, _say)) as rig:
        try:
            cell = calibrate(job, Station.of(rig.devices, rig))
        except (BadFit, Stopped) as error:
            return str(error)
        print("From the simulator's own state, in the robot's frame:")
        for name, (distance, angle) in rig.errors(cell).items():
            print(f"  {name} is {distance * 1000:.2f} mm and {math.degrees(angle):.3f}° off")
    return ""


def _say(text: str) -> None:
    print(text, flush=True)
