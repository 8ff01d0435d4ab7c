"""Writes new values into a cell file, and keeps the user's comments and other values."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from ruamel.yaml.comments import CommentedMap

from zap.assembly.roundtrip import edited, inline
from zap.cell.load import load_cell
from zap.cell.model import Cell
from zap.errors import InputError

Keys = tuple[str | int, ...]

_DIGITS = 7


def require_writable(file: Path) -> None:
    file = file.resolve()
    needed = (file.parent, file) if file.exists() else (file.parent,)
    if file.is_dir() or not all(os.access(path, os.W_OK) for path in needed):
        raise InputError(f"{file}: cannot be written")


def save_cell(file: Path, old: Cell, new: Cell, out: Path, keep: bool = True) -> Path | None:
    """Write `file` to `out`, with what differs from `old` to `new`.

    Returns the copy of what `out` held, if it is to `keep` one.
    """
    changes = list(_changes(_rounded(old), _rounded(new)))
    out = out.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=out.parent) as folder:
            expected, draft = asdict(load_cell(file)), Path(folder, out.name)
            for keys, value in changes:
                expected = _with(expected, keys, value)
            if file.suffix.lower() == ".json":
                draft.write_bytes(_as_json(file.read_bytes(), changes))
            else:
                draft.write_bytes(edited(file.read_bytes(), partial(_enter, changes)))
            # An anchor can tie a changed value to one that must stay.
            if load_cell(draft) != msgspec.convert(expected, Cell):
                raise InputError("an anchor ties a measured value to another; write it out")
            backup = _backed_up(out) if keep and out.exists() else None
            if out.exists():
                shutil.copymode(out, draft)
            draft.replace(out)
    except (OSError, InputError) as error:
        values = "".join(f"\n  {'.'.join(map(str, k))}: {json.dumps(v)}" for k, v in changes)
        raise InputError(f"{out} was not written: {error}. Enter by hand:{values}") from error
    return backup


def _rounded(cell: Cell) -> Any:
    text = json.dumps(asdict(cell))
    return json.loads(text, parse_float=lambda text: round(float(text), _DIGITS) + 0.0)


def _changes(old: Any, new: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Poses and lenses change as wholes, since cameras may share one through an anchor."""
    if keys == ("cameras",):
        for name in ("pose", "intrinsics"):
            if any(before[name] != after[name] for before, after in zip(old, new, strict=True)):
                yield from (((*keys, n, name), camera[name]) for n, camera in enumerate(new))
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in new:
            yield from _changes(old[key], new[key], (*keys, key))
    elif old != new:
        yield keys, new


def _with(tree: Any, keys: Keys, value: Any) -> Any:
    if not keys:
        return value
    key, rest = keys[0], keys[1:]
    if isinstance(key, int):
        return [_with(item, rest, value) if n == key else item for n, item in enumerate(tree)]
    return {**(tree or {}), key: _with((tree or {}).get(key), rest, value)}


def _as_json(content: bytes, changes: list[tuple[Keys, Any]]) -> bytes:
    tree = json.loads(content)
    for keys, value in changes:
        tree = _with(tree, keys, value)
    return json.dumps(tree, indent=2, ensure_ascii=False).encode() + b"\n"


def _enter(changes: list[tuple[Keys, Any]], tree: Any) -> None:
    for keys, value in changes:
        node = tree
        for key in keys[:-1]:
            if isinstance(node, dict) and not node.get(key):
                node[key] = CommentedMap()
            node = node[key]
        if keys[0] == "cameras" and _is_shared(node, keys[-1]):
            node[keys[-1]] = inline(value)  # each camera has now been measured on its own
        else:
            _assign(node, keys[-1], value)


def _assign(node: Any, key: str | int, value: Any) -> None:
    """Single numbers are replaced where they stand, so the comments between them stay."""
    old = node.get(key) if isinstance(node, dict) else node[key]
    if isinstance(value, dict) and isinstance(old, dict):
        for name, item in value.items():
            _assign(old, name, item)
    elif isinstance(value, list) and isinstance(old, list) and len(old) == len(value):
        for index, item in enumerate(value):
            _assign(old, index, item)
    else:
        node[key] = inline(value)


def _is_shared(node: CommentedMap, key: str | int) -> bool:
    """Through an anchor or a merge."""
    own = dict(node.non_merged_items()).get(key)
    return own is None or bool(own.anchor.value)


def _backed_up(file: Path) -> Path:
    names = (file.with_name(f"{file.stem}.before-{n}{file.suffix}") for n in count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    shutil.copy2(file, backup)
    return backup
