"""realsense2_camera's topics, encodings and frames."""

from typing import Any, NamedTuple

import numpy as np
from sensor_msgs.msg import CameraInfo, Image

from zap.assembly.pose import Pose
from zap.cell.camera import Intrinsics
from zap.nodes.common.faults import Code, GoalError


class Stream(NamedTuple):
    name: str
    encoding: str
    dtype: str
    channels: tuple[int, ...]


COLOR = Stream("color", "rgb8", "u1", (3,))
DEPTH = Stream("aligned_depth_to_color", "16UC1", "<u2", ())  # millimetres
STREAMS = (COLOR, DEPTH)

OPTICAL = Pose(0.0, 0.015, 0.0, -0.5, 0.5, -0.5, 0.5)  # a D435's colour camera in NAME_link


def topic(namespace: str, camera: str, stream: Stream, leaf: str) -> str:
    return "/" + "/".join(filter(None, (namespace.strip("/"), camera, stream.name, leaf)))


def optical_frame(camera: str) -> str:
    return f"{camera}_color_optical_frame"


def image_to_msg(pixels: Any, stream: Stream) -> Image:
    height, width = pixels.shape[:2]
    image = Image(height=height, width=width, encoding=stream.encoding)
    image.data.frombytes(pixels.astype(stream.dtype).tobytes())
    image.step = len(image.data) // height
    return image


def image_from_msg(image: Image, stream: Stream, lens: Intrinsics, camera: str) -> Any:
    found = f"{image.width} × {image.height} {image.encoding}"
    wanted = f"{lens.width} × {lens.height} {stream.encoding}"
    if found != wanted:
        message = f"camera '{camera}' sends {stream.name} images of {found}, not {wanted}"
        raise GoalError(Code.CAMERA_FAILED, message)
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step).view(stream.dtype)
    values = image.width * int(np.prod(stream.channels))
    return rows[:, :values].reshape(image.height, image.width, *stream.channels)


def info_to_msg(lens: Intrinsics) -> CameraInfo:
    info = CameraInfo(width=lens.width, height=lens.height, distortion_model="plumb_bob")
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]], float)
    info.d, info.k, info.r = [0.0] * 5, matrix.ravel(), np.eye(3).ravel()
    info.p = np.column_stack([matrix, np.zeros(3)]).ravel()
    return info


def info_from_msg(info: CameraInfo) -> Intrinsics:
    return Intrinsics(info.width, info.height, *info.k[[0, 4, 2, 5]].tolist())
