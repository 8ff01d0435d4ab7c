"""What the joints of a whole leave open: parts that can turn or slide where they are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from zap.arrays import Floats, norm
from zap.loose.board import Board, Joint, islands
from zap.loose.mates import Mate
from zap.loose.ports import inverse, shift, turn
from zap.twin.sets import members

_SWING = 0.21  # radians


@dataclass(frozen=True)
class Freedom:
    """Parts are indices into the whole's places."""

    spinning: dict[int, Floats] = field(default_factory=dict)  # like bolts; each with its own axis
    swinging: set[int] = field(default_factory=set)  # these would make a different product
    sliding: set[int] = field(default_factory=set)
    unfastened: set[int] = field(default_factory=set)  # placed by empty holes alone


def freedom_of(board: Board, places: Sequence[int], tolerance: float) -> Freedom:
    joints, freedom = board.joints(places), Freedom()
    for frame, groups in _hinges(len(places), joints, tolerance):
        shaped = [g for g in groups if not _is_round(board, places, g, frame, tolerance)]
        for group in shaped[1:]:
            first, *others = members(group)
            place = board.places[places[first]]
            _, _, axis, point = (place.back @ frame)[:3].T
            if not others and board.pieces[place.kind].is_balanced(point, axis):
                freedom.spinning[first] = axis
            elif any(_can_move(board, places, group, frame, turn(a)) for a in (_SWING, -_SWING)):
                freedom.swinging.update(members(group))
    for frame, groups in _rails(len(places), joints):
        for group in groups[1:]:
            if all(_can_move(board, places, group, frame, shift(z=z * tolerance)) for z in (1, -1)):
                freedom.sliding.update(members(group))
    for group in islands(len(places), (joint for joint in joints if joint.link.filled))[1:]:
        freedom.unfastened.update(members(group))
    return freedom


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
    board: Board, places: Sequence[int], group: int, frame: Floats, tolerance: float
) -> bool:
    for place in (board.places[places[index]] for index in members(group)):
        _, _, axis, point = (place.back @ frame)[:3].T
        if not board.pieces[place.kind].is_round(point, axis, tolerance / 2):
            return False
    return True


def _can_move(
    board: Board, places: Sequence[int], group: int, frame: Floats, motion: Floats
) -> bool:
    """Whether the group is clear of the rest after `motion`, which is given in `frame`."""
    still = [place for index, place in enumerate(places) if not group >> index & 1]
    for place in (board.places[places[index]] for index in members(group)):
        pose: Floats = frame @ motion @ inverse(frame) @ place.pose
        (there,) = board.number(place.kind, [Mate(pose)])
        if any(board.fit(there, other).overlaps for other in still):
            return False
    return True
