"""Which runs IDA makes. Budgets count verdicts, not seconds, so that results repeat exactly."""

from collections.abc import Iterable
from dataclasses import replace

from zap.assembly.limits import MAX_HELD
from zap.assembly.plan import Stance
from zap.search.cost import Cost
from zap.search.ida import Ida, Policy, Tier

_HOLDS = (*range(MAX_HELD + 1), None)
_UNAIDED = Policy((Tier(0, False),), dead_ends=1)
_HELD = Policy(tuple(Tier(most, False) for most in range(MAX_HELD + 1)), dead_ends=1)
_TURNED = Policy(tuple(Tier(most, turn) for most in _HOLDS for turn in (False, True)), dead_ends=1)
_ANY = Policy((Tier(0, False), Tier(None, False), Tier(None, True)), dead_ends=1)
_EXHAUSTIVE = Policy((Tier(None, False), Tier(None, True)), dead_ends=None)
_GREEDY = replace(_TURNED, dead_ends=0, look_ahead=False)

_MOST_DRAFTED = 40  # pieces, in a kit with no fasteners
_ROUNDS = 2  # once the simulation has overruled the statics, it is part of every verdict
_EFFORT = 200  # per stage, as `Ida.spent` counts it, and a little more for each piece


def cheapest(ida: Ida, fastened: bool, conditional: bool) -> None:
    """The quickest work that the budgets can find.

    Where parts are `fastened`, what is sensible shows only in the order as a whole, so a draft
    comes first. A kit with no fasteners that is not `conditional` gets no joints: its holds are
    its own. A plan that is conditional anyway may assume them also to leave no hold open.
    """

    def wanting() -> bool:
        best = ida.best
        return (
            not best or best.cost.unstable or bool(conditional and fastened and best.steps[-1].hold)
        )

    for _ in range(_ROUNDS):
        if fastened:
            ida.draft()
        if not (fastened and ida.best and (conditional or not ida.best.cost.unstable)):
            _step_by_step(ida, drafted=fastened)
        if ida.best and wanting() and (fastened or conditional):
            ida.draft(assume=True)
        if ida.confirm() or (fastened and not wanting()):
            return


def _step_by_step(ida: Ida, drafted: bool) -> None:
    depths = _stage(ida, ida.task.stances, _UNAIDED)
    furthest = sorted(ida.task.stances, key=lambda stance: -depths.get(stance, 0))
    _stage(ida, [s for s in furthest if depths.get(s)], replace(_UNAIDED, dead_ends=30))
    # With no fasteners a large work is one island for the statics, which a draft asks too often.
    small = len(ida.task.pieces) <= _MOST_DRAFTED
    if small and not drafted and not (ida.best and ida.best.cost == Cost()):
        ida.draft()
    _until_found(ida, furthest, _ANY)  # a first plan, in case the time limit comes
    _stage(ida, furthest, _TURNED, effort=2)
    if ida.best and any(step.hold for step in ida.best.steps):
        _stage(ida, furthest, _HELD)
    _until_found(ida, (*furthest, *ida.task.fallbacks), _EXHAUSTIVE)


def unaided(ida: Ida) -> None:
    """No hold and no turn, as one arm needs."""
    for _ in range(_ROUNDS):
        stances = (*ida.task.stances, *ida.task.fallbacks)
        _until_found(ida, stances, _UNAIDED)
        _until_found(ida, stances, replace(_UNAIDED, dead_ends=None))
        if ida.confirm():
            return
        ida.best = None


def greedy(ida: Ida) -> None:
    """The paper's ablation: commit to the first step that passes, and never go back."""
    ida.run(ida.task.stances[0], _GREEDY)
    ida.confirm()


def _stage(
    ida: Ida, stances: Iterable[Stance], policy: Policy, effort: int = 1
) -> dict[Stance, int]:
    """Try to improve from each stance in turn. Returns how far each run got."""
    until = ida.spent + effort * (_EFFORT + 10 * len(ida.task.pieces))
    depths = {}
    for stance in stances:
        if ida.best and ida.best.cost == Cost():
            break
        depths[stance] = ida.run(stance, policy, until)
    return depths


def _until_found(ida: Ida, stances: Iterable[Stance], policy: Policy) -> None:
    for stance in stances:
        if ida.best:
            return
        ida.run(stance, policy)
