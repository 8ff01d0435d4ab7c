"""Paths as users type them, and files that are never left half written."""

import os
from collections.abc import Mapping
from pathlib import Path


def user_path(path: str | Path) -> Path:
    """`~` is the home folder, also where no shell has expanded it."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (`Path`'s raises for an unknown user)


def write_whole(files: Mapping[Path, bytes]) -> None:
    """No file gets its name until all are written, so a full disk changes nothing."""
    drafts = {path: path.with_name(f".{path.name}.new") for path in files}
    try:
        for path, content in files.items():
            drafts[path].write_bytes(content)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
