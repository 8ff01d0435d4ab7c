"""Print a source's parts by name, or start its assembly.yaml."""

import argparse
from typing import get_args

from zap.options import Units


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="an assembly file or a folder of parts")
    parser.add_argument("--units", choices=get_args(Units), help="the unit of the files' lengths")
    parser.add_argument("--init", action="store_true", help="write assembly.yaml, if there is none")


def run(args: argparse.Namespace) -> int:
    from zap.assembly.read.outline import outline, start_settings

    if args.init:
        print(f"Wrote {start_settings(args.source, args.units)}")
    else:
        print(outline(args.source, args.units), end="")
    return 0
