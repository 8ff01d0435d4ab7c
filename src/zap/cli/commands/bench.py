"""Plan every assembly in a folder, and print success rates, time and memory."""

import argparse
import os
import tempfile
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from zap.cli.arguments import add_options, options_from
from zap.errors import InputError
from zap.files import user_path

if TYPE_CHECKING:
    from zap.bench.cases import Case
    from zap.bench.run import BenchSettings


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder",
        metavar="FOLDER",
        type=user_path,
        help="assemblies, with or without a manifest.json",
    )
    add("--only", metavar="GLOB", nargs="+", default=["*"], help="just these assemblies")
    add("--out", metavar="DIR", type=user_path, help="keep the plans here")
    add("--check", action="store_true", help="count only plans that pass `zap check`")
    add("--jobs", metavar="N", type=int, default=os.cpu_count(), help="default: one per core")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    from zap.assembly.plan import LEVELS
    from zap.bench import table
    from zap.bench.cases import find_cases
    from zap.bench.run import BenchSettings, run_cases

    options, rows = options_from(args), []
    cases = [c for c in find_cases(args.folder) if any(fnmatch(c.name, p) for p in args.only)]
    if not cases:
        raise InputError(f"{args.folder}: no assembly matches --only")
    with tempfile.TemporaryDirectory() as scratch:
        settings = BenchSettings(options, args.out or Path(scratch), args.check)
        if options.loose:
            return _recover(cases, settings, max(1, args.jobs))
        print(table.ROW_HEADER)
        for row in run_cases(cases, settings, max(1, args.jobs)):
            print(table.row_line(row), flush=True)
            rows.append(row)
    for level in LEVELS if any(row.level == LEVELS[-1] for row in rows) else LEVELS[:-1]:
        print(f"\n{table.rates(rows, level)}")
    print(f"\n{table.costs(rows)}")
    return 0


def _recover(cases: "list[Case]", settings: "BenchSettings", workers: int) -> int:
    from zap.bench.recovery import HEADER, Recovery, recover, totals
    from zap.bench.run import isolated

    rows = []
    print(HEADER)
    for row in isolated(recover, Recovery, cases, settings, workers):
        print(row, flush=True)
        rows.append(row)
    print(f"\n{totals(rows)}")
    return 0
