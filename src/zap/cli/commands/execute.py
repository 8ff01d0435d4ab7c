"""Build a robot-ready plan, in a simulated cell or with the robot of the running graph."""

import argparse
import sys
from functools import partial
from typing import Any

from zap.cli.dialogue import Reader, converse
from zap.errors import InputError
from zap.files import user_path
from zap.nodes.bringup.graph import require_ros


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", type=user_path, help="a plan folder from zap plan --robot")
    add("--resume", action="store_true", help="go on from where the last run stopped")
    where = parser.add_mutually_exclusive_group(required=True).add_argument
    where("--sim", action="store_true", help="in a simulation of its own")
    where("--real", action="store_true", help="with the robot of the running graph")
    add("--step", action="store_true", help="with --real: ask before each motion")
    add("--seed", type=int, metavar="N", help="with --sim: for the layout and the noise")
    add("--cell", metavar="FILE", help="with --sim: if not the cell that the plan was made for")
    add(
        "--video",
        type=user_path,
        metavar="FILE",
        help="with --sim: save a video, as a new .mp4 file",
    )


def run(args: argparse.Namespace) -> int:
    for name in ("seed", "cell", "video"):
        if args.real and getattr(args, name) is not None:
            raise InputError(f"--{name} goes with --sim; the running graph has its own cell")
    if args.sim and args.step:
        raise InputError("--step goes with --real")
    return _real(args) if args.real else _simulated(args)


def _simulated(args: argparse.Namespace) -> int:
    from zap.assembly.contents import SIMULATED_PROGRESS
    from zap.assembly.folder import read_plan
    from zap.cell.load import load_cell
    from zap.sim.trial import Trial

    plan, cell = read_plan(args.folder), load_cell(args.cell) if args.cell else None
    trial = Trial(
        plan, args.folder / SIMULATED_PROGRESS, cell, args.seed or 0, args.resume, args.video
    )
    outcome = trial.run(_show)
    print(outcome.summary, file=sys.stdout if outcome.assembled else sys.stderr)
    return 0 if outcome.assembled else 1


def _real(args: argparse.Namespace) -> int:
    require_ros()
    from zap.assembly.folder import read_plan
    from zap.nodes.client import Client, error_name

    read_plan(args.folder)  # a bad folder is one error, with or without a graph
    goal = {"folder": args.folder.absolute(), "resume": args.resume, "step": args.step}
    with Client() as client:
        result = converse(client, partial(client.start_executing, **goal), _hear)
    if result.error_code:
        print(f"Stopped ({error_name(result)}): {result.error_msg}", file=sys.stderr)
        return 1
    simulated = f" in the simulated cell, as the graph has hardware {result.hardware}"
    print(f"Built{'' if result.hardware == 'real' else simulated}.")
    return 0


def _hear(feedback: Any, read: Reader) -> bool:
    if feedback.question:
        return read(f"     Next: {feedback.motion}. Go? [y/N] ") in ("y", "yes")
    _show(feedback)
    return True


def _show(status: Any) -> None:
    again = f" (retry {status.retries})" if status.retries else ""
    print(f"{status.step + 1:3}. {status.part!r}: {status.phase}{again}", flush=True)
