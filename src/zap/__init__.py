"""ZAP, a zero-shot robotic assembly planner."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from zap.errors import Cancelled, InputError, ZapError
from zap.options import Options
from zap.wishes import Wish

if TYPE_CHECKING:
    from zap.acceptance import accept
    from zap.api import plan
    from zap.assembly.folder import read_plan
    from zap.assembly.plan import Plan, Step
    from zap.check import check_plan
    from zap.export import export_plan
    from zap.renewal import renew
    from zap.servicing import service

__all__ = [
    "Cancelled",
    "InputError",
    "Options",
    "Plan",
    "Step",
    "Wish",
    "ZapError",
    "accept",
    "check_plan",
    "export_plan",
    "plan",
    "read_plan",
    "renew",
    "service",
]

# Imported on first use, so that `zap --help` and each node load only what they need.
_HOMES = {
    "Plan": "zap.assembly.plan",
    "Step": "zap.assembly.plan",
    "accept": "zap.acceptance",
    "check_plan": "zap.check",
    "export_plan": "zap.export",
    "plan": "zap.api",
    "read_plan": "zap.assembly.folder",
    "renew": "zap.renewal",
    "service": "zap.servicing",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'zap' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
