"""ur_robot_driver's topics, services and trajectory action, served from the simulation."""

from functools import partial
from typing import Any, TypeAlias

import numpy as np
from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import PoseStamped, Vector3, WrenchStamped
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, Header
from std_srvs.srv import Trigger
from ur_dashboard_msgs.msg import RobotMode, SafetyMode
from ur_msgs.srv import SetPayload

from zap.assembly.pose import Pose
from zap.nodes import drivers
from zap.nodes.common.base import LATCHED, ZapNode
from zap.nodes.convert import pose_to_msg, xyz
from zap.nodes.drivers.ur import CONTROLLER_BASE
from zap.robot.devices import ArmState, Trajectory
from zap.robot.kinematics import JOINTS, Kinematics
from zap.sim.robot import SimulatedRobot

_Result: TypeAlias = FollowJointTrajectory.Result
_SAFETY = {
    "protective_stop": SafetyMode.PROTECTIVE_STOP,
    "emergency_stop": SafetyMode.ROBOT_EMERGENCY_STOP,
}
_ORDER = np.argsort(JOINTS)  # the driver's is alphabetical


class MockUr:
    """As on the real robot, a trajectory that is not cancelled outlives a stop, and goes on."""

    def __init__(self, node: ZapNode, robot: SimulatedRobot) -> None:
        self._node, self._robot, self._kinematics = node, robot, Kinematics(robot.cell)
        self._goal: Any = None
        self._outcome, self._state = Future(), ""
        self._force, self._bias = np.zeros(3), np.zeros(3)
        self._joints = node.create_publisher(JointState, drivers.JOINT_STATES, 10)
        self._wrench = node.create_publisher(WrenchStamped, drivers.WRENCH, 10)
        self._tcp = node.create_publisher(PoseStamped, drivers.TCP_POSE, 10)
        self._speed = node.create_publisher(Float64, drivers.SPEED_SCALING, 10)
        self._safety = node.create_publisher(SafetyMode, drivers.SAFETY_MODE, LATCHED)
        self._mode = node.create_publisher(RobotMode, drivers.ROBOT_MODE, LATCHED)
        self._program = node.create_publisher(Bool, drivers.PROGRAM_RUNNING, LATCHED)
        node.create_service(Trigger, drivers.ZERO_FORCE, self._zero)
        # The simulated tool has the cell's payload already.
        node.create_service(
            SetPayload, drivers.SET_PAYLOAD, lambda *_: SetPayload.Response(success=True)
        )
        ActionServer(
            node,
            FollowJointTrajectory,
            drivers.TRAJECTORY,
            self._follow,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._judge,
            cancel_callback=self._cancel,
            result_timeout=10,
        )

    def use(self, robot: SimulatedRobot) -> None:
        self._end("abort", _Result.INVALID_GOAL)
        self._robot = robot

    def tick(self, stamp: Any, pace: float, all_topics: bool) -> None:
        """Let one poll's time pass. `pace` is how fast that is, against the clock."""
        state, robot = self._node.parameter("robot_state"), self._robot
        changed, self._state = state != self._state, state
        robot.speed = self._node.parameter("speed_slider") * (state in ("running", "silent"))
        arm = robot.poll()
        if self._goal and self._goal.is_cancel_requested:
            self._end("canceled")
        elif state == "program_stopped":  # the driver deactivates the controller
            self._end("abort", _Result.INVALID_GOAL)
        elif not arm.moving:
            self._end("succeed")
        if changed:
            self._safety.publish(SafetyMode(mode=_SAFETY.get(state, SafetyMode.NORMAL)))
            mode = RobotMode.POWER_OFF if state == "emergency_stop" else RobotMode.RUNNING
            self._mode.publish(RobotMode(mode=mode))
            self._program.publish(Bool(data=state != "program_stopped"))
        if changed or all_topics:
            self._speed.publish(Float64(data=100.0 * robot.speed * pace))
        if state != "silent":
            self._report(arm, partial(Header, stamp=stamp), all_topics)

    def _report(self, arm: ArmState, header: Any, all_topics: bool) -> None:
        names, angles = [JOINTS[index] for index in _ORDER], arm.joints[_ORDER].tolist()
        self._joints.publish(JointState(header=header(), name=names, position=angles))
        self._force, wrench = arm.force, WrenchStamped(header=header(frame_id="tool0_controller"))
        wrench.wrench.force = xyz(Vector3, arm.force - self._bias)
        self._wrench.publish(wrench)
        if all_topics:
            robot = self._robot.cell.robot
            flange = Pose.from_matrix(self._kinematics.frames(arm.joints)[6])
            pose = (robot.base @ CONTROLLER_BASE).inverse() @ flange @ robot.tcp
            self._tcp.publish(PoseStamped(header=header(frame_id="base"), pose=pose_to_msg(pose)))

    def _zero(self, *_: Any) -> Trigger.Response:
        self._bias = self._force
        return Trigger.Response(success=True)

    def _judge(self, request: FollowJointTrajectory.Goal) -> GoalResponse:
        """By the real controller's rules."""
        path = request.trajectory
        valid = (
            self._state != "program_stopped"
            and sorted(path.joint_names) == sorted(JOINTS)
            and path.points
            and all(len(point.positions) == len(point.velocities) == 6 for point in path.points)
            and (np.diff(_times(path)) > 0).all()
            and not any(path.points[-1].velocities)
        )
        return GoalResponse.ACCEPT if valid else GoalResponse.REJECT

    async def _follow(self, goal: Any) -> _Result:
        self._end("abort", _Result.INVALID_GOAL)
        path, self._goal = goal.request.trajectory, goal
        order = [path.joint_names.index(name) for name in JOINTS]
        rows = np.array([(point.positions, point.velocities) for point in path.points])[..., order]
        if not goal.is_cancel_requested:
            self._robot.start(Trajectory(_times(path), rows[:, 0], rows[:, 1]))
        self._outcome = Future(executor=self._node.executor)
        return await self._outcome

    def _cancel(self, goal: Any) -> CancelResponse:
        if goal is self._goal:
            self._robot.stop()
        return CancelResponse.ACCEPT

    def _end(self, how: str, code: int = _Result.SUCCESSFUL) -> None:
        if self._goal:
            self._robot.stop()
            getattr(self._goal, how)()
            self._goal = None
            self._outcome.set_result(_Result(error_code=code))


def _times(path: Any) -> Any:
    return np.array([p.time_from_start.sec + p.time_from_start.nanosec / 1e9 for p in path.points])
