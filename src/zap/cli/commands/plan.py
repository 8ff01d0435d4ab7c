"""Find a verified order and paths that build an assembly."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from zap.cli.arguments import add_options, options_from
from zap.files import user_path
from zap.options import Options
from zap.words import dimensions

if TYPE_CHECKING:
    from zap.assembly.plan import Plan


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a CAD file, a folder or example:NAME")
    parser.add_argument(
        "--out", metavar="DIR", type=user_path, required=True, help="the plan folder"
    )
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    from zap.api import plan
    from zap.cli.progress import progress_bar

    options = options_from(args)
    with progress_bar(sys.stderr) as observer:
        result = plan(args.source, options, out=args.out, observer=observer)
    return answer(result, options, args.out)


def answer(result: "Plan", options: Options, folder: Path) -> int:
    """Print it, and give the exit status."""
    from zap.report.text import summary

    print(summary(result, folder))
    print(f"Size: {dimensions(result.assembly.sides)}")
    print(f"Settings: {result.assembly.settings or 'none'}")
    print(f"Report: {folder / 'report.html'}")
    ready = result.level == "robot-ready" or not options.robot
    return 0 if result.status == "planned" and ready else 1
