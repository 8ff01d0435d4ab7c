"""Tools, as the report names and draws them."""

from zap.assembly.plan import Tool
from zap.report.scene import Prop
from zap.words import millimetres


def tool_name(tool: Tool) -> str:
    return f"{millimetres(tool.size)} {tool.kind}"


def tool_props(tool: Tool | None) -> tuple[Prop, ...]:
    return ()
