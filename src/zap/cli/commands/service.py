"""Find the fewest parts to take off to reach one, and the way back."""

import argparse

from zap.cli.arguments import add_options, options_from
from zap.files import user_path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a CAD file, a folder or example:NAME")
    parser.add_argument("part", metavar="PART", help="the part to reach, as `zap parts` names it")
    parser.add_argument(
        "--out", metavar="DIR", type=user_path, required=True, help="the plan folder"
    )
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    from zap.cli.commands.plan import answer
    from zap.servicing import service

    options = options_from(args)
    return answer(service(args.source, args.part, options, out=args.out), options, args.out)
