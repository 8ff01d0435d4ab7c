"""The relative poses that two pieces' features suggest, each slid to its seat."""

import math
from collections.abc import Iterator
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, norm
from zap.deadline import Deadline
from zap.loose.coupling import Coupling
from zap.loose.piece import Band, Piece, travel
from zap.loose.ports import (
    FLIP,
    QUARTERS,
    Port,
    clearance,
    fitting_turns,
    inverse,
    shift,
    tongues,
    turn,
)

_PHASES = np.linspace(0, math.tau, 72, endpoint=False)
MAX_MATES = 200  # for one pair of pieces, the best first


class Mate(NamedTuple):
    pose: Floats  # of the second piece in the frame of the first
    pivot: Floats | None = (
        None  # a frame of the second, if a turn about its z would be the same mate
    )
    rail: Floats | None = None  # a direction of the second, if nothing stops it along that


class Mates(NamedTuple):
    found: list[Mate]
    trials: int
    complete: bool  # False if there were too many


class _Trial(NamedTuple):
    """The second piece at the mouth, and the way to its seat."""

    pose: Floats
    mouth: Floats  # the piece slides against z
    reach: float  # beyond this it has passed through; if negative, it only goes to `rests`
    rests: tuple[float, ...] = ()  # where it may sit if nothing stops it
    least: float = 0.0  # it must get this far in
    play: float = 0.0  # along x, within which it is centred
    pivot: Floats | None = None
    thread: Band = None


def find_mates(coupling: Coupling, used: set[Port], most: int, deadline: Deadline) -> Mates:
    """`used` are the features that some part of the kit can plug or be plugged by."""
    second, seen = coupling.second, set[tuple[bytes, bytes]]()
    mates: dict[bytes, tuple[float, Mate]] = {}
    for trial in chain(_axis_trials(coupling, used), _face_trials(coupling)):
        deadline.check()
        key = second.keys(trial.pose[None])[0], (trial.mouth[:3, 2].round(2) + 0.0).tobytes()
        if key in seen:
            continue
        if len(seen) == most:
            break
        seen.add(key)
        for pose, rail in _seats(coupling, trial):
            scored = coupling.judge(pose)
            if scored.links or (scored.grazes and trial.pivot is not None):
                mates.setdefault(
                    second.keys(pose[None])[0], (scored.score, Mate(pose, trial.pivot, rail))
                )
    best = sorted(mates.values(), key=lambda each: -each[0])
    # A pattern of holes also gives a great many poor mates, with one pair of them in line.
    lost = len(best) > MAX_MATES and best[MAX_MATES][0] > best[0][0] / 2
    return Mates([mate for _, mate in best[:MAX_MATES]], len(seen), len(seen) < most and not lost)


def spins_freely(piece: Piece, frame: Floats, used: set[Port]) -> bool:
    """Whether the piece is like a bolt, nut or wheel: no other part depends on its angle."""
    back = inverse(frame)
    others = [back @ port.frame for port in piece.prisms if port in used]
    in_line = all(norm(o[:2, 3]) < piece.touch and abs(o[2, 2]) > 0.999 for o in others)
    return in_line and piece.is_balanced(frame[:3, 3], frame[:3, 2])


def _axis_trials(coupling: Coupling, used: set[Port]) -> Iterator[_Trial]:
    for a, b in coupling.pairs:
        free = (a.round or b.round) and spins_freely(coupling.second, b.frame, used)
        for own, other in product(a.ends, b.ends):
            pattern = _pattern_turns(coupling, own, other) if a.round and b.round else []
            if a.male != b.male:
                turns, back = fitting_turns(own, other, coupling.slack), 0.0
                reach, rests = a.depth + b.depth, _rests(own, other)
                if (coupling.first if a.male else coupling.second).is_insert:
                    reach, rests = (
                        -np.inf,
                        (a.depth if a.male else b.depth,),
                    )  # flush with the mouth
            else:  # one pair of holes makes a joint only with something to put through them
                turns = list(QUARTERS) if a in used and b in used else []
                back, reach, rests = a.width / 2, a.width, ()
            start, home = own.frame @ shift(z=back) @ FLIP, inverse(other.frame)
            if core := a.core or b.core:
                thread = 0.43 * core, 0.53 * max(a.length, b.length)
                yield _Trial(start @ home, own.frame, reach, thread=thread)
                continue
            for angle in pattern:
                yield _Trial(start @ turn(angle) @ home, own.frame, reach, rests)
            for angle in turns[:1] if free else turns:
                pivot = other.frame if free else None
                yield _Trial(start @ turn(angle) @ home, own.frame, reach, rests, pivot=pivot)


