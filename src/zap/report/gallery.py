"""Collects the pictures, shots and meshes that the page's script draws, and numbers them."""

from collections.abc import Iterator
from typing import Any

from zap.arrays import Floats
from zap.assembly.model import Assembly, Mesh
from zap.report.markup import Content, Html, tag
from zap.report.packing import packed
from zap.report.scene import COLOURS, HEIGHT, WIDTH, Picture, Prop, Scene
from zap.report.shots import Shot

_CODES = dict(zip(COLOURS, "abcdefghijklm", strict=False))  # in capitals for a ghost


class Gallery:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._index = {name: index for index, name in enumerate(assembly.names)}
        self._meshes: dict[Mesh, int] = {}
        self._pictures: list[dict[str, Any]] = []
        self._shots: list[dict[str, Any]] = []

    def figure(self, picture: Picture, label: str) -> Html:
        """The script fills the canvas when it comes into sight."""
        axes, centre, height = picture.camera
        camera = {"axes": axes.round(6), "centre": centre, "height": height}
        self._pictures.append(self._scene(picture.scene) | camera)
        marks = list(_marks(picture))
        return tag(
            "figure",
            tag("canvas", data_picture=len(self._pictures) - 1, role="img", aria_label=label),
            tag("svg", marks, viewBox=f"0 0 {WIDTH} {HEIGHT}", aria_hidden="true") if marks else "",
            tag("figcaption", picture.caption) if picture.caption else "",
        )

    def add(self, shot: Shot) -> int:
        self._shots.append(
            {
                **vars(shot),
                "scene": self._scene(shot.scene),
                "bench": shot.bench.round(6),
                "moving": [self._index[name] for name in shot.moving],
                "hand": shot.hand and self._prop(shot.hand),
            }
        )
        return len(self._shots) - 1

    def link(self, shot: Shot, *words: Content) -> Html:
        """A click shows it in the 3D view, with the words as its caption."""
        return tag("button.link", words, data_shot=self.add(shot))

    def data(self) -> dict[str, Any]:
        parts = [
            {"name": part.name, **self._shape(part.mesh, part.pose.matrix)}
            for part in self._assembly.parts
        ]
        return {
            "colours": list(COLOURS.values()),
            "parts": parts,
            "pictures": self._pictures,
            "shots": self._shots,
            "meshes": packed(list(self._meshes)),
        }

    def _scene(self, scene: Scene) -> dict[str, Any]:
        looks = ["."] * len(self._index)
        for name, look in scene.looks.items():
            looks[self._index[name]] = (
                _CODES[look].upper() if name in scene.ghosts else _CODES[look]
            )
        return {
            "looks": "".join(looks),
            "moved": {self._index[name]: pose for name, pose in scene.moved.items()},
            "props": [self._prop(prop) for prop in scene.props],
        }

    def _prop(self, prop: Prop) -> dict[str, Any]:
        code = _CODES[prop.look]
        return {"look": code.upper() if prop.ghost else code, **self._shape(prop.mesh, prop.matrix)}

    def _shape(self, mesh: Mesh, matrix: Floats) -> dict[str, Any]:
        """A mesh is stored about its first vertex, for single precision's sake."""
        matrix = matrix.copy()
        matrix[:3, 3] += matrix[:3, :3] @ mesh.vertices[0]
        return {
            "mesh": self._meshes.setdefault(mesh, len(self._meshes)),
            "matrix": matrix.T.ravel(),
        }


def _marks(picture: Picture) -> Iterator[Html]:
    for (x, y), radius in picture.rings:
        yield tag("circle.ring", cx=x, cy=y, r=radius)
    for points in picture.arrows:
        written = " ".join(f"{x},{y}" for x, y in points)
        yield from (tag(f"polyline.{kind}", points=written) for kind in ("halo", "arrow"))
    for text, (x, y), (to_x, to_y) in picture.tags:
        line = tag("line", x1=x, y1=y, x2=round(to_x, 1), y2=round(to_y, 1))
        yield tag("g.tag", line, tag("circle", cx=x, cy=y, r=7), tag("text", text, x=x, y=y))
