"""Screws and inserts, which CAD draws larger than the holes that they are meant for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from zap.arrays import Floats, frame, norm
from zap.assembly.limits import THREAD_HOLE, THREADED_KINDS
from zap.assembly.model import Mesh, Part
from zap.assembly.pose import Pose
from zap.geometry.features import Feature
from zap.loose.ports import Port, inverse, moved
from zap.product.kinds import standard_part


@dataclass(frozen=True, eq=False)
class Fastener:
    """`shank` is a screw's below its head, or the whole outside of an insert."""

    shank: Port
    bore: float  # of an insert

    def thinned(self, mesh: Mesh) -> Mesh:
        """With the shank no thicker than the least hole that takes it, so that it hits none."""
        local = moved(inverse(self.shank.frame), mesh.vertices)
        radii, widest = norm(local[:, :2]), self.shank.width / 2
        within = (local[:, 2] > -self.shank.depth - 0.013 * widest) & (radii < 1.061 * widest)
        least = max(0.97 * THREAD_HOLE * widest, 0.53 * self.bore)
        local[within, :2] *= (least / np.maximum(radii[within], least))[:, None]
        return Mesh(moved(self.shank.frame, local), mesh.faces)

    def among(self, ports: Sequence[Port]) -> list[Port]:
        """The shank in place of the shafts, ridges and knurls that were measured on it."""
        outside = (p for p in ports if not p.male or self.shank.distance(_middle(p)) > p.width / 8)
        return [self.shank, *outside]


def oversize_fastener(part: Part, canonical: Pose, holes: Sequence[Feature]) -> Fastener | None:
    """If it is a screw or an insert, and some hole is a tapped or melted one for it.

    `canonical` takes the part's mesh to its canonical frame.
    """
    found = standard_part(replace(part, pose=canonical))
    if not found or found.kind not in THREADED_KINDS:
        return None
    insert = found.kind == "insert"
    width = found.outside if insert else found.diameter
    pose = np.eye(4)
    pose[:3] = np.column_stack([*frame(-np.array(found.axis)), found.tip])
    depth = float(norm(np.subtract(found.head, found.tip))) - found.head_height
    headless = not found.head_height
    shank = Port("shaft", pose, width, width, depth, headless, np.zeros((0, 2)), bites=True)
    if not any(shank.bites_into(hole.length) for hole in holes):
        return None
    return Fastener(shank, found.diameter * insert)


def _middle(port: Port) -> Floats:
    return moved(port.frame, np.array([0.0, 0.0, -port.depth / 2]))
