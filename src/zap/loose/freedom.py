"""What the joints of a hypothesis leave open: parts that can turn or slide where they are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from zap.arrays import Floats, cross, norm
from zap.bitsets import members
from zap.loose.piece import Piece
from zap.loose.ports import inverse, moved, shift, turn
from zap.loose.space import Joint, SearchSpace, islands

_SWING = 0.21  # radians
FLATS = 0.17  # of the radius: a little more than a hexagon lacks of a circle


@dataclass(frozen=True)
class Freedom:
    """Parts are indices into the hypothesis's places."""

    spinning: dict[int, Floats] = field(default_factory=dict)  # like bolts; each with its own axis
    swinging: set[int] = field(default_factory=set)  # these would make a different product
    sliding: set[int] = field(default_factory=set)
    centred: set[int] = field(default_factory=set)  # axles that could slide, put in the middle
    unfastened: set[int] = field(default_factory=set)  # placed by empty holes alone


def freedom_of(space: SearchSpace, places: Sequence[int], tolerance: float) -> Freedom:
    joints, freedom = space.joints(places), Freedom()
    for frame, group in hinged(space, places, tolerance):
        first, *others = members(group)
        piece = space.piece(places[first])
        _, _, axis, point = (space.places[places[first]].back @ frame)[:3].T
        if not others and piece.is_balanced(point, axis):
            freedom.spinning[first] = axis
            if not _is_nearly_round(piece, point, axis, tolerance):
                freedom.swinging.add(first)
        elif any(_can_move(space, places, group, frame, turn(a)) for a in (_SWING, -_SWING)):
            freedom.swinging.update(members(group))
    axles = loose_axles(space, places, tolerance)
    freedom.centred.update(index for index, move in axles if norm(move) < tolerance / 2)
    for frame, groups in _rails(len(places), joints):
        for group in groups[1:]:
            if _can_slide(space, places, group, frame, tolerance):
                freedom.sliding.update(members(group))
    freedom.sliding.difference_update(freedom.centred)
    for group in islands(len(places), (joint for joint in joints if joint.link.filled))[1:]:
        freedom.unfastened.update(members(group))
    return freedom


def hinged(
    space: SearchSpace, places: Sequence[int], tolerance: float
) -> Iterator[tuple[Floats, int]]:
    """Each group of parts whose angle about the z of a frame shows, but is set by no joint."""
    for frame, groups in _hinges(len(places), space.joints(places), tolerance):
        shaped = [g for g in groups if not _is_round(space, places, g, frame, tolerance)]
        yield from ((frame, group) for group in shaped[1:])


def _is_nearly_round(piece: Piece, point: Floats, axis: Floats, tolerance: float) -> bool:
    """Whether its angle hardly shows, or shows only in the flats for a spanner."""
    if (piece.symmetry.rotations[1:] @ axis @ axis > 0.99).any():
        radius = norm(cross(piece.landmarks - point, axis)).max()
        tolerance = max(tolerance, FLATS * radius)
    return piece.is_round(point, axis, tolerance)


def loose_axles(
    space: SearchSpace, places: Sequence[int], tolerance: float
) -> Iterator[tuple[int, Floats]]:
    """Axles that are alike at both ends and can slide, each with the move that centres it."""
    joints = space.joints(places)
    for index, number in enumerate(places):
        place, piece = space.places[number], space.piece(number)
        own = [joint for joint in joints if index in joint[:2]]
        if not own or not any(port.kind == "shaft" and port.through for port in piece.prisms):
            continue
        frame = own[0].link.frame
        axis = place.back[:3, :3] @ frame[:3, 2]
        in_line = all(k.round and _in_line(inverse(frame) @ k.frame, tolerance) for *_, k in own)
        if not (in_line and (piece.symmetry.rotations @ axis @ axis < -0.99).any()):
            continue
        mouths = [m for i, j, _ in own for m in _mouths(space, places[i + j - index], frame)]
        if mouths and _can_slide(space, places, 1 << index, frame, tolerance):
            heights = moved(place.back, np.array(mouths)) @ axis
            yield index, (heights.min() + heights.max()) / 2 * frame[:3, 2]


def _mouths(space: SearchSpace, number: int, frame: Floats) -> Iterator[Floats]:
    """Of the part's holes that are on the z of the frame."""
    place = space.places[number]
    for port in space.piece(number).prisms:
        if port.kind == "hole" and _in_line(
            inverse(frame) @ place.pose @ port.frame, port.width / 2
        ):
            yield from ((place.pose @ end.frame)[:3, 3] for end in port.ends)


def _hinges(
    count: int, joints: list[Joint], tolerance: float
) -> Iterator[tuple[Floats, list[int]]]:
    """Each axis of round joints, and the groups that only it connects."""
    left = [joint for joint in joints if joint.link.round]
    while left:
        frame = left[0].link.frame
        on_it = {id(j) for j in left if _in_line(inverse(frame) @ j.link.frame, tolerance)}
        left = [joint for joint in left if id(joint) not in on_it]
        yield frame, islands(count, (joint for joint in joints if id(joint) not in on_it))


def _rails(count: int, joints: list[Joint]) -> Iterator[tuple[Floats, list[int]]]:
    """Each direction of joints, and the groups that only joints in that direction connect."""
    left = joints
    while left:
        frame = left[0].link.frame
        across = [j for j in joints if abs(j.link.frame[:3, 2] @ frame[:3, 2]) < 0.999]
        left = [j for j in left if abs(j.link.frame[:3, 2] @ frame[:3, 2]) < 0.999]
        yield frame, islands(count, across)


def _in_line(frame: Floats, tolerance: float) -> bool:
    return bool(abs(frame[2, 2]) > 0.999 and norm(frame[:2, 3]) < tolerance)


def _is_round(
    space: SearchSpace, places: Sequence[int], group: int, frame: Floats, tolerance: float
) -> bool:
    for place in (space.places[places[index]] for index in members(group)):
        _, _, axis, point = (place.back @ frame)[:3].T
        if not space.pieces[place.kind].is_round(point, axis, tolerance / 2):
            return False
    return True


def _can_slide(
    space: SearchSpace, places: Sequence[int], group: int, frame: Floats, far: float
) -> bool:
    return all(_can_move(space, places, group, frame, shift(z=z)) for z in (far, -far))


def _can_move(
    space: SearchSpace, places: Sequence[int], group: int, frame: Floats, motion: Floats
) -> bool:
    """Whether the group is clear of the rest after `motion`, which is given in `frame`."""
    still = [place for index, place in enumerate(places) if not group >> index & 1]
    for index in members(group):
        there = space.shifted(places[index], frame @ motion @ inverse(frame))
        if any(space.scored(there, other).overlaps for other in still):
            return False
    return True
