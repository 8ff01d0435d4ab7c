"""Print a source's parts by name, and a starter assembly.yaml."""

import argparse
from typing import get_args

from zap.options import Units


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="an assembly file or a folder of parts")
    parser.add_argument("--units", choices=get_args(Units), help="the unit of the files' lengths")


def run(args: argparse.Namespace) -> int:
    from zap.assembly.read.outline import outline

    print(outline(args.source, args.units), end="")
    return 0
