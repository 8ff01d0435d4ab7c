"""The UR5e and its gripper as markers. Their meshes are slow to load."""

from collections.abc import Iterator, Sequence

import numpy as np
from sensor_msgs.msg import JointState
from visualization_msgs.msg import Marker

from zap.cell.model import Cell
from zap.nodes.drawing import ASSEMBLY, GREEN, RED
from zap.nodes.frames import WORLD
from zap.nodes.markers import Color, MeshFiles, Pen
from zap.nodes.pages import Page
from zap.robot.kinematics import JOINTS
from zap.robot.model import STROKE, finger_gap, hand_mesh, robot_solids

_METAL = (0.75, 0.8, 0.85, 1.0)


def draw_robot(cell: Cell, state: JointState, files: MeshFiles) -> Iterator[Marker]:
    """Parked, unless `state` has the arm's joints and then the gripper's."""
    angles = dict(zip(state.name, state.position, strict=False))
    joints = [angles.pop(name, park) for name, park in zip(JOINTS, cell.robot.park, strict=True)]
    gap = next(map(finger_gap, angles.values()), STROKE)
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
