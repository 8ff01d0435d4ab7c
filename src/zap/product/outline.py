"""What `zap parts` shows: the tree of names, the quantities, and settings to start from."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml

from zap.assembly.model import DEFAULT_DENSITY, EXAMPLE, Assembly, Part
from zap.assembly.read.settings import Settings, of_given_kind
from zap.assembly.read.source import Source, read, read_source
from zap.errors import InputError
from zap.files import user_path, write_whole
from zap.options import Options, Units
from zap.product.kinds import recognised
from zap.words import counted, dimensions

logger = logging.getLogger(__name__)


def known_parts(source: str, options: Options) -> tuple[Part, ...]:
    """With their kinds and labels, in the file's order. Kinds go by size, so units are needed."""
    if source.startswith(EXAMPLE):
        return _example(source, options).parts
    content = read_source(user_path(source), options)
    for note in content.notes:
        logger.warning("%s", note)
    return _known(content, options.units).parts


def outline(source: str, options: Options) -> str:
    """The whole text is a valid settings file. Unknown units are no error here."""
    if source.startswith(EXAMPLE):
        return _commented(_overview(_example(source, options), measured=True))
    content, units = read_source(user_path(source), options), options.units
    if content.settings != Settings():
        return _outline(content, units, f"With the settings in {content.settings_path}", keys=False)
    path = content.settings_path
    hint = f"To be added to {path}:" if path.exists() else f"With --init, this becomes {path}:"
    return _outline(content, units, hint, keys=True)


def start_settings(source: str, options: Options) -> Path:
    """Write the source's settings file, with every key as a comment. Nothing is overwritten."""
    if source.startswith(EXAMPLE):
        raise InputError(f"{source}: an example has no settings file")
    content, units = read_source(user_path(source), replace(options, settings=None)), options.units
    path = user_path(options.settings or content.settings_path)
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


def _example(source: str, options: Options) -> Assembly:
    reading = read(source, options)
    return recognised(reading.kit.assembly, reading.settled)


def _known(content: Source, units: Units | None) -> Assembly:
    assembly = content.assembly(units)
    return recognised(assembly, of_given_kind(assembly.parts, content.settings))


def _outline(content: Source, units: Units | None, remark: str, keys: bool) -> str:
    measured = bool(units) or content.has_units
    assembly = _known(content, units) if measured else content.assembly("m")
    lines = [*_overview(assembly, measured), *(f"Note: {note}" for note in content.notes)]
    text = _commented(lines) + "\n" + _commented([remark])
    if not keys:
        return text
    if units:
        text += f"units: {units}\n"
    elif not measured:
        text += _commented(["The assembly would measure:", content.sizes(), "units: mm"])
    return text + _commented(_keys(assembly))


def _overview(assembly: Assembly, measured: bool) -> Iterator[str]:
    title = f"{assembly.name}: {counted(len(assembly.parts), 'part')}"
    yield f"{title}, {dimensions(assembly.sides)}" if measured and assembly.parts else title
    yield from _tree(assembly, measured)
    if measured:
        yield from ("", "Quantity  Kind     Label")
        quantities = Counter((part.kind, part.label) for part in assembly.parts)
        for kind, label in sorted(quantities, key=lambda key: (key[0] != "other", key[0])):
            yield f"{quantities[kind, label]:8}  {kind:8} {label}"


def _tree(assembly: Assembly, measured: bool) -> Iterator[str]:
    previous: tuple[str, ...] = ()
    for part in assembly.parts:
        for depth, parent in enumerate(part.parents, 1):
            if part.parents[:depth] != previous[:depth]:
                yield f"{'  ' * depth}{parent}/"
        previous = part.parents
        sides = np.ptp(part.mesh.vertices, axis=0) * (1000 if measured else 1)
        size = " × ".join(f"{side:.4g}" for side in sides) + " mm" * measured
        label = "  " * (len(previous) + 1) + part.name
        kind = f", {part.kind}" * (part.kind != "other")
        yield f"{label:<40}  {size}, {len(part.mesh.faces):,} triangles{kind}"


def _keys(assembly: Assembly) -> list[str]:
    a, b = map(_quoted, (*assembly.names, "part", "other")[:2])
    return [
        "goal: what the product is, in words",
        "up: [0, 0, 1]",
        f"base: {a}",
        f"friction: {assembly.friction}",
        f'densities: {{"*": {DEFAULT_DENSITY:g}, {b}: 7850}}  # kg/m³',
        f"parts: {{{b}: {{kind: other, label: cover, number: A-100, note: Lip up.}}}}",
        f"ignore: [{b}]",
        f"groups: {{bought: [{a}, {b}]}}  # ready-made, so one part",
        f"joints: [[{a}, {b}]]  # glued or screwed: they hold once joined",
        f"flex: [{{parts: [{a}, {b}], overlap: 0.4}}]  # snap fits, in mm",
    ]


def _quoted(name: str) -> str:
    return yaml.safe_dump(name, default_style='"', allow_unicode=True, width=10**6).strip()


def _commented(lines: Iterable[str]) -> str:
    return "".join(f"# {line}".rstrip() + "\n" for line in "\n".join(lines).splitlines())
