"""The library's values as messages, and back.

A dataclass and its message have fields of the same names. An array of at most one holds an optional
value, an empty string is None, and a string in the place of any other value holds its JSON.
"""

import json
from collections.abc import Callable
from dataclasses import fields
from functools import cache, lru_cache
from importlib import import_module
from types import NoneType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

import msgspec
import numpy as np
from geometry_msgs import msg as geometry
from rosidl_parser import definition as idl

from zap.assembly.model import Assembly, Mesh, Part
from zap.assembly.pose import Pose
from zap.cell.model import Solid
from zap.robot.devices import Held, Scene, Trajectory
from zap_interfaces import msg

T = TypeVar("T")
_Convert = Callable[[Any], Any]
_XYZ = ("Point", "Vector3")


def to_msg(value: Any, kind: Any, **given: Any) -> Any:
    """A message of `kind` from the dataclass `value`. `given` fields are set as they are."""
    encoders = _encoders(value.__class__, kind, tuple(given))
    return kind(**{name: encode(getattr(value, name)) for name, encode in encoders}, **given)


def from_msg(message: Any, kind: type[T], **given: Any) -> T:
    decoders = _decoders(message.__class__, cast(Any, kind), tuple(given))
    return kind(**{name: decode(getattr(message, name)) for name, decode in decoders}, **given)


def to_json(value: Any) -> str:
    return json.dumps(msgspec.to_builtins(value, enc_hook=lambda array: array.tolist()))


def from_json(text: str, kind: type[T]) -> T:
    return msgspec.convert(json.loads(text), kind)


def pose_to_msg(pose: Pose) -> geometry.Pose:
    message = geometry.Pose()
    at, turn = message.position, message.orientation
    at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w = map(float, pose)
    return message


def pose_from_msg(message: geometry.Pose) -> Pose:
    at, turn = message.position, message.orientation
    return Pose(at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w)


def xyz(kind: Any, vector: Any) -> Any:
    """A `Point` or a `Vector3`."""
    x, y, z = map(float, vector)
    return kind(x=x, y=y, z=z)


def assembly_to_msg(assembly: Assembly) -> msg.Assembly:
    meshes = list(dict.fromkeys(part.mesh for part in assembly.parts))
    parts = [to_msg(part, msg.Part, mesh=meshes.index(part.mesh)) for part in assembly.parts]
    return to_msg(assembly, msg.Assembly, parts=parts, meshes=list(map(_mesh_to_msg, meshes)))


def assembly_from_msg(message: msg.Assembly) -> Assembly:
    meshes = list(map(_mesh_from_msg, message.meshes))
    parts = tuple(from_msg(part, Part, mesh=meshes[part.mesh]) for part in message.parts)
    return from_msg(message, Assembly, parts=parts)


def scene_to_msg(scene: Scene) -> msg.Scene:
    def solid(name: str, mesh: Mesh, pose: Pose) -> msg.Solid:
        return msg.Solid(name=name, mesh=_mesh_to_msg(mesh), pose=pose_to_msg(pose))

    return msg.Scene(
        solids=[solid(name, *each) for name, each in scene.solids.items()],
        held=[solid(*scene.held)] if scene.held else [],
        touching=sorted(scene.touching),
        gap=float(scene.gap),
    )


def scene_from_msg(message: msg.Scene) -> Scene:
    def solid(each: msg.Solid) -> Solid:
        return Solid(_mesh_from_msg(each.mesh), pose_from_msg(each.pose))

    held = next((Held(each.name, *solid(each)) for each in message.held), None)
    solids = {each.name: solid(each) for each in message.solids}
    return Scene(solids, message.gap, held, frozenset(message.touching))


def trajectory_fields(trajectory: Trajectory) -> dict[str, list[float]]:
    return {name: rows.ravel().tolist() for name, rows in trajectory._asdict().items()}


def trajectory_from_msg(message: Any) -> Trajectory:
    columns = (np.reshape(rows, (-1, 6)) for rows in (message.joints, message.velocities))
    return Trajectory(np.array(message.times), *columns)


def _mesh_from_msg(mesh: msg.Mesh) -> Mesh:
    return _mesh(mesh.vertices.tobytes(), mesh.faces.tobytes())


@lru_cache(maxsize=64)
def _mesh(vertices: bytes, faces: bytes) -> Mesh:
    """The library remembers its analyses by `Mesh` object, so a repeated kit gets the same."""
    corners, indices = np.frombuffer(vertices, np.float64), np.frombuffer(faces, np.uint32)
    return Mesh(corners.reshape(-1, 3).copy(), indices.reshape(-1, 3).astype(np.int64))


def _mesh_to_msg(mesh: Mesh) -> msg.Mesh:
    message = msg.Mesh()
    message.vertices.frombytes(mesh.vertices.astype(np.float64).tobytes())
    message.faces.frombytes(mesh.faces.astype(np.uint32).tobytes())
    return message


def _slots(kind: Any) -> dict[str, Any]:
    return dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))


@cache
def _encoders(source: Any, kind: Any, given: tuple[str, ...]) -> list[tuple[str, _Convert]]:
    slots = _slots(kind)
    names = (field.name for field in fields(source))
    return [(name, _encoder(slots[name])) for name in names if name in slots and name not in given]


@cache
def _decoders(source: Any, kind: Any, given: tuple[str, ...]) -> list[tuple[str, _Convert]]:
    slots, hints = _slots(source), get_type_hints(kind)
    names = (field.name for field in fields(kind) if field.name not in given)
    return [(name, _decoder(slots[name], hints[name])) for name in names if name in slots]


def _encoder(slot: Any) -> _Convert:
    if isinstance(slot, idl.AbstractSequence):
        item = _encoder(slot.value_type)
        if isinstance(slot, idl.BoundedSequence):
            return lambda value: [] if value is None else [item(value)]
        return lambda values: list(map(item, values))
    if isinstance(slot, idl.AbstractString):
        return lambda value: value or "" if isinstance(value, str | None) else to_json(value)
    if isinstance(slot, idl.BasicType):
        return {"boolean": bool, "double": float}.get(slot.typename, int)
    kind = getattr(import_module(".".join(slot.namespaces)), slot.name)
    if slot.name in _XYZ:
        return lambda vector: xyz(kind, vector)
    return pose_to_msg if slot.name == "Pose" else lambda value: to_msg(value, kind)


def _decoder(slot: Any, hint: Any) -> _Convert:
    if NoneType in get_args(hint):
        bounded = isinstance(slot, idl.BoundedSequence)
        present = _decoder(slot.value_type if bounded else slot, get_args(hint)[0])
        return lambda value: present(value[0] if bounded else value) if value else None
    if isinstance(slot, idl.AbstractSequence):
        item = _decoder(slot.value_type, get_args(hint)[0])
        return lambda values: tuple(map(item, values))
    if isinstance(slot, idl.BasicType) or hint is str or get_origin(hint) is Literal:
        return lambda value: value
    if isinstance(slot, idl.AbstractString):
        return lambda text: from_json(text, hint)
    if slot.name in _XYZ:
        return lambda vector: (vector.x, vector.y, vector.z)
    return pose_from_msg if slot.name == "Pose" else lambda value: from_msg(value, hint)
