"""A progress bar for a search."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from tqdm import tqdm

from zap.search.tree import Observer, Progress

_DELAY = 1.0  # seconds; short runs show nothing


@contextmanager
def progress_bar(stream: TextIO) -> Iterator[Observer]:
    """Shown only on a terminal. Its clock also runs before the first verdict."""
    style = "{desc} {bar} {n}/{total_fmt} parts, {elapsed}"
    bar = tqdm(
        desc="Measuring",
        file=stream,
        disable=None,
        leave=False,
        delay=_DELAY,
        bar_format=style,
        miniters=0,
    )
    finished = threading.Event()

    def tick() -> None:
        while not finished.wait(0.2):
            bar.update(0)

    def observe(progress: Progress) -> None:
        bar.total, bar.n = progress.pieces, len(progress.placed)
        bar.set_description_str(f"Searching, {progress.backtracks} backtracks", refresh=False)

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield observe
    finally:
        finished.set()
        bar.close()
