"""Verify a saved plan again, by other methods than the planner's."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a plan folder")


def run(args: argparse.Namespace) -> int:
    from zap.assembly.assumption import alike
    from zap.assembly.folder import read_plan
    from zap.check import check_plan
    from zap.report.wording import assumed

    plan = read_plan(args.folder)
    result = check_plan(plan)
    for note in result.notes:
        print(f"Note: {note}")
    for each in alike(plan):
        state = "accepted" if each.accepted else "not accepted"
        print(f"Assumption {each.number} ({each.kind}, {state}): {assumed(each)}")
    for fault in result.faults:
        print(f"Fault: {fault}")
    if not result.ok:
        print("The plan does not hold.")
        return 1
    proviso = " if its assumptions do" if plan.status == "conditional" else ""
    print(f"The plan holds{proviso}: {len(plan.assembly.parts)} parts, {plan.level}.")
    return 0
