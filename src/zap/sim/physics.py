"""The cell with its robot, fixture and parts as a MuJoCo model with real contact."""

from collections.abc import Mapping

import mujoco
import numpy as np

from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.cell.arm import Payload
from zap.cell.model import Cell
from zap.errors import InputError
from zap.robot.kinematics import JOINTS
from zap.robot.model import HAND, LINKS, follower_sign, placement, robot_spec
from zap.robot.planning.grasps import PAD_FRICTION
from zap.robot.planning.site import Site
from zap.sim.convex import convex_pieces
from zap.sim.scene import add_part, add_solid, cell_spec

TIMESTEP = 0.002
SERVO_LAG = 0.02  # seconds: each servo's damping over its stiffness
ROBOT = "robot/"  # starts its names in the cell's model
KNUCKLES = (f"{HAND}finger_joint", f"{HAND}right_outer_knuckle_joint")

_STIFFNESS = (20000, 20000, 20000, 2000, 2000, 2000)  # N·m/rad: about 20 N/mm at the tool
TORQUES = (150, 150, 150, 28, 28, 28)
_ARMATURE = (1.0, 1.0, 1.0, 0.1, 0.1, 0.1)
_SOLREF, _SOLIMP = (2 * TIMESTEP, 1.0), (0.99, 0.999, 0.0001, 0.5, 2.0)
_CONTACT_GROUP = 3


def cell_model(site: Site, base: str, poses: Mapping[str, Pose]) -> mujoco.MjModel:
    """Only `base` is fixed. The actuators are the six joints and then the gripper."""
    spec = cell_spec(site.cell)
    _add_pieces(spec, add_solid(spec, "fixture", site.fixture), site.fixture.mesh)
    for part in site.assembly.parts:
        if not convex_pieces(part.mesh):
            raise InputError(f"{part.name} cannot be simulated, since its mesh is not closed")
        _add_pieces(spec, add_part(spec, part, poses[part.name], part.name != base), part.mesh)
    for geom in spec.geoms:
        geom.friction[0] = site.assembly.friction
    return with_robot(spec, site.cell)


def idle_model(cell: Cell) -> mujoco.MjModel:
    """The robot in its cell, with no fixture and no parts."""
    return with_robot(cell_spec(cell), cell)


def with_robot(
    spec: mujoco.MjSpec, cell: Cell, robot: mujoco.MjSpec | None = None
) -> mujoco.MjModel:
    """Compile a scene with the cell's `driven_robot`, or with one that has been added to."""
    mount = spec.worldbody.add_frame(**placement(cell.robot.base))
    mount.attach_body((robot or driven_robot(cell)).body("base_link"), ROBOT, "")
    for geom in spec.geoms:
        geom.solref, geom.solimp = _SOLREF, _SOLIMP
    option = spec.option
    option.timestep, option.integrator = TIMESTEP, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    option.cone, option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    spec.memory = 1 << 27  # finely cut parts make thousands of contacts
    option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP.value  # parts at rest cost nothing
    option.tolerance, option.sleep_tolerance = 1e-6, 0.001
    return spec.compile()


def _add_pieces(spec: mujoco.MjSpec, body: mujoco.MjsBody, mesh: Mesh) -> None:
    for index, corners in enumerate(convex_pieces(mesh)):
        name = f"{body.name}/{index}"
        spec.add_mesh(
            name=name, uservert=corners.ravel(), inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        )
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, group=_CONTACT_GROUP, density=0
        )


def driven_robot(cell: Cell) -> mujoco.MjSpec:
    """The arm and gripper with their motors and the wrist sensor."""
    robot = robot_spec(cell)
    _weigh(robot, cell.robot.payload)
    for body in robot.bodies[1:]:
        body.gravcomp = 1  # as the arm's controller does
        for geom in body.geoms:
            geom.contype, geom.conaffinity, geom.group = 2, 1, 0  # it meets all but itself
            geom.rgba = (0.13, 0.13, 0.14, 1) if body.name.startswith(HAND) else (0.7, 0.76, 0.8, 1)
            geom.friction[0] = PAD_FRICTION
    _add_motors(robot)
    return robot


def _weigh(robot: mujoco.MjSpec, payload: Payload) -> None:
    """Give the gripper's housing what makes the whole tool weigh and balance as the cell says."""
    model = robot.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    flange, tool = data.body(LINKS[-1]), data.body(f"{HAND}coupling")
    housing = robot.body(f"{HAND}base_link_inertia")
    mass, there = model.body_subtreemass[tool.id], data.body(housing.name)
    center = flange.xpos + flange.xmat.reshape(3, 3) @ payload.center
    moment = payload.mass * center - mass * tool.subtree_com + housing.mass * there.xipos
    housing.mass += payload.mass - mass
    housing.ipos = (moment / housing.mass - there.xpos) @ there.xmat.reshape(3, 3)


def _add_motors(spec: mujoco.MjSpec) -> None:
    for name, stiffness, torque, armature in zip(
        JOINTS, _STIFFNESS, TORQUES, _ARMATURE, strict=True
    ):
        spec.joint(name).armature = armature
        _add_servo(spec, name, mujoco.mjtTrn.mjTRN_JOINT, stiffness, torque)
    for joint in spec.joints:
        if joint.name.startswith(HAND):
            joint.armature, joint.limited = 0.005, mujoco.mjtLimited.mjLIMITED_FALSE
            joint.damping[0] = 0.5
            if joint.name != KNUCKLES[0]:
                spec.add_equality(
                    type=mujoco.mjtEq.mjEQ_JOINT,
                    name1=joint.name,
                    name2=KNUCKLES[0],
                    data=np.r_[0, follower_sign(joint.name), np.zeros(10)],
                    solref=_SOLREF,
                    solimp=_SOLIMP,
                )
    drive = spec.add_tendon(name="fingers")
    for name in KNUCKLES:
        drive.wrap_joint(name, 0.5)
    _add_servo(spec, drive.name, mujoco.mjtTrn.mjTRN_TENDON, 300, 10)
    wrist = spec.body(f"{HAND}coupling").add_site(name="wrist")
    spec.add_sensor(
        type=mujoco.mjtSensor.mjSENS_FORCE, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=wrist.name
    )


def _add_servo(spec: mujoco.MjSpec, target: str, kind: int, stiffness: float, most: float) -> None:
    servo = spec.add_actuator(target=target, trntype=kind, forcerange=(-most, most))
    servo.set_to_position(kp=stiffness, kv=stiffness * SERVO_LAG)
