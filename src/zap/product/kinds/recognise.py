"""Weighs a part's shape against its name and the user's word."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from zap.assembly.model import Assembly, Mesh, Part
from zap.product.kinds.identical import identical_parts
from zap.product.kinds.names import common_name, is_blank, named_kinds
from zap.product.kinds.shapes import readings_of
from zap.product.kinds.standard import StandardPart


def recognised(assembly: Assembly, settled: Collection[str] = ()) -> Assembly:
    """The assembly with each part's `kind` and `label`. Those that are already set stay.

    The kind `other` counts as set only for the `settled` parts.
    """
    groups = identical_parts(assembly.parts)
    known = {part.name: part for group in groups for part in _known(group, settled)}
    return replace(assembly, parts=tuple(known[name] for name in assembly.names))


def standard_part(part: Part) -> StandardPart | None:
    """Its measurements in the assembly frame, unless its shape is no standard one of its kind."""
    known = part.kind != "other" or part.label  # a part with a label has been recognised
    found = _as_set(part) if known else _likeliest(part.mesh, named_kinds(part.name))
    return found and found.moved(part.pose)


def _known(copies: list[Part], settled: Collection[str]) -> Iterator[Part]:
    name = common_name([part.name for part in copies])
    named = set().union(*(named_kinds(part.name) for part in copies))
    likeliest = _likeliest(copies[0].mesh, named)
    for part in copies:
        found = likeliest if part.kind == "other" and part.name not in settled else _as_set(part)
        # Any short rod is a pin by its shape, but "axle" says more.
        telling = found and (found.kind != "pin" or "pin" in named or is_blank(name))
        label = part.label or (found.label if found and telling else name)
        yield replace(part, kind=found.kind if found else part.kind, label=label)


def _as_set(part: Part) -> StandardPart | None:
    readings = sorted(readings_of(part.mesh), key=lambda reading: not reading.sure)
    return next((found for found, _ in readings if found.kind == part.kind), None)


def _likeliest(mesh: Mesh, named: set[str]) -> StandardPart | None:
    """A name picks among what the shape allows, but overrules only a pin, which any rod may be."""

    def doubt(kind: str, sure: bool) -> tuple[bool, bool, bool]:
        return not (sure and kind in named), not sure or kind == "pin", kind not in named

    allowed = [r for r in readings_of(mesh) if r.sure or r.part.kind in named]
    best = min(allowed, key=lambda r: doubt(r.part.kind, r.sure), default=None)
    return best.part if best else None
