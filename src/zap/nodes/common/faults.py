"""The library's errors as the plan action's error codes."""

import traceback
from typing import Any

from zap.errors import Cancelled, InputError, OutOfTime, ZapError
from zap.vlm.provider import ModelError
from zap_interfaces.action import PlanAssembly

Code = PlanAssembly.Result
_CODES: dict[type[ZapError], int] = {
    Cancelled: Code.CANCELLED,
    OutOfTime: Code.OUT_OF_TIME,
    ModelError: Code.MODEL_FAILED,
    InputError: Code.INVALID_INPUT,
}


class GoalError(ZapError):
    """Ends a goal with its own code."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code

    @classmethod
    def of_node(cls, name: str, message: str) -> "GoalError":
        return cls(getattr(Code, f"{name.upper()}_FAILED"), message)


def explain(error: Exception, node: Any, name: str) -> dict[str, Any]:
    """The error fields of a response. An error that ZAP did not raise is the node's own fault."""
    code = next((code for kind, code in _CODES.items() if isinstance(error, kind)), None)
    code = error.code if isinstance(error, GoalError) else code or GoalError.of_node(name, "").code
    return {"error_code": code, "error_msg": in_words(error, node)}


def in_words(error: Exception, node: Any) -> str:
    message = str(error)
    if not isinstance(error, ZapError):
        node.get_logger().error("".join(traceback.format_exception(error)))
        message = f"the node {node.get_name()} has hit a fault: {error!r}"
    return message.encode(errors="replace").decode()  # a file's name may be any bytes


def require_success(response: Any) -> None:
    """Raise what `explain` was given."""
    for kind, code in _CODES.items():
        if response.error_code == code:
            raise kind(response.error_msg)
    if response.error_code:
        raise GoalError(response.error_code, response.error_msg)
