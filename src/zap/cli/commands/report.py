"""Renew the report and the text of a plan that was reordered by hand, if it still checks."""

import argparse

from zap.files import user_path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=user_path, help="a plan folder")


def run(args: argparse.Namespace) -> int:
    from zap.renewal import renew
    from zap.report.text import summary

    plan, faults = renew(args.folder)
    for fault in faults:
        print(f"Fault: {fault}")
    if faults:
        print("The plan does not hold, so nothing was changed.")
        return 1
    print(summary(plan, args.folder))
    print(f"Report: {args.folder / 'report.html'}")
    return 0
