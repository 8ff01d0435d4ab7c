"""How far a build has come, kept on disk so that it can be resumed."""

import hashlib
from pathlib import Path

import msgspec

from zap.assembly.plan import Plan
from zap.errors import InputError
from zap.files import write_whole
from zap.robot.stops import Stopped


class _Record(msgspec.Struct):
    plan: str
    done: int


def save_progress(file: Path, plan: Plan, done: int) -> None:
    try:
        write_whole({file: msgspec.json.encode(_Record(_digest(plan), done))})
    except OSError as error:
        raise InputError(f"{file}: cannot save the progress: {error.strerror}") from error


def load_progress(file: Path, plan: Plan) -> int:
    """The number of steps that are done."""
    try:
        record = msgspec.json.decode(file.read_bytes(), type=_Record)
    except (OSError, msgspec.DecodeError) as error:
        raise Stopped("not_ready", f"{file}: there is no build to resume") from error
    if record.plan != _digest(plan) or not 0 <= record.done <= len(plan.steps):
        raise Stopped("not_ready", f"{file}: this is the progress of another plan")
    return record.done


def _digest(plan: Plan) -> str:
    order = [plan.assembly.name, *((step.onto, step.part) for step in plan.steps)]
    return hashlib.sha256(msgspec.json.encode(order)).hexdigest()
