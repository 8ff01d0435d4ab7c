"""Write the cell's URDF, SRDF and MoveIt parameters."""

import argparse

from zap.errors import InputError
from zap.files import user_path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=user_path, help="a new or empty folder")
    parser.add_argument("--cell", metavar="FILE", default="", help="if not the default cell")


def run(args: argparse.Namespace) -> int:
    from zap.cell.load import load_cell
    from zap.nodes.moveit.description import write_description

    cell = load_cell(args.cell)
    try:
        args.folder.mkdir(parents=True, exist_ok=True)
        if any(args.folder.iterdir()):
            raise InputError(f"{args.folder}: not empty; choose a new or empty folder")
        write_description(cell, args.folder)
    except OSError as error:
        raise InputError(f"{args.folder}: {error.strerror}") from error
    print(f"Wrote robot.urdf, robot.srdf and moveit.yaml in {args.folder}")
    return 0
