"""The user's rules, as checks of one step."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from zap.assembly.plan import Rejection
from zap.disassembly.restricted import unrestricted
from zap.steering.clauses import Clause
from zap.twin.trial import Trial
from zap.words import listing


def rule(trial: Trial) -> Rejection | None:
    model, piece, whole = trial.model, trial.piece, trial.build.group.parts
    steering, blocking = model.steering, unrestricted(model.blocking)
    if not steering.clauses:
        return None
    if found := steering.overtaken(piece, whole & ~trial.work & ~piece):
        clause, early = found
        return _broken(trial, clause, early, f"would go in before {_named(trial, early)}")
    if due := steering.interrupted(piece, trial.work, whole):
        return _broken(
            trial, due, due.part, f"would come in the place of {_named(trial, due.part)}"
        )
    if directed := steering.directed(piece):
        wanted = (motion for motion in blocking.motions(piece) if steering.allows(piece, motion))
        if not trial.placed or all(blocking.blocker(piece, trial.work, m) for m in wanted):
            return _broken(trial, directed, 0, "could not go in that way")
    return None


def followed(
    trial: Trial, checks: Sequence[Callable[[Trial], Rejection | None]]
) -> Rejection | None:
    """The parts that must come right after this one have to pass `checks` in their turn."""
    steering, whole = trial.model.steering, trial.build.group.parts
    if trial.query.exhaustive or not trial.query.look_ahead:
        return None
    latest = trial
    while due := steering.due(latest.work | latest.piece, whole):
        placed, waiting = (
            (*latest.placed, latest.piece),
            due[0].between & ~latest.work & ~latest.piece,
        )
        pieces = (piece for piece in trial.build.group.pieces if piece & waiting)
        tried = (replace(trial, placed=placed, piece=piece) for piece in pieces)
        if not (passed := next((t for t in tried if not any(check(t) for check in checks)), None)):
            late = _named(trial, due[0].part)
            return _broken(trial, due[0], due[0].part, f"could not be followed by {late} yet")
        latest = passed
    return None


def _named(trial: Trial, parts: int) -> str:
    return listing(trial.model.solids.named(parts), 4)


def _broken(trial: Trial, clause: Clause, others: int, what: str) -> Rejection:
    model, reason = trial.model, f'{trial.name} {what}, against the rule "{clause.wish}".'
    point = model.explain.centre(trial.piece)
    return Rejection("rule", trial.name, model.solids.named(others), reason, point)
