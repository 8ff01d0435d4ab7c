"""Find a verified order and paths that build an assembly."""

import argparse
import sys
from pathlib import Path

from zap.cli.arguments import add_options, options_from


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a CAD file, a folder or example:NAME")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the plan folder")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    from zap.api import plan
    from zap.cli.progress import progress_bar
    from zap.report.text import summary

    options = options_from(args)
    with progress_bar(sys.stderr) as observer:
        result = plan(args.source, options, out=args.out, observer=observer)
    print(summary(result))
    print(f"Report: {args.out / 'report.html'}")
    return 0 if result.status == "planned" else 1
