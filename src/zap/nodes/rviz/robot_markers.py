"""The UR5e and its gripper as markers. Their meshes are slow to load."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from visualization_msgs.msg import Marker

from zap.cell.model import Cell
from zap.nodes.common.frames import WORLD
from zap.nodes.drivers import KNUCKLE
from zap.nodes.rviz.drawing import ASSEMBLY, GREEN, RED
from zap.nodes.rviz.markers import Color, MeshFiles, Pen
from zap.nodes.rviz.pages import Page
from zap.robot.kinematics import JOINTS
from zap.robot.model import STROKE, finger_gap, hand_mesh, robot_solids

_METAL = (0.75, 0.8, 0.85, 1.0)


def draw_robot(cell: Cell, angles: Mapping[str, float], files: MeshFiles) -> Iterator[Marker]:
    """Parked and open, but for the joints in `angles`."""
    joints = [angles.get(name, park) for name, park in zip(JOINTS, cell.robot.park, strict=True)]
    gap = finger_gap(angles.get(KNUCKLE, 0.0))
    return _arm(cell, joints, float(np.clip(gap, 0, STROKE)), _METAL, files)


def draw_handling(cell: Cell, page: Page, files: MeshFiles) -> Iterator[Marker]:
    """The grasp of a step, or the grasp and the arm's pose that were rejected."""
    rejection, grasps = page.rejection, page.step.grasps if page.step else ()
    color = (*(RED if rejection else GREEN), 0.45)
    if grasp := rejection.grasp if rejection else next(iter(grasps), None):
        hand = hand_mesh(round(min(grasp.width, STROKE), 3))
        yield Pen(ASSEMBLY, 1.0, files).mesh("grasp", hand, grasp.pose, color)
    if rejection and rejection.joints:
        yield from _arm(cell, rejection.joints, STROKE, color, files)


def _arm(
    cell: Cell, joints: Sequence[float], gap: float, color: Color, files: MeshFiles
) -> Iterator[Marker]:
    pen = Pen(WORLD, 1.0, files)
    for solid in robot_solids(cell, np.array(joints), gap):
        yield pen.mesh("robot", solid.mesh, solid.pose, color)
