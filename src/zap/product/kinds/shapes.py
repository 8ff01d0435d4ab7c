"""All that a mesh may be, by its shape alone."""

from weakref import WeakKeyDictionary

import numpy as np

from zap.arrays import Floats, cross, norm
from zap.assembly.model import Mesh
from zap.geometry.rounds import Round, rounds_of
from zap.geometry.rounds.polar import Line, central_line
from zap.geometry.surface import Surface
from zap.product.kinds.nuts import inserts, nuts
from zap.product.kinds.profile import Profile
from zap.product.kinds.rings import bearings, flat_rings, o_rings, springs
from zap.product.kinds.screws import screws
from zap.product.kinds.standard import MM, Reading

_FEWEST_FACES = 24
_LONGEST, _WIDEST = 410 * MM, 170 * MM
_SMALL = 43 * MM  # T-nuts and E-clips have no axis of symmetry
_READERS = (screws, bearings, inserts, nuts, o_rings, flat_rings, springs)
_found: WeakKeyDictionary[Mesh, tuple[Reading, ...]] = WeakKeyDictionary()


def readings_of(mesh: Mesh) -> tuple[Reading, ...]:
    """In the mesh's own frame, the most likely first."""
    if mesh not in _found:
        profile = _profile(mesh)
        _found[mesh] = tuple(r for reader in _READERS for r in reader(profile)) if profile else ()
    return _found[mesh]


def _profile(mesh: Mesh) -> Profile | None:
    if len(mesh.faces) < _FEWEST_FACES or np.ptp(mesh.vertices, axis=0).max() > _LONGEST:
        return None
    surface = Surface(mesh.vertices, mesh.faces, closed=False)
    centre = surface.areas @ surface.centres / surface.areas.sum()
    reach = float(norm(mesh.vertices - centre).max())
    if 2 * reach > _LONGEST:
        return None
    central = central_line(surface, slack=0.37)
    if 2 * reach > _SMALL and not (central and _may_be_turned(surface, central)):
        return None
    rounds = rounds_of(mesh)
    main = max(rounds, key=lambda found: _claim(found, centre, reach), default=None)
    line = Line(main.start, main.axis) if main and _claim(main, centre, reach) else central
    return Profile.of(surface, line, rounds) if line else None


def _may_be_turned(surface: Surface, line: Line) -> bool:
    """Whether it is narrow enough, and most of its faces do not face round the axis."""
    offsets = surface.centres - line.point
    radii = line.distance(surface.centres)
    around = np.abs(cross(offsets, surface.normals) @ line.axis) / radii.clip(1e-12)
    narrow = 2 * line.distance(surface.vertices).max() < _WIDEST
    return bool(narrow and around @ surface.areas < 0.23 * surface.areas.sum())


def _claim(found: Round, centre: Floats, reach: float) -> float:
    """How well it may stand for the part's axis: by its area, if the axis runs near the middle."""
    off = float(Line(found.start, found.axis).distance(centre))
    return (
        found.radius * found.length
        if off < max(0.43 * found.radius, 0.37 * reach * found.hole)
        else 0.0
    )
