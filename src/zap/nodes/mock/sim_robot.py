"""The robot's side of `sim_cell`: the physics of one build, behind the Operate service."""

from pathlib import Path

from sensor_msgs.msg import JointState

from zap.assembly.folder import read_plan
from zap.cell.model import Cell
from zap.nodes.convert import trajectory_from_msg
from zap.nodes.drivers import KNUCKLE
from zap.robot.kinematics import JOINTS
from zap.robot.model import finger_angle
from zap.sim.trial import Outcome
from zap.sim.workcell import SimulatedCell
from zap_interfaces.srv import Operate


class SimRobot:
    def __init__(self, request: Operate.Request, cell: Cell, seed: int) -> None:
        self.cell = SimulatedCell(read_plan(Path(request.folder)), cell, seed, request.done)
        self.folder, self._arm = request.folder, self.cell.poll()

    def operate(self, request: Operate.Request) -> Operate.Response:
        if request.command == request.START:
            self.cell.start(trajectory_from_msg(request))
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
