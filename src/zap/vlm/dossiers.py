"""The measured half of the dossiers, which needs no model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from zap.assembly.model import Mesh, Part
from zap.deadline import Deadline
from zap.geometry.features import measure
from zap.geometry.features.copies import Corners
from zap.geometry.symmetry import congruence
from zap.vlm.manual import Dossier, Interface, Physics


def measure_parts(parts: Sequence[Part], deadline: Deadline) -> list[Dossier]:
    """A dossier for each distinct mesh and colour. Moved copies of a mesh are measured once."""
    clouds = {mesh: Corners(mesh) for mesh in {part.mesh for part in parts}}
    found: list[tuple[Part, Dossier]] = []
    for part in parts:
        deadline.check()
        for first, dossier in found:
            if first.color == part.color and (pose := clouds[first.mesh].onto(clouds[part.mesh])):
                dossier.frames[part.name] = pose @ dossier.frames[first.name]
                break
        else:
            found.append((part, _measured(part)))
    return [dossier for _, dossier in found]


def merge_lookalikes(dossiers: Sequence[Dossier], meshes: dict[str, Mesh]) -> list[Dossier]:
    """Also join identical parts whose triangles differ. Slower, but it saves calls to a model."""
    merged: list[Dossier] = []
    for dossier in dossiers:
        own = dossier.parts[0]
        for index, kept in enumerate(merged):
            first = kept.parts[0]
            if _same_sizes(kept, dossier) and (pose := congruence(meshes[first], meshes[own])):
                shift = dossier.frames[own].inverse() @ pose @ kept.frames[first]
                frames = {name: frame @ shift for name, frame in dossier.frames.items()}
                merged[index] = replace(kept, frames=kept.frames | frames)
                break
        else:
            merged.append(dossier)
    return merged


def _measured(part: Part) -> Dossier:
    shape = measure(part.mesh)
    count: Counter[str] = Counter()
    interfaces = []
    for feature in shape.features:
        count[feature.kind] += 1
        interfaces.append(Interface(f"{feature.kind}{count[feature.kind]}", feature))
    physics = Physics(shape.size, shape.centroid, shape.volume, part.color)
    return Dossier({part.name: shape.frame}, None, physics, tuple(interfaces))


def _same_sizes(a: Dossier, b: Dossier) -> bool:
    """Shapes match within a tolerance that could hide a hole's fit, so compare the holes too."""
    first, second = (
        [(f.length, f.width, f.depth) for i in each.interfaces if (f := i.feature).kind != "flat"]
        for each in (a, b)
    )
    alike = a.phys_prop.rgb == b.phys_prop.rgb and len(first) == len(second)
    return alike and np.allclose(first, second, rtol=1e-3, atol=0)
