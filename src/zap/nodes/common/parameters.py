"""Describes and limits the nodes' parameters. Their defaults are in config/zap.yaml."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor

from zap.nodes.bringup.graph import ARGUMENTS, PARAMETERS


def _number(
    description: str, low: float, high: float, read_only: bool = True
) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=description, read_only=read_only)
    if isinstance(low, int):
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    else:
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor


def _text(description: str) -> ParameterDescriptor:
    return ParameterDescriptor(description=description, read_only=True)


DESCRIPTORS = {
    **{name: _text(argument.description) for name, argument in PARAMETERS.items()},
    "hardware": _text(ARGUMENTS["hardware"].description),
    "plans_folder": _text("where a plan is saved if its goal names no folder"),
    "startup_timeout": _number("seconds that the other nodes may take to start", 0.0, 600.0),
    "camera_namespace": _text("as given to realsense2_camera"),
    "max_frame_age": _number("seconds without an image until a camera has failed", 0.1, 60.0),
    "layout_seed": _number("chooses how the parts lie", 0, 2**31),
    "frame_rate": _number("images a second from each camera", 0.5, 30.0),
    "calibration_error": _number("metres from its stated place to each camera", 0.0, 0.1),
    "missing_parts": ParameterDescriptor(description="parts to leave off the table"),
    "stopped_cameras": ParameterDescriptor(description="cameras that send nothing"),
    "robot_state": ParameterDescriptor(description="a stop of the mock robot, or running"),
    "speed_slider": _number("the mock robot's speed slider", 0.0, 1.0, read_only=False),
    "plan_folder": _text("a saved plan to show at the start"),
}


@cache
def defaults() -> dict[str, Any]:
    return dict(
        yaml.safe_load(Path(__file__).with_name("zap.yaml").read_bytes())["/**"]["ros__parameters"]
    )
