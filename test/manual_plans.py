"""Five varied plans for the manual and the exports, written by hand in millimetres."""

from dataclasses import replace
from functools import cache

from hand_plans import DOWN, box, hand_plan, lidded_box, moves, rod, scrambled, screw, unscrewing

from zap.assembly.plan import Operation, Tool

MARKUP = '</script><img src=x onerror="window.ran=1"><!-- $title 脚 &amp;'
UP = moves((0, 0, -120))


def described(plan, **fields):
    """Parts get the fields that are given for the first word of their name."""
    parts = (replace(p, **fields.get(p.name.split()[0], {})) for p in plan.assembly.parts)
    return replace(plan, assembly=replace(plan.assembly, parts=tuple(parts)))


@cache
def bolted():
    """A long beam with a bracket and four bolts. It is turned over for their nuts."""
    places = [(x, y) for x in (20, 40) for y in (-10, 10)]
    solids = {"beam": box((0, -20, 0), (600, 20, 10)), "bracket": box((10, -18, 10), (50, 18, 14))}
    for n, at in enumerate(places):
        solids |= {name: solids[name] - rod(2.2, -1, 15, 12, at) for name in ("beam", "bracket")}
        solids[f"bolt {n}"] = rod(2, -6, 14, 12, at) + rod(3.5, 14, 18, 12, at)
    for n, at in enumerate(places):
        solids[f"nut {n}"] = rod(4, -3, 0, 6, at) - rod(2, -4, 1, 12, at)
    steps = [("bracket", DOWN), *((f"bolt {n}", DOWN) for n in range(4))]
    for n, (x, y) in enumerate(places):
        tool = Tool("socket", 0.007, (x / 1000, y / 1000, 0.0), (0.0, 0.0, -1.0))
        steps.append((f"nut {n}", UP, {"up": (0, 0, -1), "table": -0.018, "tool": tool}))
    rows = {"bracket": (0,), "4 × M4 bolt": (1, 2, 3, 4), "4 × M4 nut": (5, 6, 7, 8)}
    plan = hand_plan(solids, steps, "stable")
    return described(
        replace(plan, operations=tuple(Operation(*row) for row in rows.items())),
        beam={"color": (0.85, 0.2, 0.2)},
        bracket={"color": (0.95, 0.55, 0.1), "number": "007", "note": "Paint side up."},
        bolt={"kind": "screw", "label": "M4 bolt", "color": (0.2, 0.5, 0.9)},
        nut={"kind": "nut", "label": "M4 nut", "torque": 2.5},
    )


@cache
def stacked():
    """Two pairs. The second is built apart, and the first is turned to take it."""
    solids = {name: box((0, 0, 10 * n), (50 - n, 50, 10 * n + 10)) for n, name in enumerate("abcd")}
    turned = {"onto": "b", "up": (1, 0, 0), "hold": ("c",)}
    return hand_plan(solids, [("b", DOWN), ("d", DOWN, {"onto": "c"}), ("c", DOWN, turned)])


@cache
def hooked():
    """A bead goes down a well and along a tunnel, where no side of the block shows it."""
    block = box((0, 0, 0), (80, 40, 60)) - box((10, 15, 10), (20, 25, 61))
    block -= box((10, 15, 10), (60, 25, 20))
    solids = {"block": block, "bead": box((50, 15, 10), (60, 25, 20))}
    solids["plug"] = box((10, 15, 10), (20, 25, 30))
    return hand_plan(solids, [("bead", moves((-40, 0, 0), (-40, 0, 70))), ("plug", DOWN)])


PLANS = {
    "bolted": bolted,
    "stacked": stacked,
    "hooked": hooked,
    "boxed": lambda: scrambled(lidded_box()),
    "screwed": lambda: scrambled(screw(unscrewing(1))),
}
