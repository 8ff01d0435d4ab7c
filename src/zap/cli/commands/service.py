"""Find the fewest parts to take off to reach one, and the way back."""

import argparse

from zap.cli.arguments import options_from
from zap.cli.commands import plan


def configure(parser: argparse.ArgumentParser) -> None:
    plan.configure(parser)
    parser.add_argument("part", metavar="PART", help="the part to reach, as `zap parts` names it")


def run(args: argparse.Namespace) -> int:
    from zap.servicing import service

    options = options_from(args)
    result = service(args.source, args.part, options, out=args.out)
    return plan.answer(result, options, args.out)
