"""Check a cell without moving anything, and say how to fix each fault."""

import argparse

from zap.errors import InputError
from zap.nodes.bringup.graph import ARGUMENTS, require_ros


def configure(parser: argparse.ArgumentParser) -> None:
    add, kinds = parser.add_argument, ARGUMENTS["hardware"].choices
    add("--cell", default="", metavar="FILE", help="default: that of the running graph")
    add("--hardware", default="", choices=kinds, help="default: the running graph's, or else real")
    add("--listen", type=float, default=4.0, metavar="SECONDS", help="to the drivers; default: 4")


def run(args: argparse.Namespace) -> int:
    if not 0 < args.listen <= 600:
        raise InputError("--listen must be above 0, and at most 600 seconds")
    require_ros()
    from zap.commission.health import AREAS
    from zap.nodes.doctor.examine import examine

    findings = list(examine(args.cell, args.hardware, args.listen))
    for area, text, fix in sorted(findings, key=lambda finding: AREAS.index(finding.area)):
        print(f"{'FAULT' if fix else 'ok':5}  {area:11}  {text}")
        if fix:
            print(f"{'':20}Fix: {fix}")
    faults = sum(bool(finding.fix) for finding in findings)
    print(f"{faults or 'No'} fault{'s' * (faults != 1)}.")
    return 1 if faults else 0
