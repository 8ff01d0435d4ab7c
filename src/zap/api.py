"""Planning in one process."""

import threading
from dataclasses import dataclass
from pathlib import Path

from zap import pipeline
from zap.assembly.plan import Plan
from zap.options import Options
from zap.search.tree import Observer, Progress


def plan(
    source: str | Path,
    options: Options | None = None,
    *,
    out: str | Path | None = None,
    observer: Observer = lambda progress: None,
    cancel: threading.Event | None = None,
) -> Plan:
    """Plan the assembly in a file, a folder or `example:NAME`, and save the plan to `out`.

    Finding no plan is an answer: see `Plan.status`. Bad input raises `InputError`, and setting
    `cancel` raises `Cancelled`; `out` is then untouched.
    """
    folder = None if out is None else Path(out)
    return pipeline.run(source, options or Options(), folder, _Observing(observer), cancel)


@dataclass(frozen=True)
class _Observing(pipeline.Listener):
    observer: Observer

    def on_progress(self, progress: Progress) -> None:
        self.observer(progress)
