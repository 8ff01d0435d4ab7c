"""Writes new values into a cell file, and leaves every other character as the user wrote it."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import yaml

from zap.cell.load import load_cell
from zap.cell.model import Cell
from zap.errors import InputError

Keys = tuple[str | int, ...]
Edit = tuple[int, int, str]  # from, to, and the text in between

_DIGITS = 7


@dataclass
class _Node:
    """A value's place in the text. Unlike PyYAML's nodes, an alias has its own."""

    first: Any  # events
    last: Any
    children: dict[str | int, "_Node"] = field(default_factory=dict)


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
            content = file.read_bytes()
            encoding = yaml.reader.Reader(content).encoding or "utf-8"
            text = content.decode(encoding)
            for keys, value in changes:
                text, expected = _written(text, keys, value), _with(expected, keys, value)
            draft.write_bytes(text.encode(encoding))
            # An anchor can tie a changed value to one that must stay.
            if load_cell(draft) != msgspec.convert(expected, Cell):
                raise InputError("an anchor ties a measured value to another; write it out")
            backup = _backed_up(out) if keep and out.exists() else None
            if out.exists():
                shutil.copymode(out, draft)
            draft.replace(out)
    except (OSError, InputError, yaml.YAMLError) as error:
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
    copy = dict(tree) if isinstance(tree, dict) else list(tree)
    copy[keys[0]] = _with(tree[keys[0]], keys[1:], value)  # type: ignore[index]
    return copy


def _written(text: str, keys: Keys, value: Any) -> str:
    for key in reversed(keys):
        value = {key: value}
    events = yaml.parse(text, yaml.SafeLoader)
    root = _node(next(e for e in events if isinstance(e, yaml.NodeEvent)), events)
    quoted = bool(root.first.flow_style)  # it may be JSON
    for start, end, piece in sorted(_edits(text, root, value, quoted), reverse=True):
        text = text[:start] + piece + text[end:]
    return text


def _node(event: Any, events: Iterator[Any]) -> _Node:
    if not isinstance(event, yaml.CollectionStartEvent):
        return _Node(event, event)
    items = []
    while not isinstance(last := next(events), yaml.CollectionEndEvent):
        items.append(_node(last, events))
    if isinstance(event, yaml.SequenceStartEvent):
        return _Node(event, last, dict(enumerate(items)))
    pairs = zip(items[::2], items[1::2], strict=True)
    return _Node(event, last, {key.first.value: value for key, value in pairs})


def _edits(text: str, node: _Node, value: Any, quoted: bool) -> Iterator[Edit]:
    """Single numbers are replaced where they stand, so the comments between them stay."""
    if isinstance(value, dict) and node.children:
        for key, item in value.items():
            if key in node.children:
                yield from _edits(text, node.children[key], item, quoted)
            else:
                yield _added(text, node, {key: item}, quoted)
    elif isinstance(value, list) and len(value) == len(node.children):
        yield from _edits(text, node, dict(enumerate(value)), quoted)
    else:
        start, end = node.first.start_mark.index, node.last.end_mark.index
        yield start, end, " " * (start == end) + _flow(value, quoted)


def _added(text: str, mapping: _Node, entry: dict[Any, Any], quoted: bool) -> Edit:
    line = _flow(entry, quoted)[1:-1]
    if mapping.first.flow_style:
        return mapping.first.end_mark.index, mapping.first.end_mark.index, f"{line}, "
    newline, first = "\r\n" if "\r\n" in text else "\n", mapping.first.end_mark
    if first.column:
        return first.index, first.index, line + newline + " " * first.column
    end = mapping.last.start_mark.index  # a new section goes last
    section = yaml.safe_dump(entry, default_flow_style=None, sort_keys=False, width=999)
    return end, end, f"\n{section}".replace("\n", newline)


def _flow(value: Any, quoted: bool) -> str:
    if quoted:
        return json.dumps(value)
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=999)[1:-2]


def _backed_up(file: Path) -> Path:
    names = (file.with_name(f"{file.stem}.before-{n}{file.suffix}") for n in count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    shutil.copy2(file, backup)
    return backup
