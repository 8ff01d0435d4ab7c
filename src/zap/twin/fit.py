"""How the assembled parts fit together: which touch, which overlap, and which hold each other."""

from collections.abc import Iterable

import numpy as np

from zap.arrays import Floats, as_vector
from zap.assembly.model import Assembly
from zap.assembly.plan import MAX_CONTACT_GAP, Interference
from zap.bitsets import around, components, mask_of, members
from zap.deadline import Deadline
from zap.errors import InputError
from zap.geometry.contacts import Contact, Points, find_contact
from zap.geometry.pair import Pair
from zap.geometry.press import is_press_fit
from zap.geometry.solid import Solid
from zap.words import listing, millimetres

Link = tuple[int, int]  # two part indices, the lower first

_CLEARANCE = 0.0005  # metres: what printed and machined fits ordinarily leave
_LEAST_GAP, _USUAL_GAP = 0.002, 0.01  # of size


class Fit:
    def __init__(self, assembly: Assembly, tolerance: float, deadline: Deadline) -> None:
        self.assembly, self.tolerance, self.deadline = assembly, tolerance, deadline
        self.names, self.size = assembly.names, assembly.size
        self.index = {name: index for index, name in enumerate(self.names)}
        self.everything = (1 << len(self.names)) - 1
        self.solids = [self._solid(index, tolerance) for index in range(len(self.names))]
        self._pairs: dict[tuple[int, int], Pair] = {}
        self._spans: dict[tuple[int, bytes], tuple[float, float]] = {}
        self._separation = _box_separation(self.solids)
        self.flex = {self._link(a, b): overlap for a, b, overlap in assembly.flex}
        self.gap = min(max(_CLEARANCE, _LEAST_GAP * self.size), _USUAL_GAP * self.size)
        self.contacts = self._contacts(self._near(self.gap), self.gap)
        if len(components(self.everything, self._neighbours())) > 1:
            self.gap = self._bridging_gap()
            self.contacts = self._contacts(self._near(self.gap), self.gap)
        self.neighbours = self._neighbours()
        self.fastened = self._fastened()

    def pair(self, i: int, j: int) -> Pair:
        """Part `i` moving past part `j`."""
        if (i, j) not in self._pairs:
            self._pairs[i, j] = self.pair(j, i).flipped() if i > j else self._new_pair(i, j)
        return self._pairs[i, j]

    def flexed(self, i: int, j: int, overlap: float) -> Pair:
        """As `pair`, with that much overlap allowed on the path."""
        return Pair.near(self._solid(i, overlap), self._solid(j, overlap), self.deadline)

    def fasten(self, i: int, j: int) -> None:
        self.fastened.add((min(i, j), max(i, j)))

    def points(self, moving: int, still: int) -> Points:
        """The contacts between two sets of parts, with normals into `moving`."""
        found = [Points.none()]
        for i in members(moving):
            for j in members(self.neighbours[i] & still):
                points = self.contacts[min(i, j), max(i, j)].points
                found.append(points if i < j else points.flipped())
        return Points.joined(found)

    def touches(self, moving: int, still: int) -> bool:
        return bool(around(moving, self.neighbours) & still)

    def span(self, parts: int, direction: Floats) -> tuple[float, float]:
        """The least and greatest height of a set of parts along `direction`."""
        key = direction.tobytes()
        if (parts, key) not in self._spans:
            if parts & parts - 1:
                lows, highs = zip(
                    *(self.span(1 << i, direction) for i in members(parts)), strict=True
                )
                return min(lows), max(highs)
            heights = self.solids[parts.bit_length() - 1].surface.vertices @ direction
            self._spans[parts, key] = float(heights.min()), float(heights.max())
        return self._spans[parts, key]

    def mask(self, names: Iterable[str]) -> int:
        return mask_of(self.index[name] for name in names)

    def named(self, parts: int) -> tuple[str, ...]:
        return tuple(self.names[index] for index in members(parts))

    def largest(self, parts: int) -> list[int]:
        """The members by falling volume. Rounding keeps copies in the source's order."""
        return sorted(members(parts), key=lambda i: -float(f"{self.solids[i].bulk.volume:.3g}"))

    def interferences(self) -> tuple[Interference, ...]:
        overlaps = {link: self._assembled(*link).overlap for link in self.contacts}
        return tuple(
            Interference((self.names[i], self.names[j]), found.depth, as_vector(found.point))
            for (i, j), found in overlaps.items()
            if found and found.depth > self.tolerance
        )

    def _link(self, a: str, b: str) -> Link:
        i, j = sorted((self.index[a], self.index[b]))
        return i, j

    def _solid(self, index: int, tolerance: float) -> Solid:
        self.deadline.check()
        return Solid(self.assembly.parts[index].placed, tolerance, self.size)

    def _new_pair(self, i: int, j: int) -> Pair:
        if (i, j) in self.flex:
            return self.flexed(i, j, max(self.flex[i, j], self.tolerance))
        # Each core is half a tolerance in, so boxes that merely touch need no closer look.
        close = self._separation[i, j] < -0.1 * self.tolerance
        return (Pair.near if close else Pair.apart)(self.solids[i], self.solids[j], self.deadline)

    def _assembled(self, i: int, j: int) -> Pair:
        """The pair at the plan's tolerance, whatever it may flex by."""
        return self.flexed(i, j, self.tolerance) if (i, j) in self.flex else self.pair(i, j)

    def _near(self, gap: float) -> list[Link]:
        return [(i, j) for i, j in np.argwhere(np.triu(self._separation <= gap, 1)).tolist()]

    def _contacts(self, links: list[Link], gap: float) -> dict[Link, Contact]:
        contacts = {}
        for i, j in links:
            self.deadline.check()
            contact = find_contact(self.solids[i], self.solids[j], gap)
            if contact.distance <= gap:
                contacts[i, j] = contact
            elif self.pair(i, j).overlap:
                contacts[i, j] = Contact(0.0, contact.points)
        return contacts

    def _neighbours(self) -> list[int]:
        neighbours = [0] * len(self.names)
        for i, j in self.contacts:
            neighbours[i] |= 1 << j
            neighbours[j] |= 1 << i
        return neighbours

    def _bridging_gap(self) -> float:
        """The least gap at which every part is linked to every other."""
        limit = MAX_CONTACT_GAP * self.size * (1 - 1e-6)
        islands = components(self.everything, self._neighbours())
        across = [link for link in self._near(limit) if not any(_has(s, link) for s in islands)]
        bridges = sorted(self._contacts(across, limit).items(), key=lambda item: item[1].distance)
        for link, contact in bridges:
            ends = [island for island in islands if island & mask_of(link)]
            islands = [island for island in islands if island not in ends] + [sum(ends)]
            if len(islands) == 1:
                return min(limit, contact.distance + self.tolerance)
        loose = self.named(self.everything & ~max(islands, key=int.bit_count))
        raise InputError(
            f"{self.assembly.name}: {listing(loose)} {'touches' if len(loose) == 1 else 'touch'} "
            f"nothing else of the assembly, even across {millimetres(limit)}. If the parts are not "
            "in their assembled places, pass --loose; `ignore` in assembly.yaml leaves one out."
        )

    def _fastened(self) -> set[Link]:
        declared = {self._link(a, b) for a, b in self.assembly.joints} & self.contacts.keys()
        pressed = {
            (i, j)
            for (i, j), contact in self.contacts.items()
            if (overlap := self._assembled(i, j).overlap)
            and overlap.depth > self.tolerance
            and is_press_fit(self.solids[i], self.solids[j], contact.points)
        }
        return declared | pressed


def _has(parts: int, link: Link) -> bool:
    return parts & mask_of(link) == mask_of(link)


def _box_separation(solids: list[Solid]) -> Floats:
    """How far apart each pair is at least. Negative if their boxes may overlap."""
    corners = np.stack([solid.box.corners for solid in solids])
    separation = np.empty((len(solids), len(solids)))
    for index, box in enumerate(solid.box for solid in solids):
        local = corners @ box.axes.T
        gaps = np.maximum(local.min(axis=1) - box.high, box.low - local.max(axis=1))
        separation[index] = gaps.max(axis=1)
    return np.maximum(separation, separation.T)
