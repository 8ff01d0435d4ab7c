"""Makes one part of several."""

from dataclasses import replace

import numpy as np

from zap.arrays import Floats
from zap.assembly.model import Part
from zap.assembly.repair import concatenate


def merged(name: str, members: list[Part]) -> Part:
    """One part with the members' surfaces and mass, in the frame of the largest."""
    volumes = [abs(np.linalg.det(_centred(part)).sum()) + 1e-30 for part in members]
    main = members[int(np.argmax(volumes))]
    back = main.pose.inverse()
    meshes = [replace(part, pose=back @ part.pose).placed for part in members]
    density = float(np.average([part.density for part in members], weights=volumes))
    shared = (p for p in main.parents if p != name and all(p in part.parents for part in members))
    return Part(name, concatenate(meshes), main.pose, main.color, density, tuple(shared))


def _centred(part: Part) -> Floats:
    corners: Floats = (part.mesh.vertices - part.mesh.vertices.mean(axis=0))[part.mesh.faces]
    return corners
