"""The second opinion on a plan. It shares no geometry code with the planner: see docs/check.md."""

from zap.check.plan import check_plan
from zap.check.result import Fault, Result

__all__ = ["Fault", "Result", "check_plan"]
