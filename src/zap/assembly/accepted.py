"""Assumptions that the user has accepted, as a settings file keeps them."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from zap.assembly.assumption import Assumption, AssumptionKind
from zap.assembly.model import Assembly
from zap.assembly.plan import Plan
from zap.words import listing, millimetres

_GRID = 1.000_37e-6  # metres; round lengths miss the walls of its cells


@dataclass(frozen=True)
class Accepted:
    kind: AssumptionKind
    parts: tuple[str, ...]
    depth: Annotated[float, Meta(ge=0)] | None = None  # mm; None allows any
    geometry: str | None = None  # the parts' fingerprint; without one, it never lapses

    def is_about(self, other: "Accepted | Assumption") -> bool:
        return self.kind == other.kind and set(self.parts) == set(other.parts)


def entry_for(assumption: Assumption, plan: Plan, source: Assembly | None) -> Accepted:
    """`source` has the parts as they were read, before any was bought or omitted."""
    depth = assumption.depth and float(millimetres(assumption.depth).split()[0])  # as printed
    geometry = _fingerprint(source, _members(assumption, plan)) if source else None
    return Accepted(assumption.kind, assumption.parts, depth, geometry)


def accepting(plan: Plan, chosen: Collection[Assumption]) -> Plan:
    """The plan with these accepted. With the last of them, a conditional one is `planned`."""
    assumptions = tuple(replace(a, accepted=a.accepted or a in chosen) for a in plan.assumptions)
    settled = plan.status == "conditional" and all(each.accepted for each in assumptions)
    return replace(plan, assumptions=assumptions, status="planned" if settled else plan.status)


def with_saved(plan: Plan, saved: Sequence[Accepted], source: Assembly) -> Plan:
    """Accept what the settings cover, and say why an entry no longer does."""
    covered, lapsed = [], dict[str, list[str]]()
    for each in plan.assumptions:
        entries = [entry for entry in saved if entry.is_about(each)]
        if each.accepted or not entries:
            continue
        needed = entry_for(each, plan, source)
        causes = [_lapse(entry, needed) for entry in entries]
        if None in causes:
            covered.append(each)
        else:
            lapsed.setdefault(str(causes[0]), []).append(f"{each.kind} ({listing(each.parts, 3)})")
    notes = (
        f"What was accepted has lapsed, because {cause}: {listing(which)}."
        for cause, which in lapsed.items()
    )
    return replace(accepting(plan, covered), notes=(*plan.notes, *notes))


def _lapse(saved: Accepted, needed: Accepted) -> str | None:
    if saved.geometry not in (None, needed.geometry):
        return "the parts' geometry has changed"
    if saved.depth is not None and (needed.depth or 0.0) > saved.depth:
        return "it is deeper than the settings allow"
    return None


def _members(assumption: Assumption, plan: Plan) -> set[str]:
    """A bought unit stands for all that is in it."""
    names = set(assumption.parts)
    for each in reversed(plan.assumptions):
        if each.kind == "bought" and names.intersection(each.parts):
            names.update(each.parts)
    return names


def _fingerprint(source: Assembly, names: Collection[str]) -> str:
    """Of the parts' shapes and their places relative to one another."""
    parts = [source.part(name) for name in sorted(names) if name in source.names]
    digest = hashlib.sha256()
    for part in parts:
        points = (parts[0].pose.inverse() @ part.pose).apply(part.mesh.vertices)
        cells = np.rint((points - parts[0].mesh.vertices.min(axis=0)) / _GRID).astype("<i8")
        digest.update(cells[np.lexsort(cells.T)].tobytes())
    return digest.hexdigest()[:10]
