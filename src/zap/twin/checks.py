"""The checks that a step must pass. Each gives a rejection, or nothing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from zap.assembly.plan import Rejection, Step
from zap.disassembly.lookahead import Outlook
from zap.stability.holds import Load
from zap.twin.rules import followed, rule
from zap.twin.stances import ups
from zap.twin.tools import crowded_out, tool, with_tool
from zap.twin.trial import Trial

Check = Callable[[Trial], Rejection | None]
PathCheck = Callable[[Trial, Step], Step | Rejection]  # it may add to the step


def connection(trial: Trial) -> Rejection | None:
    if trial.model.graph.touches(trial.piece, trial.work):
        return None
    return trial.model.explain.no_contact(trial.piece)


def path(trial: Trial) -> Rejection | None:
    if trial.motion:
        return None
    return trial.model.explain.no_path(trial.piece, trial.work, trial.stance)


def clamp(trial: Trial) -> Rejection | None:
    onto = trial.model.solids.index[trial.stance.onto]
    if trial.build.can_clamp(onto, trial.work | trial.piece):
        return None
    return trial.model.explain.buries(trial.piece, onto)


def stability(trial: Trial) -> Rejection | None:
    if trial.held is not None:
        return None
    model = trial.model
    if loose := next(filter(None, map(model.stability.unsupported, trial.loads)), 0):
        return model.explain.falls(trial.piece, loose)
    return model.explain.falls(trial.piece, model.stability.fallen(trial.loads, 0), simulated=True)


def look_ahead(trial: Trial) -> Rejection | None:
    query, build, up = trial.query, trial.build, trial.stance.up
    if not query.look_ahead:
        return None
    outlook = Outlook(up, trial.stance.table, linked=not query.exhaustive)
    if query.later_turns:
        lowest = build.up and trial.model.solids.span(build.group.parts, np.array(build.up))[0]
        outlook = outlook._replace(up=ups(build)[0], table=lowest)
    stuck = build.look_ahead.shut_out((*trial.placed, trial.piece), outlook)
    if not stuck:
        return None
    return crowded_out(trial) or trial.model.explain.shuts_out(trial.piece, trial.work, stuck, up)


def lasting_stance(trial: Trial) -> Rejection | None:
    """With no turn to come, the finished group must stand this way, and its base stay in reach."""
    query, stance, model, parts = trial.query, trial.stance, trial.model, trial.build.group.parts
    if not query.look_ahead or query.later_turns:
        return None
    onto = model.solids.index[stance.onto]
    if not trial.build.can_clamp(onto, parts):
        return model.explain.buries(trial.piece, onto)
    load = Load(parts, 1 << onto, stance.up, stance.table, trial.joints)
    if (
        query.most_held is None
        or model.stability.holds([load], query.most_held, query.simulated) is not None
    ):
        return None
    loose = model.stability.unsupported(load) or model.stability.fallen([load], 0)
    return model.explain.unsteady(stance.onto, loose)


def robot_stance(trial: Trial) -> Rejection | None:
    return trial.model.handling.load(trial.stance) if trial.model.handling else None


def robot_motion(trial: Trial, step: Step) -> Step | Rejection:
    handling = trial.model.handling
    return handling.insert(step, trial.model.solids.named(trial.work)) if handling else step


def followers(trial: Trial) -> Rejection | None:
    return followed(trial, (connection, rule, look_ahead))


BASE_CHECKS: tuple[Check, ...] = (rule, lasting_stance, robot_stance, look_ahead, followers)
STEP_CHECKS: tuple[Check, ...] = (
    connection,
    rule,
    tool,
    path,
    clamp,
    stability,
    look_ahead,
    followers,
)
# Another free path may pass where one fails.
PATH_CHECKS: tuple[PathCheck, ...] = (with_tool, robot_motion)


def judge_base(trial: Trial) -> Rejection | None:
    return next(filter(None, (check(trial) for check in BASE_CHECKS)), None)


def judge_step(trial: Trial) -> Step | Rejection:
    for check in STEP_CHECKS:
        if rejection := check(trial):
            tried = rejection.path or rejection.check == "connection"
            return rejection if tried else replace(rejection, path=trial.path)
    rejections = []
    for motion in trial.motions():
        outcome: Step | Rejection = trial.step(motion)
        for path_check in PATH_CHECKS:
            outcome = path_check(trial, outcome) if isinstance(outcome, Step) else outcome
        if isinstance(outcome, Step):
            return outcome
        rejections.append(outcome)
    return rejections[0]
