"""The assembly as one animated glTF scene."""

import math
import struct
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from zap.arrays import Floats, norm
from zap.assembly.model import Mesh, Part
from zap.assembly.plan import Plan, joins
from zap.assembly.pose import IDENTITY, Pose
from zap.report.bench import Benches
from zap.report.sight import Sight
from zap.report.spread import lengthened

_START, _MOVE, _REST, _TURN = 0.5, 1.25, 0.25, 2.0  # seconds
_JUMP = 0.01
_ARC = math.radians(15)  # the most that a part turns between two keys
_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # from a bench's frame to glTF's
_GREY = (0.7, 0.72, 0.75)


def to_glb(plan: Plan) -> bytes:
    """A node for each part under one for the work. Without the animation it is the product."""
    sight, file, parts = Sight(plan.assembly), _File(), plan.assembly.parts
    film = _Film(plan, sight)
    centre, _ = sight.ball(sight.parts)
    root = {"name": plan.assembly.name, "children": list(range(1, len(parts) + 1))}
    nodes: list[dict[str, Any]] = [root | {"rotation": film.work[-1][1][3:]}]
    file.move(0, film.work, "rotation")
    for index, part in enumerate(parts, 1):
        origin = sight.sketches[part.name].centre  # glTF has single precision
        home = part.pose @ IDENTITY.shifted(origin)
        pose = home.shifted(-centre)
        node: dict[str, Any] = {"name": part.name, "mesh": file.mesh(part, origin)}
        nodes.append(node | {"translation": pose[:3], "rotation": pose[3:]})
        keys = [(time, (each @ home).shifted(-centre)) for time, each in film.poses[part.name]]
        file.move(index, keys, "translation")
        file.move(index, keys, "rotation")
        times, shown = np.array(film.shown[part.name]).T
        file.animate(index, "scale", times, np.repeat(shown[:, None], 3, axis=1), "STEP")
    return file.packed(nodes)


class _Film:
    """The keys of the animation, each with its time. Only the work on the bench is shown."""

    def __init__(self, plan: Plan, sight: Sight) -> None:
        benches, made = Benches(plan, sight), joins(plan.steps, plan.assembly.done)
        self.poses: dict[str, list[tuple[float, Pose]]] = defaultdict(list)
        self.shown = {name: [(0.0, name in made[0].still)] for name in sight.parts}
        self.work = [(0.0, _upright(benches.of(made[0].step.up)))]
        time = _START
        for join in made:
            if (upright := _upright(benches.of(join.step.up))) != self.work[-1][1]:
                self._show(time, join.still)
                self.work += [(time, self.work[-1][1]), (time + _TURN, upright)]
                time += _TURN + _REST
            self._show(time, join.still | join.moving)
            path = list(_keys(lengthened(join, sight), sight.extremes(join.moving)))
            for name in join.moving:
                if self.poses[name]:
                    self.poses[name].append((time - _JUMP, IDENTITY))
                self.poses[name] += [(time + share * _MOVE, pose) for share, pose in path]
            time += _MOVE + _REST
        self._show(time, frozenset(sight.parts))
        self.work.append((time + _START, self.work[-1][1]))

    def _show(self, time: float, names: frozenset[str]) -> None:
        for name, keys in self.shown.items():
            if keys[-1][1] != (name in names):
                keys.append((time, name in names))


def _upright(bench: Floats) -> Pose:
    matrix = np.eye(4)
    matrix[:3, :3] = _Y_UP @ bench
    return Pose.from_matrix(matrix)


def _keys(path: tuple[Pose, ...], points: Floats) -> Iterator[tuple[float, Pose]]:
    """Poses along a path, each with its share of the way."""
    poses = [path[0]]
    for start, end in pairwise(path):
        count = max(math.ceil(norm((end @ start.inverse()).log()[3:]) / _ARC), 1)
        poses += [*(start.towards(end, n / count) for n in range(1, count)), end]
    lengths = np.array([norm(a.apply(points) - b.apply(points)).max() for a, b in pairwise(poses)])
    lengths = lengths + 0.2 * lengths.mean() + 1e-12  # times must differ in single precision
    return zip([0.0, *(np.cumsum(lengths) / lengths.sum()).tolist()], poses, strict=True)


class _File:
    def __init__(self) -> None:
        self._data = bytearray()
        self._lists: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._shapes: dict[Mesh, dict[str, Any]] = {}
        self._meshes: dict[tuple[Mesh, tuple[float, ...]], int] = {}

    def mesh(self, part: Part, origin: Floats) -> int:
        mesh, colour = part.mesh, part.color or _GREY
        if mesh not in self._shapes:
            position = self._accessor((mesh.vertices - origin).astype("<f4"), 34962)
            indices = self._accessor(mesh.faces.astype("<u4").reshape(-1, 1), 34963)
            self._shapes[mesh] = {"attributes": {"POSITION": position}, "indices": indices}
        if (mesh, colour) not in self._meshes:
            paint = {"baseColorFactor": [*np.clip(colour, 0, 1).tolist(), 1], "metallicFactor": 0}
            material = self._add("materials", pbrMetallicRoughness=paint, doubleSided=True)
            primitives = [self._shapes[mesh] | {"material": material}]
            name = part.label or part.name
            self._meshes[mesh, colour] = self._add("meshes", name=name, primitives=primitives)
        return self._meshes[mesh, colour]

    def move(self, node: int, keys: list[tuple[float, Pose]], path: str) -> None:
        if not keys:
            return
        times, poses = np.array([time for time, _ in keys]), np.array([pose for _, pose in keys])
        turns = poses[:, 3:] / norm(poses[:, 3:])[:, None]
        flips = np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1)
        turns[1:] *= np.cumprod(flips)[:, None]  # Blender interpolates each component by itself
        self.animate(node, path, times, turns if path == "rotation" else poses[:, :3], "LINEAR")

    def animate(self, node: int, path: str, times: Floats, values: Floats, how: str) -> None:
        sampler = self._add(
            "samplers",
            input=self._accessor(times.astype("<f4")[:, None]),
            output=self._accessor(values.astype("<f4")),
            interpolation=how,
        )
        self._add("channels", sampler=sampler, target={"node": node, "path": path})

    def packed(self, nodes: list[Any]) -> bytes:
        lists = dict(self._lists)
        animation = {key: lists.pop(key) for key in ("samplers", "channels")}
        document = {
            "asset": {"version": "2.0", "generator": "ZAP"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": nodes,
            "animations": [{"name": "Assembly", **animation}],
            "buffers": [{"byteLength": len(self._data)}],
            **lists,
        }
        text = msgspec.json.encode(document, enc_hook=lambda number: number.tolist())
        chunks = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": bytes(self._data)}
        body = b"".join(struct.pack("<I4s", len(data), tag) + data for tag, data in chunks.items())
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def _accessor(self, rows: NDArray[Any], target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self._data), "byteLength": rows.nbytes}
        self._data += rows.tobytes()
        return self._add(
            "accessors",
            bufferView=self._add("bufferViews", **view, **({"target": target} if target else {})),
            componentType=5126 if rows.dtype.kind == "f" else 5125,
            count=len(rows),
            type={1: "SCALAR", 3: "VEC3", 4: "VEC4"}[rows.shape[1]],
            min=rows.min(axis=0).tolist(),
            max=rows.max(axis=0).tolist(),
        )

    def _add(self, kind: str, /, **fields: Any) -> int:
        self._lists[kind].append(fields)
        return len(self._lists[kind]) - 1