def _face_trials(coupling: Coupling) -> Iterator[_Trial]:
    for a, b in coupling.faces:
        for angle in QUARTERS[:: 1 if a.length - a.width < 2 * coupling.slack else 2]:
            yield _Trial(a.frame @ FLIP @ turn(angle) @ inverse(b.frame), a.frame, -np.inf, (0.0,))
    for slot, mouth, tip in _in_slots(coupling.first, coupling.second, coupling.slack):
        yield _slotted(mouth @ FLIP @ inverse(tip), mouth, slot)
    for slot, mouth, tip in _in_slots(coupling.second, coupling.first, coupling.slack):
        yield _slotted(tip @ FLIP @ inverse(mouth), tip, slot)


def _slotted(pose: Floats, mouth: Floats, slot: Port) -> _Trial:
    reach, play = slot.depth + slot.width, 2 * clearance(slot.width)
    return _Trial(pose, mouth, reach, least=0.47 * slot.depth, play=play)


def _rests(a: Port, b: Port) -> tuple[float, ...]:
    """Centred, and flush at either end."""
    return (a.depth + b.depth) / 2, a.depth, b.depth


def _pattern_turns(coupling: Coupling, own: Port, other: Port) -> list[float]:
    """The turns that bring a further pair of features into line."""
    first = inverse(own.frame @ FLIP) @ coupling.frames[:, 0]
    second = inverse(other.frame) @ coupling.frames[:, 1]
    radii = norm(first[:, :2, 3])
    matching = (np.abs(first[:, 2, 2] * second[:, 2, 2]) > 0.999) & (radii > own.length / 2)
    matching &= np.abs(radii - norm(second[:, :2, 3])) < coupling.slack
    a, b = (np.arctan2(each[matching, 1, 3], each[matching, 0, 3]) for each in (first, second))
    angles: list[float] = (a - b).tolist()
    return angles


def _in_slots(own: Piece, other: Piece, slack: float) -> Iterator[tuple[Port, Floats, Floats]]:
    """A slot of `own`, a frame at its mouth, and the frame of `other` that goes there."""
    for slot, port in product(own.slots, other.prisms + other.flats):
        for (tip, run), angle in product(tongues(port, slot, slack), (0.0, math.pi)):
            for offset in (0.0, (slot.length - run) / 2, (run - slot.length) / 2):
                yield slot, slot.frame @ shift(offset), tip @ turn(angle)


def _seats(coupling: Coupling, trial: _Trial) -> Iterator[tuple[Floats, Floats | None]]:
    pieces, inward = (coupling.first, coupling.second), -trial.mouth[:3, 2]
    if trial.least and coupling.judge(shift(*trial.least * inward) @ trial.pose).overlaps:
        return
    distance = travel(*pieces, trial.pose, trial.mouth @ FLIP, trial.thread)
    for depth in (distance,) if distance < trial.reach else trial.rests:
        pose = shift(*depth * inward) @ trial.pose
        if trial.play:
            along = trial.mouth[:, [1, 2, 0, 3]]
            ahead, behind = (travel(*pieces, pose, way) for way in (along, along @ FLIP))
            if ahead + behind < trial.play:
                pose = shift(*(ahead - behind) / 2 * along[:3, 2]) @ pose
        if trial.thread:
            pose = _screwed_home(coupling, pose, trial.mouth)
        yield pose, None if distance < trial.reach or trial.reach < 0 else inward @ pose[:3, :3]


def _screwed_home(coupling: Coupling, pose: Floats, mouth: Floats) -> Floats:
    """The seated part, turned to the middle of the range in which the threads are clear."""
    back = inverse(mouth) @ pose
    clear = [not coupling.judge(mouth @ turn(angle) @ back).overlaps for angle in _PHASES]
    return mouth @ turn(float(np.angle(np.exp(1j * _PHASES) @ clear))) @ back
