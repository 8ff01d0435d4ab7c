"""The parts that a plan has: bought units as one each, and without what is omitted."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from zap.assembly.assumption import Assumption
from zap.assembly.merge import merged
from zap.assembly.model import Assembly, Mesh, Part
from zap.product.kinds.names import common_name, named_kinds

Renaming = Mapping[str, str | None]  # None for a part that is omitted


def assumed(assembly: Assembly, assumptions: Iterable[Assumption]) -> Assembly:
    """A bought unit bears the name of its first member, and its subassembly's as its label."""
    for each in assumptions:
        members = [assembly.part(name) for name in each.parts if name in assembly.names]
        if (each.kind == "bought" and len(members) > 1) or (each.kind == "omit" and members):
            unit = _sharing(_unit(members), assembly.parts) if each.kind == "bought" else None
            assembly = _replaced(assembly, members, unit)
    return assembly


def _replaced(assembly: Assembly, members: list[Part], unit: Part | None) -> Assembly:
    renamed = {member.name: unit.name if unit else None for member in members}
    parts = (unit if part is members[0] else part for part in assembly.parts)
    kept = tuple(part for part in parts if part and (part is unit or part.name not in renamed))
    return _renamed(replace(assembly, parts=kept), renamed)


def common_parents(parts: Iterable[Part]) -> tuple[str, ...]:
    """The source's subassemblies that hold them all, outermost first."""
    shared = []
    for level in zip(*(part.parents for part in parts), strict=False):
        if len(set(level)) > 1:
            break
        shared.append(level[0])
    return tuple(shared)


def _unit(members: list[Part]) -> Part:
    parents = common_parents(members)
    label = common_name(parents[-1:]) if parents else f"{members[0].label or members[0].name} unit"
    kind = "bearing" if "bearing" in named_kinds(label) else "other"
    return replace(merged(members[0].name, members), label=label, kind=kind, parents=parents[:-1])


def _sharing(unit: Part, others: Iterable[Part]) -> Part:
    """Copies of a unit share one mesh, as instances of a part do."""
    twin = next(
        (each for each in others if each.label == unit.label and _same(each.mesh, unit.mesh)), None
    )
    return replace(unit, mesh=twin.mesh) if twin else unit


def _same(a: Mesh, b: Mesh) -> bool:
    return np.array_equal(a.faces, b.faces) and np.allclose(a.vertices, b.vertices, 0, 1e-8)


def _renamed(assembly: Assembly, renamed: Renaming) -> Assembly:
    """What the user has said of a member now holds for its unit."""

    def names(old: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (renamed.get(name, name) for name in old))))

    joints = [(pair[0], pair[1]) for old in assembly.joints if len(pair := names(old)) == 2]
    flex = [(new[0], new[1], give) for *old, give in assembly.flex if len(new := names(old)) == 2]
    return replace(
        assembly,
        base=next(iter(names(filter(None, [assembly.base]))), None),
        joints=tuple(dict.fromkeys(joints)),
        flex=tuple(flex),
        done=names(assembly.done),
        rules=assembly.rules.renamed(renamed),
        hints=tuple(replace(hint, parts=names(hint.parts)) for hint in assembly.hints),
    )
