"""Room for tools, as checks of one step."""

from dataclasses import replace

from zap.assembly.plan import Rejection, Step
from zap.disassembly.restricted import unrestricted
from zap.tools.fastenings import Fastening
from zap.tools.names import name_of
from zap.twin.trial import Trial
from zap.words import listing


def tool(trial: Trial) -> Rejection | None:
    """A part that has no path at all is left to that check."""
    blocking, piece = unrestricted(trial.model.blocking), trial.piece
    if trial.motion or not next(blocking.free(piece, trial.work, blocking.motions(piece)), None):
        return None
    cramped = next(trial.model.toolbox.cramped(piece, trial.work), None)
    return _no_room(trial, cramped, "No tool has room at {}") if cramped else None


def crowded_out(trial: Trial) -> Rejection | None:
    """Why the look-ahead has failed, if it is that a later tool loses its room."""
    toolbox = trial.model.toolbox
    for later in toolbox.crowded_out(trial.work | trial.piece):
        if later.has_room(trial.work):
            return _no_room(trial, later, "After this, no tool would have room at {}")
    return None


def with_tool(trial: Trial, step: Step) -> Step:
    way = [a - b for a, b in zip(step.path[0][:3], step.path[1][:3], strict=True)]
    moving = trial.model.solids.named(trial.piece)
    return replace(step, tool=trial.model.toolbox.tool(trial.piece, trial.work, moving, way))


def _no_room(trial: Trial, fastening: Fastening, lead: str) -> Rejection:
    """Shows the tool that this step's part is in the way of, if there is one."""
    solids, both = trial.model.solids, trial.work | trial.piece
    room = next((r for r in fastening.rooms if not r.blocker(trial.work)), fastening.rooms[0])
    others, used = solids.named(room.blockers(both)), room.tool
    reason = f"{lead.format(used.part)}: the {name_of(used)} would run into {listing(others, 3)}."
    return Rejection("tool", trial.name, others, reason, used.point, tool=used)
