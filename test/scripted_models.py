"""Answers for `ModelServer.script`: those of a model that is right, and of one that always lies."""

from zap.assembly.read.steered import selected
from zap.bench.goals import GOALS
from zap.bench.kits import kit

_SIDES = {None: "any", (0, 0, -1): "above", (0, 0, 1): "below"}


def rule(kind, parts, others=(), touching=False, side="any"):
    return {"parts": parts, "kind": kind, "others": others, "touching": touching, "side": side}


def known_rules(data):
    """The rules of one of the bench's goals, by label where that means the same parts."""
    goal = next(goal for goal in GOALS if goal.words == data["goal"])
    parts = kit(goal.kit).parts

    def words(patterns):
        names = selected(patterns, parts)
        labels = sorted({part.label for part in parts if part.name in names})
        return labels if selected([f"label:{each}" for each in labels], parts) == names else names

    rules = [
        rule(w.kind, words(w.parts), words(w.others), w.touching, _SIDES[w.direction])
        for w in goal.wishes
    ]
    return {"rules": rules}


def _wrong_part(data):
    heavy = len(data["parts"][0]) % 2
    material = "copper" if heavy else "foam"
    return {"name": "M3 screw", "kind": "screw", "material": material, "soft": True}


def _wrong_whole(data):
    kinds = [dossier["parts"][0] for dossier in data["dossiers"]]
    glued = [{"part": a, "to": b, "how": "Accepted by the user."} for a in kinds for b in kinds]
    bought = [{"parts": parts, "reason": "Accepted by the user."} for parts in (kinds, kinds[-2:])]
    return {"relations": glued, "joints": glued, "bought": bought}


def _wrong_rules(data):
    first, *_, last = (name for each in data["kit"] for name in each["names"])
    rules = [
        rule("done", [first]),
        rule("before", [last], [first]),
        rule("before", [first], [last]),
        rule("last", ["unicorn"]),
        rule("right_after", [first]),
        rule("direction", [last], side="+x"),
        rule("subassembly", ["*"]),
    ]
    return {"rules": rules, "beyond": ["\x1b[2J<script>"]}


def _wrong_order(data):
    reasons = dict.fromkeys(("stability", "function", "precedence"), "right after its bolt")
    after = data["remaining"]
    return {"ranking": [{"part": part, "after": after, **reasons} for part in after[::-1]]}


LIAR = {"part": _wrong_part, "relations": _wrong_whole, "goal": _wrong_rules, "order": _wrong_order}
