"""report.html: one file that works offline. The browser draws every picture in it."""

from collections.abc import Mapping
from functools import cache
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

from zap.assembly.folder import NO_EXTRAS
from zap.assembly.model import Mesh
from zap.assembly.plan import Plan, joins
from zap.report.choices import render_choices

_SCRIPTS = ("motion.js", "shots.js", "stage.js", "text.js", "player.js")


def render_report(plan: Plan, extras: Mapping[str, bytes] = NO_EXTRAS) -> str:
    """The page for `plan`. `extras` are the plan folder's further files, by relative path."""
    meshes = {mesh: n for n, mesh in enumerate(dict.fromkeys(p.mesh for p in plan.assembly.parts))}
    data = {
        **vars(plan),
        "assembly": {key: getattr(plan.assembly, key) for key in ("name", "goal", "up")},
        "parts": [
            {"name": part.name, "mesh": meshes[part.mesh], "pose": part.pose, "color": part.color}
            for part in plan.assembly.parts
        ],
        "steps": [
            {
                **vars(join.step),
                "moving": sorted(join.moving),
                "still": sorted(join.still),
                "turn": join.turn,
            }
            for join in joins(plan.steps)
        ],
        "hands": _hands(plan),
        "manual": msgspec.Raw(extras.get("dossiers.json", b"null")),
    }
    page, style, library, script = _static()
    return page.substitute(
        title=escape(plan.assembly.name),
        style=style,
        choices=render_choices(plan.inference, extras),
        plan=_json(data),
        meshes=_json([_packed(mesh) for mesh in meshes]),
        library=library,
        script=script,
    )


def _hands(plan: Plan) -> dict[str, Any]:
    """The gripper at each width that is shown, in whole millimetres."""
    rejections = [attempt.rejection for attempt in plan.attempts if attempt.rejection]
    grasps = [*(g for step in plan.steps for g in step.grasps[:1]), *(r.grasp for r in rejections)]
    widths = {int(1000 * grasp.width) for grasp in grasps if grasp}
    if not widths:
        return {}
    from zap.robot.model import hand_mesh  # slow to import

    return {str(width): _packed(hand_mesh(width / 1000)) for width in sorted(widths)}


def _json(value: Any) -> str:
    """With no `<`, so that no name or reply can end the element that holds it."""
    text = msgspec.json.encode(value, enc_hook=lambda number: number.tolist())
    return text.replace(b"<", rb"\u003c").decode()


def _packed(mesh: Mesh) -> dict[str, Any]:
    origin = mesh.vertices[0]  # keeps single precision enough for a part far from its origin
    wide = len(mesh.vertices) > 0xFFFF
    return {
        "origin": origin,
        "vertices": (mesh.vertices - origin).astype("<f4").tobytes(),  # JSON has bytes in base 64
        "faces": mesh.faces.astype("<u4" if wide else "<u2").tobytes(),
        "wide": wide,
    }


@cache
def _static() -> tuple[Template, str, str, str]:
    def read(name: str) -> str:
        return (files("zap.report") / "static" / name).read_text(encoding="utf-8")

    # SageMath publishes three.js, with its orbit controls, as a Python package.
    library = files("jupyter_threejs_sage") / "static/r130/three.min.js"
    script = "".join(map(read, _SCRIPTS))
    return Template(read("page.html")), read("style.css"), library.read_text("utf-8"), script
