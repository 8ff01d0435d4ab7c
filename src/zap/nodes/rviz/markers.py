"""Single RViz markers, and the mesh files that they name."""

import hashlib
import tempfile
import textwrap
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from zap.arrays import Floats
from zap.assembly.folder import to_stl
from zap.assembly.model import Mesh
from zap.assembly.pose import IDENTITY, Pose
from zap.nodes.convert import pose_to_msg, xyz

Color = tuple[float, ...]  # red, green, blue and opacity
WHITE = (1.0, 1.0, 1.0, 1.0)


class MeshFiles:
    """RViz loads a file once and draws it anywhere, so a whole scene is a small message."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="zap-meshes-")
        self._files: dict[Mesh, tuple[Path, Floats]] = {}

    def find(self, mesh: Mesh) -> tuple[str, Floats]:
        """The file's address, and the point of the mesh that is its origin."""
        if mesh not in self._files:
            middle = (mesh.vertices.min(axis=0) + mesh.vertices.max(axis=0)) / 2
            content = to_stl(mesh, middle)
            # RViz remembers a mesh by its address, so the name must follow the content.
            path = Path(self._folder.name, f"{hashlib.sha256(content).hexdigest()[:16]}.stl")
            if not path.exists():
                path.write_bytes(content)
            self._files[mesh] = path, middle
        return self._files[mesh][0].as_uri(), self._files[mesh][1]

    def clear(self) -> None:
        for path, _ in self._files.values():
            path.unlink(missing_ok=True)
        self._files.clear()

    def close(self) -> None:
        self._folder.cleanup()


class Pen:
    """Makes markers in one frame. `size` is that of the subject, and sets widths and heights."""

    def __init__(self, frame: str, size: float, files: MeshFiles | None = None) -> None:
        self._frame, self._size, self._files = frame, size, files

    def mesh(self, group: str, mesh: Mesh, pose: Pose, color: Color) -> Marker:
        assert self._files
        address, origin = self._files.find(mesh)
        x, y, z = pose.apply(origin)
        pose = pose._replace(x=x, y=y, z=z)
        return self._marker(Marker.MESH_RESOURCE, group, pose, 1.0, color, mesh_resource=address)

    def box(self, group: str, middle: Pose, sides: Any, color: Color) -> Marker:
        return self._marker(Marker.CUBE, group, middle, sides, color)

    def dot(self, group: str, at: Any, color: Color, width: float = 0.0) -> Marker:
        return self._marker(Marker.SPHERE, group, Pose(*at), max(width, 0.04 * self._size), color)

    def line(self, group: str, points: Iterable[Floats], color: Color) -> Marker:
        corners = [xyz(Point, point) for point in points]
        width = 0.008 * self._size
        return self._marker(Marker.LINE_STRIP, group, IDENTITY, width, color, points=corners)

    def text(self, group: str, at: Any, text: str, height: float, color: Color = WHITE) -> Marker:
        scale = np.array([0.4, 0.4, 1.0]) * height * self._size  # x is the width of a space
        lines = textwrap.fill(text, 60)
        return self._marker(Marker.TEXT_VIEW_FACING, group, Pose(*at), scale, color, text=lines)

    def _marker(
        self, kind: int, group: str, pose: Pose, scale: Any, color: Color, **content: Any
    ) -> Marker:
        marker = Marker(type=kind, ns=group, pose=pose_to_msg(pose), frame_locked=True, **content)
        marker.header.frame_id, marker.scale = self._frame, xyz(Vector3, np.ones(3) * scale)
        marker.color = ColorRGBA(**dict(zip("rgba", map(float, color), strict=True)))
        return marker


def replacing(markers: Iterable[Marker]) -> MarkerArray:
    """A message that holds the whole state, which is all that a late joiner gets."""
    numbers, array = count(1), MarkerArray(markers=[Marker(action=Marker.DELETEALL), *markers])
    for marker in array.markers[1:]:
        marker.id = next(numbers)
    return array
