"""Plan every assembly in a folder, and print success rates, time and memory. Or score a model."""

import argparse
import os
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from zap.cli.arguments import add_options, options_from
from zap.errors import InputError
from zap.files import user_path
from zap.options import Options

if TYPE_CHECKING:
    from zap.bench.cases import Case
    from zap.bench.run import BenchSettings

T = TypeVar("T")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder",
        metavar="FOLDER",
        type=user_path,
        nargs="?",
        help="assemblies, with or without a manifest.json; with none, --model is scored on goals",
    )
    add("--products", metavar="DIR", type=user_path, help="also score --model on these parts")
    add(
        "--labels", metavar="FILE", type=user_path, help="of the products; default: DIR/labels.json"
    )
    add("--only", metavar="GLOB", nargs="+", default=["*"], help="just these assemblies or goals")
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
    if args.folder is None:
        return _score(options, args.only, args.products, args.labels)
    if args.products or args.labels:
        raise InputError("--products and --labels score a model, which takes no FOLDER")
    options = replace(options, blind=True)  # as in the paper's table
    cases = [c for c in find_cases(args.folder) if _wanted(c.name, args.only)]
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


def _wanted(name: str, globs: list[str]) -> bool:
    return any(fnmatch(name, glob) for glob in globs)


def _score(options: Options, only: list[str], folder: Path | None, labels: Path | None) -> int:
    from zap.bench import recognition, understanding
    from zap.bench.cases import find_cases
    from zap.bench.goals import GOALS

    if not options.model:
        raise InputError("give a FOLDER of assemblies to plan, or a --model to score")
    goals = [goal for goal in GOALS if _wanted(goal.words, only) or _wanted(goal.kit, only)]
    cases = [case for case in find_cases(folder) if _wanted(case.name, only)] if folder else []
    if not goals and not cases:
        raise InputError("no goal or product matches --only")
    if folder and not labels and (folder / "labels.json").exists():
        labels = folder / "labels.json"
    known = recognition.read_labels(labels) if labels else {}
    if goals:
        heard = _printed(understanding.HEADER, (understanding.hear(g, options) for g in goals))
        print(f"\n{understanding.totals(heard)}\n")
    if cases:
        unlabelled = recognition.Labels()
        rows = (recognition.recognise(c, options, known.get(c.name, unlabelled)) for c in cases)
        print(recognition.total(_printed(recognition.HEADER, rows)))
    return 0


def _printed(header: str, rows: Iterable[T]) -> list[T]:
    """Each as soon as it is there."""
    done = []
    print(header)
    for row in rows:
        print(row, flush=True)
        done.append(row)
    return done


def _recover(cases: "list[Case]", settings: "BenchSettings", workers: int) -> int:
    from zap.bench.recovery import HEADER, Recovery, recover, totals
    from zap.bench.run import isolated

    rows = _printed(HEADER, isolated(recover, Recovery, cases, settings, workers))
    print(f"\n{totals(rows)}")
    return 0
