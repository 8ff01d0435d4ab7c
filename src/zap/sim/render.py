"""Exact colour and depth images of a MuJoCo model, through EGL and without a display."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from zap.cell.camera import Camera, Image
from zap.errors import ZapError

_NEAR, _FAR = 0.05, 5.0


class Renderer:
    """Draws `model` from any camera of at most the given size. Use and close it in one thread."""

    def __init__(self, model: mujoco.MjModel, width: int, height: int) -> None:
        # mujoco.Renderer chooses its back end when mujoco is first imported, which may have been
        # for physics alone. So ask for EGL by name, and only now.
        try:
            from mujoco.egl import GLContext

            self._gl = GLContext(width, height)
        except (ImportError, AttributeError, RuntimeError) as error:
            raise ZapError(
                f"the simulated cameras need EGL ({error}). "
                "On Debian or Ubuntu: apt-get install libegl1 libgl1 libgl1-mesa-dri"
            ) from error
        self._gl.make_current()
        model.vis.global_.offwidth, model.vis.global_.offheight = width, height
        model.vis.quality.offsamples = 0  # multisampling would shift the depth image
        self._model = model
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom + model.nsite + 100)
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)

    def render(self, data: mujoco.MjData, camera: Camera) -> tuple[Image, NDArray[np.float32]]:
        """Colour, and metres along the optical axis (infinite where there is nothing)."""
        lens = camera.intrinsics
        self._gl.make_current()
        options = mujoco.MjvOption()
        options.sitegroup[:] = 0
        bodies = mujoco.mjtCatBit.mjCAT_STATIC.value | mujoco.mjtCatBit.mjCAT_DYNAMIC.value
        mujoco.mjv_updateScene(
            self._model, data, options, None, mujoco.MjvCamera(), bodies, self._scene
        )
        for eye in self._scene.camera:
            _aim(eye, camera)
        window = mujoco.MjrRect(0, 0, lens.width, lens.height)
        color = np.empty((lens.height, lens.width, 3), np.uint8)
        nearness = np.empty((lens.height, lens.width), np.float32)  # 1 when near, 0 when far
        mujoco.mjr_render(window, self._scene, self._context)
        mujoco.mjr_readPixels(color, nearness, window, self._context)
        depth = np.where(nearness > 0, _NEAR * _FAR / (_NEAR + nearness * (_FAR - _NEAR)), np.inf)
        return color[::-1].copy(), depth[::-1].astype(np.float32)

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()


def _aim(eye: mujoco.MjvGLCamera, camera: Camera) -> None:
    lens, rotation = camera.intrinsics, camera.pose.rotation
    eye.pos, eye.forward, eye.up = camera.pose.position, rotation[:, 2], -rotation[:, 1]
    eye.frustum_near, eye.frustum_far = _NEAR, _FAR
    eye.frustum_top = _NEAR * (lens.cy + 0.5) / lens.fy
    eye.frustum_bottom = eye.frustum_top - _NEAR * lens.height / lens.fy
    eye.frustum_width = _NEAR * lens.width / 2 / lens.fx
    eye.frustum_center = eye.frustum_width - _NEAR * (lens.cx + 0.5) / lens.fx
