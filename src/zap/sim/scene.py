"""The cell as a MuJoCo specification, to which callers add the robot and contact shapes."""

from collections.abc import Mapping, Sequence

import mujoco
import numpy as np

from zap.arrays import Vector
from zap.assembly.model import Mesh, Part
from zap.assembly.pose import Pose
from zap.cell.model import Cell, Solid
from zap.cell.resting import body_of
from zap.robot.model import placement

TABLE_COLOR = (0.16, 0.2, 0.18)  # a dark matt mat
PART_COLOR = (0.75, 0.75, 0.72)  # where the source gives none
FIXTURE_COLOR = (0.5, 0.52, 0.56)
VISUAL_GROUP = 2  # the cameras see geom groups 0 to 2, so contact shapes belong in group 3
_TABLE_THICKNESS = 0.04


def cell_spec(
    cell: Cell, parts: Sequence[Part] = (), poses: Mapping[str, Pose] | None = None
) -> mujoco.MjSpec:
    """The lit table (geom `table`), the fixture's plate (geom `plate`) and loose parts at `poses`.

    The table and the plate collide. Parts have mass and looks, but no contact shapes yet.
    """
    spec = mujoco.MjSpec()
    spec.visual.headlight.ambient = (0.4, 0.4, 0.4)
    spec.visual.headlight.diffuse = spec.visual.headlight.specular = (0, 0, 0)
    middle = cell.parts_area.corners.mean(axis=0)
    spec.stat.center, spec.stat.extent = middle, 1.0
    spec.visual.quality.shadowsize = 2048
    for direction, brightness, shadows in ((0.3, 0.2, -1), 0.4, True), ((-1, -0.6, -1), 0.3, False):
        spec.worldbody.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            pos=middle - 1.5 * np.array(direction),
            dir=direction,
            diffuse=[brightness] * 3,
            specular=[0.1] * 3,
            castshadow=shadows,
        )
    x, y, _ = cell.table.corners.mean(axis=0)
    width, length = np.subtract(cell.table.high, cell.table.low)
    _add_slab(spec, "table", Pose(x, y), (width, length, _TABLE_THICKNESS), TABLE_COLOR)
    _add_slab(spec, "plate", cell.fixture.pose, cell.fixture.size, FIXTURE_COLOR)
    for box in cell.obstacles:
        _add_slab(spec, f"obstacle/{box.name}", box.pose, box.size, FIXTURE_COLOR)
    for part in parts:
        add_part(spec, part, (poses or {})[part.name])
    return spec


def add_part(spec: mujoco.MjSpec, part: Part, pose: Pose, free: bool = True) -> mujoco.MjsBody:
    """Add the body `part/NAME`, whose frame is that of the part's mesh."""
    solid = Solid(part.mesh, pose)
    body = add_solid(spec, f"part/{part.name}", solid, part.color or PART_COLOR)
    uniform = body_of(part.mesh)
    body.explicitinertial, body.ipos = True, uniform.center
    body.mass = uniform.volume * part.density
    body.fullinertia = uniform.inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]] * part.density
    if free:
        body.add_freejoint(name=body.name)
    return body


def add_solid(
    spec: mujoco.MjSpec, name: str, solid: Solid, color: Vector = FIXTURE_COLOR
) -> mujoco.MjsBody:
    """Add a fixed body that the cameras see and nothing collides with."""
    _add_mesh(spec, name, solid.mesh)
    body = spec.worldbody.add_body(name=name, **placement(solid.pose))
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_MESH,
        meshname=name,
        rgba=(*color, 1),
        group=VISUAL_GROUP,
        contype=0,
        conaffinity=0,
        density=0,
    )
    return body


def part_pose(data: mujoco.MjData, name: str) -> Pose:
    """Where a part truly is. Only the judge of a trial may ask."""
    body = data.body(f"part/{name}")
    return Pose(*body.xpos.tolist(), *np.roll(body.xquat, -1).tolist())


def _add_mesh(spec: mujoco.MjSpec, name: str, mesh: Mesh) -> None:
    spec.add_mesh(
        name=name,
        uservert=mesh.vertices.ravel(),
        userface=mesh.faces.ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,  # accepts open and tiny meshes
    )


def _add_slab(spec: mujoco.MjSpec, name: str, top: Pose, size: Vector, color: Vector) -> None:
    spec.worldbody.add_geom(
        name=name,
        type=mujoco.mjtGeom.mjGEOM_BOX,
        size=np.divide(size, 2),
        rgba=(*color, 1),
        **placement(top @ Pose(z=-size[2] / 2)),
    )
