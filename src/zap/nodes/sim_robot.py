"""The robot's side of `sim_cell`: the physics of one build, behind the Operate service."""

from pathlib import Path

import numpy as np
from sensor_msgs.msg import JointState

from zap.assembly.folder import read_plan
from zap.cell.model import Cell
from zap.robot.devices import Trajectory
from zap.robot.kinematics import JOINTS
from zap.robot.model import finger_angle
from zap.sim.trial import Outcome
from zap.sim.workcell import SimulatedCell
from zap_interfaces.srv import Operate

KNUCKLE = "robotiq_85_left_knuckle_joint"


class SimRobot:
    def __init__(self, request: Operate.Request, cell: Cell, seed: int) -> None:
        self.cell = SimulatedCell(read_plan(Path(request.folder)), cell, seed, request.done)
        self._arm = self.cell.poll()

    def operate(self, request: Operate.Request) -> Operate.Response:
        if request.command == request.START:
            columns = (np.reshape(rows, (-1, 6)) for rows in (request.joints, request.velocities))
            self.cell.start(Trajectory(np.array(request.times), *columns))
        elif request.command == request.STOP:
            self.cell.stop()
        elif request.command == request.GRIP:
            self.cell.move(request.gap, request.force)
        elif request.command == request.POLL:
            self._arm = self.cell.poll()
        (gap, holding), arm = self.cell.state(), self._arm
        response = Operate.Response(moving=bool(arm.moving), gap=float(gap), holding=bool(holding))
        response.joints, response.force = arm.joints, arm.force
        return response

    def joint_state(self) -> JointState:
        angles = [*self._arm.joints.tolist(), finger_angle(self.cell.state().gap)]
        return JointState(name=[*JOINTS, KNUCKLE], position=angles)

    def outcome(self) -> Outcome:
        return Outcome(self.cell.errors(), None, self.cell.data.time)
