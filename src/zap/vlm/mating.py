"""Which parts touch, and what each interface mates with."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from zap.arrays import Floats, cross, norm
from zap.assembly.limits import THREAD_HOLE, default_tolerance
from zap.assembly.model import Assembly
from zap.assembly.pose import Pose
from zap.deadline import Deadline
from zap.geometry.contacts import find_contact
from zap.geometry.features import Feature
from zap.geometry.solid import Solid
from zap.product.solids import Solids
from zap.vlm.manual import Dossier

_MALE = ("shaft", "tenon")
_PLAY = 0.16  # of its width: what a clearance hole may have to spare
_COPIES = 3  # of a part, whose neighbours are looked at
_SPREAD = (-0.4, -0.2, 0.0, 0.2, 0.4)


class Neighbours:
    """The parts in their assembled places."""

    def __init__(self, assembly: Assembly, deadline: Deadline) -> None:
        self._solids = solids = Solids(assembly, default_tolerance(assembly.size), deadline)
        near = np.triu(solids.separation <= np.minimum.outer(solids.gaps, solids.gaps), 1)
        contacts = []
        for i, j in np.argwhere(near).tolist():
            deadline.check()
            if find_contact(solids[i], solids[j], gap := solids.gap(i, j)).distance <= gap:
                contacts.append((solids.names[i], solids.names[j]))
        self.contacts = tuple(contacts)

    def mated(self, dossiers: Sequence[Dossier]) -> list[Dossier]:
        """Each interface with the kinds of part that lie against it."""
        firsts = {part: dossier.parts[0] for dossier in dossiers for part in dossier.parts}
        result = []
        for dossier in dossiers:
            self._solids.deadline.check()
            mates: list[set[str]] = [set() for _ in dossier.interfaces]
            for index, other in self._against(dossier):
                mates[index].add(firsts[other])
            result.append(_with_mates(dossier, mates))
        return result

    def _against(self, dossier: Dossier) -> Iterator[tuple[int, str]]:
        solids = self._solids
        for name in dossier.parts[:_COPIES]:
            pose = solids.assembly.part(name).pose @ dossier.frames[name]
            others = [b if a == name else a for a, b in self.contacts if name in (a, b)]
            for (index, each), other in product(enumerate(dossier.interfaces), others):
                gap = solids.gap(*solids.link((name, other)))
                if _lies_against(each.feature, pose, solids[solids.index[other]], gap):
                    yield index, other


def mated_by_size(dossiers: Sequence[Dossier]) -> list[Dossier]:
    """Each interface with the kinds of part that have a section to fit it. No pose is used."""
    sections = [(d.parts[0], each.feature) for d in dossiers for each in d.interfaces]
    sizes = np.array([(f.length, f.width) for _, f in sections]).reshape(-1, 2)
    male = np.array([f.kind in _MALE for _, f in sections], bool)
    female = np.array([f.kind in ("hole", "pocket") for _, f in sections], bool)

    def fitting(own: str, feature: Feature) -> set[str]:
        shares = sizes / (feature.length, feature.width)
        shares, others = (shares, female) if feature.kind in _MALE else (1 / shares, male)
        least = THREAD_HOLE if feature.diameter else 0.977
        fits = others & ((shares > least) & (shares < 1.013 + _PLAY)).all(axis=1)
        return {sections[i][0] for i in np.flatnonzero(fits) if feature.kind != "flat"} - {own}

    return [
        _with_mates(d, [fitting(d.parts[0], i.feature) for i in d.interfaces]) for d in dossiers
    ]


def _with_mates(dossier: Dossier, mates: Sequence[set[str]]) -> Dossier:
    pairs = zip(dossier.interfaces, mates, strict=True)
    interfaces = tuple(replace(each, mates=tuple(sorted(found))) for each, found in pairs)
    return replace(dossier, interfaces=interfaces)


def _lies_against(feature: Feature, pose: Pose, other: Solid, gap: float) -> bool:
    """Whether `other` is on the face, or beside two opposite walls at one depth."""
    probes = pose.apply(_probes(feature))
    reach = gap if feature.kind == "flat" else max(gap, _PLAY * feature.width)
    if other.box.distance(probes).min() > reach:
        return False
    offsets = other.surface.nearest(probes).point - probes
    near = norm(offsets) <= reach
    if feature.kind == "flat":
        return bool(near.sum() > 1)
    near &= np.abs(offsets @ (pose.rotation @ feature.axis)) <= 0.3 * norm(offsets) + 0.05 * gap
    return bool(near.reshape(-1, 2).all(axis=1).any())


def _probes(feature: Feature) -> Floats:
    """Points on a flat, or pairs of them on opposite walls."""
    origin, axis, across = map(np.array, (feature.origin, feature.axis, feature.across))
    long, wide = feature.length * across, feature.width * cross(axis, across)
    if feature.kind == "flat":
        return np.array([origin + a * long + b * wide for a, b in product(_SPREAD, repeat=2)])
    middles = [origin - (0.5 + share) * feature.depth * axis for share in _SPREAD]
    return np.array([m + s * side for m in middles for side in (long, wide) for s in (-0.5, 0.5)])
