"""How two parts that touch are joined. Each pair is classified here, once."""

from dataclasses import dataclass, replace

import numpy as np

from zap.arrays import Floats, dot, norm, thinned
from zap.assembly.limits import MAX_OVERLAP
from zap.assembly.plan import ConnectionKind
from zap.geometry.allowance import Allowance
from zap.geometry.contacts import Contact, find_contact
from zap.geometry.overlap import Overlap, find_overlap
from zap.geometry.solid import Solid
from zap.product.fits import Fit, find_fits
from zap.product.solids import Solids

_FACETS = 0.4  # of the tolerance: by so much a kept overlap may vary as facets pass each other
_FIRMEST: tuple[ConnectionKind, ...] = ("thread", "press", "sliding")
_COINCIDENT = 0.6  # of their surfaces: two parts of one shape that share more are one drawn twice


@dataclass(frozen=True, eq=False)
class Clash:
    """An overlap that no fit explains and that is too deep to keep."""

    depth: float
    point: Floats
    shared: tuple[float, float]  # how much of each part's bulk is in the other
    duplicate: bool = False


@dataclass(frozen=True, eq=False)
class Liaison:
    """An edge of the liaison graph. The part with the lower index is the first."""

    kind: ConnectionKind
    contact: Contact
    fits: tuple[Fit, ...] = ()
    overlap: Overlap | None = None
    allowances: tuple[Allowance, ...] = ()  # the mating regions
    clash: Clash | None = None

    @property
    def holds(self) -> bool:
        return self.kind in ("thread", "press", "declared")


def classify(solids: Solids, i: int, j: int, gap: float) -> Liaison | None:
    """None if the two are further apart than `gap`."""
    key = solids[i], solids[j], gap
    if key not in solids.known:
        solids.deadline.check()
        solids.known[key] = _classify(solids, i, j, gap)
    liaison: Liaison | None = solids.known[key]
    return liaison


def _classify(solids: Solids, i: int, j: int, gap: float) -> Liaison | None:
    first, second = solids[i], solids[j]
    contact = find_contact(first, second, gap)
    # Each mesh is eroded by half a tolerance, so boxes that merely touch need no closer look.
    close = solids.separation[i, j] < -0.1 * solids.tolerance
    overlap = find_overlap(first, second, solids.deadline) if close else None
    if contact.distance > gap and not overlap:
        return None
    if overlap and _coincide(first, second):
        twice = Clash(first.box.sides.min() / 2, first.bulk.centre, (1.0, 1.0), duplicate=True)
        return Liaison("contact", contact, overlap=overlap, clash=twice)
    fits = find_fits(solids.assembly.parts[i], solids.assembly.parts[j]) if close else ()
    kinds = {fit.kind for fit in fits}
    kind: ConnectionKind = next((kind for kind in _FIRMEST if kind in kinds), "contact")
    tight = tuple(fit for fit in fits if fit.screws or fit.rubs)
    allowances = _allowances(first, second, tight, overlap)
    clash = _clash(first, second, tight, overlap) if overlap else None
    return Liaison(kind, contact, fits, overlap, allowances, clash)


def across_gap(solids: Solids, i: int, j: int, distance: float) -> Liaison:
    """For two parts that are taken to touch, though they are drawn `distance` apart."""
    points = find_contact(solids[i], solids[j], distance + solids.gap(i, j)).points
    return Liaison("contact", Contact(0.0, replace(points, gaps=points.gaps - distance)))


def kept_depth(depth: float, tolerance: float) -> float:
    """The penetration allowed to a pair that overlaps by `depth` when assembled."""
    return max(tolerance, depth + _FACETS * tolerance)


def _allowances(
    first: Solid, second: Solid, tight: tuple[Fit, ...], overlap: Overlap | None
) -> tuple[Allowance, ...]:
    tolerance, depth = first.tolerance, overlap.depth if overlap else 0.0
    found = []
    if overlap:
        found.append(Allowance(overlap.faces, kept_depth(min(depth, MAX_OVERLAP), tolerance)))
    if tight:
        a, b = (
            np.logical_or.reduce([fit.faces(solid.surface, tolerance) for fit in tight])
            for solid in (first, second)
        )
        # Only along its own axis may a fit keep more than any other overlap.
        axis = max(tight, key=lambda fit: fit.interference).hole.axis
        along = axis if depth > MAX_OVERLAP else None
        found.append(Allowance((a, b), kept_depth(depth, tolerance), along))
    return tuple(found)


def _clash(first: Solid, second: Solid, fits: tuple[Fit, ...], overlap: Overlap) -> Clash | None:
    places, shared = [(side.points, side.depths) for side in overlap.buried], []
    # Surfaces that lie on each other show no depth, so points within the walls count too.
    for own, other in ((first, second), (second, first)):
        points, depths = own.interior
        near = other.box.distance(points) < 0
        inside = other.surface.depths(points[near])
        places.append((points[near], np.minimum(inside, depths[near])))
        shared.append(float(depths[near] @ (inside > 0) / max(depths.sum(), 1e-12)))
    points, depths = map(np.concatenate, zip(*places, strict=True))
    for fit in fits:
        depths = depths * ~fit.explains(points, first.tolerance)
    if depths.max(initial=0.0) <= max(MAX_OVERLAP + 0.01 * first.tolerance, first.tolerance):
        return None
    return Clash(float(depths.max()), points[depths.argmax()], (shared[0], shared[1]))


def _coincide(first: Solid, second: Solid) -> bool:
    """Surfaces that lie on each other show no depth, though the parts fill the same space."""
    if norm(first.bulk.centre - second.bulk.centre) > 0.1 * first.diagonal:
        return False
    chosen = thinned(np.arange(len(first.samples.points)), 300)
    nearest = second.surface.nearest(first.samples.points[chosen])
    normals = first.surface.normals[first.samples.faces[chosen]]
    alike = dot(normals, second.surface.normals[nearest.face]) > 0.7
    on = alike & (nearest.distance < max(first.tolerance, 0.005 * first.diagonal))
    same_size = abs(first.bulk.volume / second.bulk.volume - 1) < 0.1
    return bool(same_size and on.mean() > _COINCIDENT)
