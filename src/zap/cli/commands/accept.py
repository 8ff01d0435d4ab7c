"""Accept a plan's assumptions, and save them in its source's settings."""

import argparse

from zap.files import user_path
from zap.words import counted, listing


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=user_path, help="the plan folder")
    parser.add_argument(
        "numbers", metavar="N", type=int, nargs="*", help="as `zap plan` printed them; default: all"
    )


def run(args: argparse.Namespace) -> int:
    from zap.acceptance import accept
    from zap.assembly.assumption import alike

    result = accept(args.folder, args.numbers)
    count = len(result.accepted)
    print(f"Accepted {counted(count, 'assumption')}." if count else "There is nothing to accept.")
    if result.settings:
        print(f"Saved in {result.settings}")
    elif result.unsaved:
        print(f"No settings were written: {result.unsaved}.")
        print("To keep this for later runs, put these lines in a settings file:")
        print(result.lines, end="")
    if waiting := [str(group.number) for group in alike(result.plan) if not group.accepted]:
        print(f"{args.folder} is still conditional on {listing(waiting, len(waiting))}.")
    elif count:  # otherwise it is only the folder's own claim, which may be an older release's
        print(f"{args.folder} is planned: {result.plan.level}.")
    return 0
