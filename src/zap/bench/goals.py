"""Goals in words, each with the rules that it means. All are model-labelled."""

from dataclasses import dataclass

from zap.wishes import Wish


@dataclass(frozen=True)
class Goal:
    kit: str  # an example, or the bracket of `kits.py`
    words: str
    wishes: tuple[Wish, ...]


def _before(part: str, *others: str, touching: bool = False) -> Wish:
    return Wish("before", (part,), others, touching)


def _right_after(part: str, other: str) -> Wish:
    return Wish("right_after", (part,), (other,), touching=True)


def _first(*parts: str) -> Wish:
    return Wish("first", parts)


def _last(*parts: str) -> Wish:
    return Wish("last", parts)


def _apart(*parts: str) -> Wish:
    return Wish("subassembly", parts)


def _along(part: str, x: float, y: float, z: float) -> Wish:
    return Wish("direction", (part,), direction=(x, y, z))


# Some cannot be kept, and some ask for nothing.
_GOALS: dict[str, dict[str, list[Wish]]] = {
    "lamp": {
        "A desk lamp.": [],
        "Put the bulb in last, so that it does not get broken.": [_last("bulb")],
        "The shade goes on before the bulb.": [_before("shade", "bulb")],
        "Fit the shade only after the bulb is in.": [_before("bulb", "shade")],
        "Join the stem and the bulb on their own, then put them on.": [_apart("stem", "bulb")],
        "Lower the shade on from above.": [_along("shade", 0, 0, -1)],
        "The shade has to be on before the stem goes in.": [_before("shade", "stem")],
        "Die Glühbirne kommt zuletzt.": [_last("bulb")],
    },
    "stool": {
        "A sturdy three-legged stool for a workshop.": [],
        "All legs before the foot ring.": [_before("leg_*", "foot_ring")],
        "Finish with the foot ring.": [_last("foot_ring")],
        "Leg 3 goes in before leg 1.": [_before("leg_3", "leg_1")],
        "Do the legs in the order 2, 3, 1.": [_before("leg_2", "leg_3"), _before("leg_3", "leg_1")],
        "Put leg 1 in straight after leg 3.": [Wish("right_after", ("leg_1",), ("leg_3",))],
        "Leg 2 before leg 1, and leg 1 before leg 2.": [
            _before("leg_2", "leg_1"),
            _before("leg_1", "leg_2"),
        ],
    },
    "car": {
        "A red toy car with a yellow roll bar.": [],
        "Rear axle before the front one.": [_before("rear_axle", "front_axle")],
        "Both axles must be in place before the body.": [_before("*_axle", "body")],
        "Put the body on before either axle.": [_before("body", "*_axle")],
        "Fit the roll bar to the body on the bench first, as a unit.": [_apart("body", "roll_bar")],
        "The roll bar comes immediately after the body.": [_right_after("roll_bar", "body")],
        "The body should come up from below.": [_along("body", 0, 0, 1)],
    },
    "bracket": {
        "Put each nut on right after its bolt.": [_right_after("nut_*", "bolt_*")],
        "No nut goes on until all the bolts are in.": [_before("bolt_*", "nut_*")],
        "Every bolt before its own nut.": [_before("bolt_*", "nut_*", touching=True)],
        "Start with the frame.": [_first("frame")],
        "Leave the dowel to the very end.": [_last("dowel")],
        "Dowel before any screws, and nuts last.": [_before("dowel", "bolt_*"), _last("nut_*")],
        "The nuts go on before the bolts.": [_before("nut_*", "bolt_*")],
        "Pin the plate with the dowel right after placing it.": [_right_after("dowel", "plate")],
        "Bolts go in from the top.": [_along("bolt_*", 0, 0, -1)],
        "Second bolt, then first bolt. Do not scratch the plate.": [_before("bolt_2", "bolt_1")],
    },
}
GOALS = tuple(
    Goal(kit, words, tuple(wishes))
    for kit, goals in _GOALS.items()
    for words, wishes in goals.items()
)
