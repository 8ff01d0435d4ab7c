"""Which part blocks which along each motion. That is pairwise, so it is found once, lazily."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from zap.arrays import Floats, as_vector
from zap.bitsets import around, mask_of, members
from zap.disassembly.directions import both_ways, contact_axes, lift_off, main_axes
from zap.geometry.collide import frame_along
from zap.geometry.motion import Motion
from zap.geometry.solid import Box
from zap.product.liaisons import LiaisonGraph

_CONTACT_AXES, _FIT_AXES = 6, 24


@dataclass
class _Lane:
    """One part along one motion."""

    blockers: int = 0
    refuted: int | None = None  # the neighbours that rays found in the way, once they were cast
    unknown: int | None = None  # parts near the motion that have not had the exact test


class Blocking:
    def __init__(self, graph: LiaisonGraph) -> None:
        self.graph, self.solids = graph, graph.solids
        solids, up = graph.solids.all, graph.solids.assembly.up
        self.axes = np.array([*([up] if up else []), *main_axes(solids)])
        self.special: list[tuple[int, Motion]] = []  # motions that a search found, and among what
        self._boxes = [Box.around(solid.eroded.vertices, solid.box.axes) for solid in solids]
        self._corners = np.stack([box.corners for box in self._boxes])
        self._slides: dict[tuple[int, ...], Motion] = {}
        self._motions: dict[int, list[Motion]] = {}
        self._lanes: list[dict[Motion, _Lane]] = [{} for _ in solids]

    def amend(self, graph: LiaisonGraph, i: int, j: int) -> None:
        """Go on with a graph that differs from the present one only for one pair."""
        self.graph = graph
        for own, other in ((i, 1 << j), (j, 1 << i)):
            for lane in self._lanes[own].values():
                lane.blockers &= ~other
                lane.refuted = lane.refuted and lane.refuted & ~other
                lane.unknown = None if lane.unknown is None else lane.unknown | other

    def motions(self, group: int) -> list[Motion]:
        """The ways of moving a part or group that are known so far, plainest first."""
        if group not in self._motions:
            graph, solids = self.graph, self.solids
            normals = graph.points(group, ~group).normals
            own = solids[solids.largest(group)[0]].box.axes
            near = solids.largest(around(group, graph.neighbours) & ~group)[:3]
            fits = [fit.hole.axis for *_, each in graph.between(group, ~group) for fit in each.fits]
            axes = [self.axes, np.reshape(fits[:_FIT_AXES], (-1, 3)), own]
            axes += [contact_axes(normals, _CONTACT_AXES), lift_off(normals)]
            axes += [solids[index].box.axes for index in near]
            self._motions[group] = self.slides(both_ways(np.concatenate(axes)))
            self.screen(group, self._motions[group])
        return self._motions[group]

    def add(self, group: int, motion: Motion) -> None:
        if motion not in self.motions(group):
            self.motions(group).append(motion)

    def learn(self, part: int, rest: int, motion: Motion) -> None:
        """Take in a motion that has been found free between one part and several."""
        for moving, still, way in ((part, rest, motion), (rest, part, motion.inverse())):
            self.add(moving, way)
            self.special.append((part | rest, way))
            for i in members(moving):
                lane = self._lanes[i].setdefault(way, _Lane())
                lane.blockers &= ~still
                lane.unknown = self._in_the_way(i, way) & ~still & ~lane.blockers
            # Keyholes and hooks come in rows, so the same slides may free the other partners.
            for sibling in members(
                0 if way.angle else around(still, self.graph.neighbours) & ~still
            ):
                self.add(1 << sibling, way)

    def slides(self, directions: Floats) -> list[Motion]:
        """Straight motions. Directions that differ only by rounding share one, and so its tests."""
        keys = map(tuple, np.round(directions * 2e4).astype(int).tolist())
        found = (
            self._slides.setdefault(key, Motion(as_vector(direction)))
            for key, direction in zip(keys, directions, strict=True)
        )
        return list(dict.fromkeys(found))

    def screen(self, group: int, slides: list[Motion]) -> None:
        """Refute most straight motions at once, with rays against the parts that touch."""
        for i in members(group):
            lanes = {motion: self._lanes[i].setdefault(motion, _Lane()) for motion in slides}
            fresh = {motion: lane for motion, lane in lanes.items() if lane.refuted is None}
            directions, refuted = np.array([motion.exit for motion in fresh]), [0] * len(fresh)
            for j in members(self.graph.neighbours[i] if fresh else 0):
                self.solids.deadline.check()
                for index in np.flatnonzero(self.graph.pair(i, j).refutes(directions)):
                    refuted[index] |= 1 << j
            for lane, blockers in zip(fresh.values(), refuted, strict=True):
                lane.refuted, lane.blockers = blockers, lane.blockers | blockers

    def free(self, group: int, obstacles: int, motions: Iterable[Motion]) -> Iterator[Motion]:
        return (motion for motion in motions if not self.blocker(group, obstacles, motion))

    def blocker(self, group: int, obstacles: int, motion: Motion) -> tuple[int, int] | None:
        """A member and an obstacle that collide along the motion, if any do."""
        lanes = [(i, self._lanes[i].setdefault(motion, _Lane())) for i in members(group)]
        for i, lane in lanes:
            if known := lane.blockers & obstacles:
                return i, next(members(known))
        for i, lane in lanes:
            if lane.unknown is None:
                lane.unknown = self._in_the_way(i, motion) & ~lane.blockers
            for j in members(lane.unknown & obstacles):
                lane.unknown &= ~(1 << j)
                if self._collides(i, j, motion):
                    lane.blockers |= 1 << j
                    return i, j
        return None

    def plain_blockers(self, group: int, motion: Motion) -> int:
        """The parts that touch the group and that rays alone show to be in its way."""
        if motion.legs:
            return 0
        self.screen(group, [motion])
        found = 0
        for i in members(group):
            found |= self._lanes[i][motion].refuted or 0
        return found & ~group

    def culprit(self, group: int, obstacles: int, motion: Motion) -> tuple[int, int] | None:
        """As `blocker`, but always the same one, whatever has been tested before."""
        for j in members(self.plain_blockers(group, motion) & obstacles or obstacles):
            for i in members(group):
                if self.blocker(1 << i, 1 << j, motion):
                    return i, j
        return None

    def _collides(self, i: int, j: int, motion: Motion) -> bool:
        # Moving i one way past j is moving j the other way past i.
        mirror = None if motion.legs else self._lanes[j].get(Motion(as_vector(-motion.direction)))
        if mirror and mirror.blockers >> i & 1:
            return True
        if mirror and mirror.unknown is not None and not mirror.unknown >> i & 1:
            return False
        pair = self.graph.pair(i, j)
        screened = self._lanes[i][motion].refuted is not None and self.graph.neighbours[i] >> j & 1
        return pair.hit(motion) is not None if screened else pair.blocks(motion)

    def _in_the_way(self, part: int, motion: Motion) -> int:
        """The parts whose boxes the part's box may meet."""
        axes = frame_along(motion.direction, self._boxes[part].axes)
        local = self._corners @ axes.T
        own, slack = local[part], 0.0
        if motion.legs:
            step = 0.2  # radians between poses; a corner's arc then bulges by under 0.03 of a chord
            trace = np.stack([pose.apply(self._corners[part]) for pose in motion.poses(step)])
            slack = 0.15 * step * float(np.linalg.norm(np.diff(trace, axis=0), axis=2).max())
            own = trace.reshape(-1, 3) @ axes.T
        low, high = own.min(axis=0) - slack, own.max(axis=0) + slack
        high[2] = np.inf
        near = ((local.max(axis=1) >= low) & (local.min(axis=1) <= high)).all(axis=1)
        return mask_of(np.flatnonzero(near).tolist()) & ~(1 << part)
