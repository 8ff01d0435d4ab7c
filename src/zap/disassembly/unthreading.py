"""A nut or a washer needs room only to clear the tip of its screw. Then it may leave sideways."""

import numpy as np

from zap.arrays import Floats, frame
from zap.bitsets import members
from zap.disassembly.blocking import Blocking
from zap.disassembly.directions import both_ways
from zap.geometry.motion import Motion, slide
from zap.product.kinds import standard_part

_SQUARE = 1e-3  # the cosine within which a main axis is across the screw's
_CLEAR = 3  # tolerances beyond the tip


def learn_unthreading(blocking: Blocking) -> None:
    solids, graph = blocking.solids, blocking.graph
    rings = solids.of_kind("nut", "washer")
    for screw in members(solids.of_kind("screw")):
        if not graph.neighbours[screw] & rings:
            continue
        if not (standard := standard_part(solids.assembly.parts[screw])):
            continue
        off = -np.array(standard.axis)
        tip = solids.span(1 << screw, off)[1] + _CLEAR * solids.tolerance
        for ring in (1 << index for index in members(graph.neighbours[screw] & rings)):
            spun = (m for m in blocking.motions(ring) if m.angle and m.direction @ off > 0.99)
            first = next(spun, Motion.of(off))
            left = tip - solids.span(ring, off)[0] - sum(leg[:3] @ off for leg in first.legs)
            legs = [*map(np.array, first.legs), *([slide(left * off)] if left > 0 else [])]
            for side in _across(blocking.axes, off):
                blocking.add(ring, Motion.of(side, *legs))


def _across(axes: Floats, axis: Floats) -> Floats:
    square = axes[np.abs(axes @ axis) < _SQUARE]
    return both_ways(square if len(square) > 1 else frame(axis)[:2])
