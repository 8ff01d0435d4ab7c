"""Buttons to click in RViz, served in the protocol of interactive markers."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from visualization_msgs.msg import (
    InteractiveMarker,
    InteractiveMarkerControl,
    InteractiveMarkerFeedback,
    InteractiveMarkerUpdate,
)
from visualization_msgs.srv import GetInteractiveMarkers

from zap.assembly.pose import IDENTITY, Pose
from zap.nodes.convert import pose_to_msg
from zap.nodes.rviz.markers import Pen
from zap_interfaces.srv import Browse

BUTTONS = "buttons"  # their frame, which moves out of a large assembly's way
_PITCH = 0.1
_MOVES = {
    "< step": Browse.Request.PREVIOUS_STEP,
    "step >": Browse.Request.NEXT_STEP,
    "< tried": Browse.Request.PREVIOUS_CANDIDATE,
    "tried >": Browse.Request.NEXT_CANDIDATE,
}


def serve_buttons(node: Node, on_move: Callable[[int], Any]) -> None:
    def answer(_: Any, response: Any) -> Any:
        response.markers = [_button(index, label) for index, label in enumerate(_MOVES)]
        return response

    def hear(feedback: InteractiveMarkerFeedback) -> None:
        if feedback.event_type == feedback.BUTTON_CLICK and feedback.marker_name in _MOVES:
            on_move(_MOVES[feedback.marker_name])

    node.create_service(GetInteractiveMarkers, "~/buttons/get_interactive_markers", answer)
    node.create_subscription(InteractiveMarkerFeedback, "~/buttons/feedback", hear, 10)
    node.create_publisher(InteractiveMarkerUpdate, "~/buttons/update", 10)  # they never change


def _button(index: int, label: str) -> InteractiveMarker:
    pen = Pen("", _PITCH)  # with no frame, a marker is placed relative to its button
    looks = [
        pen.box("button", IDENTITY, (0.05, 0.9 * _PITCH, 0.015), (0.2, 0.35, 0.7, 1.0)),
        pen.text("label", (0.0, 0.0, 0.03), label, 0.22),
    ]
    control = InteractiveMarkerControl(
        name="click",
        interaction_mode=InteractiveMarkerControl.BUTTON,
        always_visible=True,
        markers=looks,
    )
    place = Pose(y=(index - (len(_MOVES) - 1) / 2) * _PITCH)
    button = InteractiveMarker(
        name=label, pose=pose_to_msg(place), scale=_PITCH, controls=[control]
    )
    button.header.frame_id = BUTTONS
    return button
