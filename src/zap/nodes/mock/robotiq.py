"""Either driver of the 2F-85, served from the simulation."""

from collections.abc import Iterator
from typing import Any

from rclpy.action import ActionServer, GoalResponse
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from zap.nodes import drivers
from zap.nodes.drivers.robotiq import CLOSED, closure_of, gap_at
from zap.robot.model import STROKE
from zap.sim.robot import SimulatedRobot

_STEPS = 227  # of the gripper's position register, from open to closed
_TOPIC_CLOSED = 0.8  # radians: the knuckle of a closed gripper, for robotiq_85_driver
_FORCE = 100.0  # N, where a goal names none


class MockRobotiq:
    def __init__(self, node: Node, robot: SimulatedRobot) -> None:
        self.use(robot)
        self._joints = node.create_publisher(JointState, drivers.JOINT_STATES, 10)
        self._stats: Any = None
        if robot.cell.gripper.driver == "robotiq_85_driver":
            from robotiq_85_msgs.msg import GripperCmd, GripperStat

            self._stats = node.create_publisher(GripperStat, drivers.GRIPPER_STATE, 10)
            node.create_subscription(GripperCmd, drivers.GRIPPER_COMMAND, self._on_command, 10)
        else:
            from control_msgs.action import ParallelGripperCommand

            self._kind = ParallelGripperCommand
            ActionServer(
                node, self._kind, drivers.GRIPPER_ACTION, self._on_goal, goal_callback=_judge
            )

    def use(self, robot: SimulatedRobot) -> None:
        self._robot, self._wanted, self._force, self._moving = robot, 0.0, _FORCE, False
        self._motion: Iterator[bool] = iter(())

    def tick(self, stamp: Any, report: bool) -> None:
        self._moving = next(self._motion, False)
        if not report:
            return
        gap, holding = self._robot.state()
        closure, header = _counted(closure_of(gap)), Header(stamp=stamp)
        angle = closure * (_TOPIC_CLOSED if self._stats else CLOSED)
        self._joints.publish(JointState(header=header, name=[drivers.KNUCKLE], position=[angle]))
        if self._stats:
            stat = self._stats.msg_type(header=header, is_ready=True, is_moving=self._moving)
            stat.obj_detected = bool(holding) and not self._moving
            stat.position = STROKE * (1 - closure)
            stat.requested_position = STROKE * (1 - self._wanted)
            self._stats.publish(stat)

    def _on_command(self, command: Any) -> None:
        if command.stop:
            self._motion = self._robot.finger_motion(self._robot.state().gap, self._force)
        else:
            self._go(1 - command.position / STROKE, min(max(command.force, 5.0), 220.0))

    def _on_goal(self, goal: Any) -> Any:
        """The hardware reports no speed, so the controller takes it for stalled at once."""
        command = goal.request.command
        self._go(command.position[0] / CLOSED, command.effort[0] if command.effort else _FORCE)
        goal.succeed()
        return self._kind.Result(stalled=True)

    def _go(self, closure: float, force: float) -> None:
        self._wanted, self._force = _counted(closure), force
        self._motion = self._robot.finger_motion(gap_at(self._wanted), force)


def _judge(request: Any) -> GoalResponse:
    return GoalResponse.ACCEPT if len(request.command.position) == 1 else GoalResponse.REJECT


def _counted(closure: float) -> float:
    return round(min(max(closure, 0.0), 1.0) * _STEPS) / _STEPS
