"""A robot plan's motions from a nominal layout, timed, in the fields of `trajectory_msgs`."""

import math
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import msgspec
import numpy as np

from zap.arrays import Floats, norm
from zap.assembly.plan import Plan
from zap.assembly.pose import Pose
from zap.cell.load import cell_from
from zap.cell.model import Solid
from zap.check import check_plan
from zap.deadline import Deadline
from zap.errors import InputError
from zap.robot.collision import World
from zap.robot.execution.drive import CONTACT_SPEED, FREE_SPEED
from zap.robot.execution.timing import timed
from zap.robot.executor import require_executable
from zap.robot.kinematics import JOINTS
from zap.robot.planning.motion import GripperLoad
from zap.robot.planning.selection import GraspSelector
from zap.robot.planning.site import LEAD, Carry, Site
from zap.robot.planning.verify import site_of
from zap.robot.stops import Stopped

WARNING = (
    "Not for running unguarded. These motions assume that every part lies exactly as in `layout`, "
    "and they have none of the camera checks, force limits and hole search of `zap execute`."
)


def to_trajectories(plan: Plan) -> bytes:
    try:
        require_executable(plan)
    except Stopped as stop:
        raise InputError(f"no trajectories: {stop}") from None
    if faults := check_plan(plan).faults:
        raise InputError(f"no trajectories: the plan does not hold: {faults[0]}")
    assert plan.cell
    site = site_of(plan, cell_from(plan.cell), Deadline())
    order = [plan.steps[0].onto, *(step.part for step in plan.steps)]
    loose: dict[str, Solid] = {}
    steps = []
    # Backwards, so that each part is laid out among just those that are still there at its turn.
    for index, step in reversed(list(enumerate(plan.steps))):
        work = site.world(order[: index + 1])
        lying, carry = _laid_out(site, GraspSelector(site, step, work, loose))
        world = work.plus(loose)
        before, after = (world.plus({step.part: at}) for at in (lying, site.home(step.part)))
        steps.append({"part": step.part, "motions": list(_motions(site, carry, before, after))})
        loose[step.part] = lying
    poses = {order[0]: site.home(order[0]).pose} | {name: loose[name].pose for name in order[1:]}
    document = {
        "format": "zap-trajectories",
        "version": 1,
        "warning": WARNING,
        "layout": [_placed(plan, name, pose) for name, pose in poses.items()],
        "steps": steps[::-1],
    }
    return msgspec.json.encode(document, enc_hook=lambda number: number.tolist()) + b"\n"


def _placed(plan: Plan, name: str, pose: Pose) -> dict[str, Any]:
    """As a displacement from the assembled place, which is the same for any frame of its mesh."""
    return {"part": name, "pose": pose @ plan.assembly.part(name).pose.inverse()}


def _laid_out(site: Site, selector: GraspSelector) -> tuple[Solid, Carry]:
    for steady in (True, False):
        for down, pinch in zip(selector.rests.downs, selector.by_rest(steady), strict=True):
            for pose in islice(selector.spots(down), 8 if pinch else 0):
                if carry := selector.direct(pose, steady):
                    # The grasp may be that of a symmetric pose, which is then the true one.
                    tool = site.motions.kinematics.tool(carry.pick.loaded[-1])
                    taken = Pose.from_matrix(tool @ np.linalg.inv(carry.pinch.tool))
                    return Solid(selector.part.mesh, taken), carry
    raise InputError(
        f"no trajectories: the parts area has no place from which {selector.part.name} "
        "goes straight into the work"
    )


def _motions(site: Site, carry: Carry, before: World, after: World) -> Iterator[dict[str, Any]]:
    """From the parking place and back. `before` and `after` hold the part, lying and in place."""
    pinch, pick, transfer, place = carry
    kinematics = site.motions.kinematics

    def transit(name: str, corners: Floats | None) -> Iterator[dict[str, Any]]:
        if corners is None:
            raise InputError(f"no trajectories: the arm has no free way for its motion {name!r}")
        return (_timed(name, np.array(pair), 0) for pair in pairwise(corners))

    def straight(name: str, joints: Floats, speed: float = FREE_SPEED) -> dict[str, Any]:
        length = norm(np.diff(kinematics.tool(joints)[:, :3, 3], axis=0)).sum()
        return _timed(name, joints, length / speed)

    empty, way = GripperLoad(pinch.opening), site.motions.transit
    yield {"name": "open", "gripper": {"gap": pinch.opening}}
    yield from transit("approach", way(before, kinematics.park, pick.empty[0], empty))
    yield straight("descend", pick.empty)
    yield {"name": "grasp", "gripper": {"gap": pinch.width}}
    yield straight("lift", pick.loaded[::-1])
    yield from transit("transfer", transfer)
    yield straight("line up", place.loaded[: LEAD + 1])
    yield straight("insert", place.loaded[LEAD:], CONTACT_SPEED)
    yield {"name": "release", "gripper": {"gap": pinch.opening}}
    yield straight("retreat", place.empty[::-1])
    yield from transit("park", way(after, place.empty[0], kinematics.park, empty))


def _timed(name: str, joints: Floats, seconds: float) -> dict[str, Any]:
    points = [
        {"positions": at.round(6), "velocities": speed.round(6), "time_from_start": _duration(time)}
        for time, at, speed in zip(*timed(joints, seconds), strict=True)
    ]
    return {"name": name, "trajectory": {"joint_names": JOINTS, "points": points}}


def _duration(seconds: float) -> dict[str, int]:
    return {"sec": math.floor(seconds), "nanosec": int(seconds % 1 * 1e9)}
