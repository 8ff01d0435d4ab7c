"""The doctor's checks of the cameras' streams and frames."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from zap.assembly.pose import Pose
from zap.cell.camera import Camera
from zap.cell.model import Cell
from zap.commission.fits import apart
from zap.commission.health import Finding, frame_findings
from zap.deadline import Deadline
from zap.nodes.common.base import ZapNode
from zap.nodes.common.faults import GoalError
from zap.nodes.common.frames import WORLD
from zap.nodes.drivers.feed import Feed
from zap.nodes.drivers.realsense import COLOR, DEPTH, OPTICAL, STREAMS, Stream, optical_frame

_LEAST_RATE = 4.0  # of the 6 images a second that a real camera is asked for
_ALL_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_USB = "give it a short USB 3 cable, and a port on another controller than the other cameras'"
_SILENT = {
    COLOR: "check its serial with `rs-enumerate-devices -s`; plug it in again, and relaunch",
    DEPTH: f"start its driver with align_depth.enable:=true, or {_USB}",
}


class CameraWatch(Feed):
    def __init__(self, node: ZapNode, cell: Cell) -> None:
        self._cell = cell
        self._arrivals: dict[tuple[str, Stream], list[float]] = defaultdict(list)
        self._links: dict[str, set[tuple[str, Pose]]] = defaultdict(set)  # parents, by child
        super().__init__(node, cell)
        node.create_subscription(TFMessage, "/tf_static", self._on_frames, _ALL_STATIC)

    def hears_any(self) -> bool:
        return bool(self._arrivals)

    def findings(self, real: bool) -> Iterator[Finding]:
        for camera in self._cell.cameras:
            rates = {stream: _rate(list(self._arrivals[camera.name, stream])) for stream in STREAMS}
            name = f"camera '{camera.name}'"
            if silent := next((stream for stream in STREAMS if not rates[stream]), None):
                yield Finding("cameras", f"{name} sends no {silent.name} images", _SILENT[silent])
                continue
            text = f"{name} sends colour at {rates[COLOR]:.1f} Hz, depth at {rates[DEPTH]:.1f} Hz"
            slow = real and min(rates.values()) < _LEAST_RATE
            yield Finding("cameras", text, f"that is too slow: {_USB}" if slow else "")
            yield self._frames_of(camera)
            try:
                (frame,) = self.frames(replace(self._cell, cameras=(camera,)), Deadline())
            except GoalError as fault:
                fix = "start its driver through the launch, on a computer with this one's clock"
                yield Finding("cameras", str(fault), fix)
            else:
                yield from frame_findings(self._cell, camera, frame)

    def _keep(self, key: tuple[str, Stream], data: bytes) -> None:
        self._arrivals[key].append(time.monotonic())
        super()._keep(key, data)

    def _on_frames(self, message: TFMessage) -> None:
        for each in message.transforms:
            at, turn = each.transform.translation, each.transform.rotation
            pose = Pose(at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w)
            self._links[each.child_frame_id] |= {(each.header.frame_id, pose)}

    def _frames_of(self, camera: Camera) -> Finding:
        link, optical = f"{camera.name}_link", optical_frame(camera.name)
        if len(self._links[link]) > 1:
            fix = "stop the other publisher, such as rs_multi_camera_launch.py's"
            return Finding("frames", f"{link} has more than one pose on TF", fix)
        inner, outer = self._pose(optical, link), self._pose(link, WORLD)
        if not inner:
            fix = f"start its driver with camera_name:={camera.name} and publish_tf:=true"
            return Finding("frames", f"TF does not lead from {link} to {optical}", fix)
        if not outer or max(apart(outer @ OPTICAL, camera.pose)) > 1e-5:
            text = f"TF does not have {link} where the cell file does"
            return Finding("frames", text, "start the launch again, with this cell file")
        return Finding("frames", f"{WORLD} leads to {optical}")

    def _pose(self, child: str, ancestor: str) -> Pose | None:
        pose = Pose()
        for _ in range(len(self._links)):  # a loop must end too
            if not self._links[child]:
                break
            child, step = min(self._links[child])
            pose = step @ pose
            if child == ancestor:
                return pose
        return None


def _rate(times: list[float]) -> float:
    """Up to now, so that a stream that has stopped is slow."""
    return (len(times) - 0.5) / (time.monotonic() - times[0]) if len(times) > 1 else 0.0
