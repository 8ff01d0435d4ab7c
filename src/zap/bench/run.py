"""Plans each case in a process of its own, so that a crash costs one row and memory is its own."""

import multiprocessing
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from zap.assembly.plan import Level, joins
from zap.bench.cases import Case
from zap.errors import ZapError
from zap.options import Options

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    """What became of one case. A plan that fails the check has no level."""

    case: Case
    parts: int
    outcome: str
    level: Level | None = None
    conditional: bool = False
    holds: int = 0
    turns: int = 0
    seconds: float = 0.0  # of CPU, from reading to the written folder
    megabytes: float = 0.0
    verifier_calls: int = 0
    remark: str = ""


@dataclass(frozen=True)
class BenchSettings:
    options: Options
    out: Path
    check: bool


def run_cases(cases: list[Case], settings: BenchSettings, workers: int) -> Iterator[Row]:
    """The rows, in the order of the cases."""
    return isolated(_run, Row, cases, settings, workers)


def isolated(
    work: Callable[[Case, BenchSettings], T],
    failed: Callable[..., T],
    cases: list[Case],
    settings: BenchSettings,
    workers: int,
) -> Iterator[T]:
    """`failed` makes a row from the case, its number of parts, an outcome and a `remark`."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["zap.api", "zap.check"])

    def one(case: Case) -> T:
        try:
            with ProcessPoolExecutor(1, context) as process:
                return process.submit(work, case, settings).result()
        except ZapError as error:
            return failed(case, case.parts, "bad input", remark=str(error))
        except Exception as error:
            return failed(case, case.parts, "crashed", remark=repr(error))

    with ThreadPoolExecutor(workers) as threads:
        yield from threads.map(one, cases)


def _run(case: Case, settings: BenchSettings) -> Row:
    from zap import check_plan, plan, read_plan

    options, folder = settings.options, settings.out / Path(case.name).name
    started = _cpu_seconds()
    result = plan(case.source, replace(options, units=options.units or case.units), out=folder)
    conditional = result.status == "conditional"
    row = Row(
        case,
        parts=len(result.assembly.parts),
        outcome="conditional" if conditional else result.level or result.status,
        conditional=conditional,
        level=result.level,
        holds=sum(len(step.hold) for step in result.steps),
        turns=sum(join.turn for join in joins(result.steps)),
        seconds=_cpu_seconds() - started,
        megabytes=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        verifier_calls=result.effort.verifier_calls,
        remark=result.blocked.reason if result.blocked else "",
    )
    if settings.check and result.level and (faults := check_plan(read_plan(folder)).faults):
        return replace(row, outcome="failed check", level=None, remark=str(faults[0]))
    return row


def _cpu_seconds() -> float:
    """Of this process and of the importer's."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
