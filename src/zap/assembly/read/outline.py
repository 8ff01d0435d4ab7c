"""What `zap parts` shows: the tree of names, and an `assembly.yaml` to start from."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import yaml

from zap.assembly.model import DEFAULT_DENSITY, EXAMPLE, Assembly
from zap.assembly.read.settings import Settings
from zap.assembly.read.source import Source, read_assembly, read_source
from zap.errors import InputError
from zap.files import user_path, write_whole
from zap.options import Units


def outline(source: str, units: Units | None = None) -> str:
    """The whole text is a valid `assembly.yaml`. Unknown units are no error here."""
    if source.startswith(EXAMPLE):
        return _commented(_tree(read_assembly(source), measured=True))
    content = read_source(user_path(source))
    if content.settings != Settings():
        return _outline(content, units, f"With the settings in {content.settings_path}", keys=False)
    path = content.settings_path
    hint = f"To be added to {path}:" if path.exists() else f"With --init, this becomes {path}:"
    return _outline(content, units, hint, keys=True)


def start_settings(source: str, units: Units | None = None) -> Path:
    """Write the source's settings file, with every key as a comment. Nothing is overwritten."""
    if source.startswith(EXAMPLE):
        raise InputError(f"{source}: an example has no settings file")
    content = read_source(user_path(source))
    path = content.settings_path
    text = _outline(content, units, "Remove the # before what you need.", keys=True)
    try:
        path.touch(exist_ok=False)
        try:
            write_whole({path: text.encode()})
        except OSError:
            path.unlink()
            raise
    except FileExistsError:
        raise InputError(f"{path}: already there, and left as it is") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    return path


def _outline(content: Source, units: Units | None, remark: str, keys: bool) -> str:
    measured = bool(units) or content.has_units
    assembly = content.assembly(units if measured else "m")
    text = _commented(_tree(assembly, measured)) + "\n" + _commented([remark])
    if not keys:
        return text
    if units:
        text += f"units: {units}\n"
    elif not measured:
        text += _commented(["The assembly would measure:", content.sizes(), "units: mm"])
    return text + _commented(_keys(assembly))


def _tree(assembly: Assembly, measured: bool) -> Iterator[str]:
    count = len(assembly.parts)
    yield f"{assembly.name}: {count} part{'s' * (count != 1)}"
    previous: tuple[str, ...] = ()
    for part in assembly.parts:
        for depth, parent in enumerate(part.parents, 1):
            if part.parents[:depth] != previous[:depth]:
                yield f"{'  ' * depth}{parent}/"
        previous = part.parents
        sides = np.ptp(part.mesh.vertices, axis=0) * (1000 if measured else 1)
        size = " × ".join(f"{side:.4g}" for side in sides) + " mm" * measured
        label = "  " * (len(previous) + 1) + part.name
        yield f"{label:<40}  {size}, {len(part.mesh.faces):,} triangles"


def _keys(assembly: Assembly) -> list[str]:
    a, b = map(_quoted, (*assembly.names, "part", "other")[:2])
    return [
        "goal: what the product is, in words",
        "up: [0, 0, 1]",
        f"base: {a}",
        f"friction: {assembly.friction}",
        f'densities: {{"*": {DEFAULT_DENSITY:g}, {b}: 7850}}  # kg/m³',
        f"ignore: [{b}]",
        f"groups: {{bought: [{a}, {b}]}}  # ready-made, so one part",
        f"joints: [[{a}, {b}]]  # glued or screwed: they hold once joined",
        f"flex: [{{parts: [{a}, {b}], overlap: 0.4}}]  # snap fits, in mm",
    ]


def _quoted(name: str) -> str:
    return yaml.safe_dump(name, default_style='"', allow_unicode=True, width=10**6).strip()


def _commented(lines: Iterable[str]) -> str:
    return "".join(f"# {line}\n" for line in "\n".join(lines).splitlines())
