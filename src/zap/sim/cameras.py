"""The cell's cameras, simulated."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace

import mujoco
import numpy as np

from zap.arrays import unit
from zap.assembly.model import Part
from zap.assembly.pose import Pose
from zap.cell.camera import Camera, Frame
from zap.cell.model import Cell, Solid
from zap.sim.d435 import noisy_color, noisy_depth
from zap.sim.render import Renderer
from zap.sim.scene import add_solid, cell_spec


class SimulatedCameras:
    """D435s that look at `model`. Use and close them in one thread.

    Each truly stands `calibration_error` metres from where the cell says, in a random direction.
    Its frames carry the cell's calibration all the same, as on hardware.
    """

    def __init__(
        self, model: mujoco.MjModel, cell: Cell, seed: int = 0, calibration_error: float = 0.0
    ) -> None:
        self._random = np.random.default_rng(seed)
        self._stated = cell.cameras
        shifts = calibration_error * unit(self._random.normal(size=(len(cell.cameras), 3)))
        self._true = [
            replace(camera, pose=Pose(*shift) @ camera.pose)
            for camera, shift in zip(cell.cameras, shifts, strict=True)
        ]
        lenses = [camera.intrinsics for camera in cell.cameras]
        self.renderer = Renderer(
            model, max(lens.width for lens in lenses), max(lens.height for lens in lenses)
        )

    def capture(self, data: mujoco.MjData) -> tuple[Frame, ...]:
        """One frame from each camera, with fresh noise."""
        pairs = zip(self._stated, self._true, strict=True)
        return tuple(self._frame(data, stated, true) for stated, true in pairs)

    def close(self) -> None:
        self.renderer.close()

    def _frame(self, data: mujoco.MjData, stated: Camera, true: Camera) -> Frame:
        color, depth = self.renderer.render(data, true)
        random = self._random
        return Frame(
            stated, noisy_color(color, random), noisy_depth(depth, true.intrinsics, random)
        )


def photograph(
    cell: Cell,
    parts: Sequence[Part],
    poses: Mapping[str, Pose],
    others: Sequence[Solid] = (),
    seed: int = 0,
    calibration_error: float = 0.0,
) -> tuple[Frame, ...]:
    """Frames of a still scene: the parts at `poses`, and any other solids."""
    spec = cell_spec(cell, parts, poses)
    for index, solid in enumerate(others):
        add_solid(spec, f"solid/{index}", solid)
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    with closing(SimulatedCameras(model, cell, seed, calibration_error)) as cameras:
        return cameras.capture(data)
