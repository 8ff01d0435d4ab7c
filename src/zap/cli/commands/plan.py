"""Find a verified order and paths that build an assembly."""

import argparse
import sys

from zap.cli.arguments import add_options, options_from
from zap.files import user_path
from zap.words import dimensions


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a CAD file, a folder or example:NAME")
    parser.add_argument(
        "--out", metavar="DIR", type=user_path, required=True, help="the plan folder"
    )
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    from zap.api import plan
    from zap.cli.progress import progress_bar
    from zap.report.text import summary

    options = options_from(args)
    with progress_bar(sys.stderr) as observer:
        result = plan(args.source, options, out=args.out, observer=observer)
    print(summary(result))
    print(f"Size: {dimensions(result.assembly.sides)}")
    print(f"Settings: {result.assembly.settings or 'none'}")
    print(f"Report: {args.out / 'report.html'}")
    ready = result.level == "robot-ready" or not options.robot
    return 0 if result.status == "planned" and ready else 1
