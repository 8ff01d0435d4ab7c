"""The plan folder: `plan.json`, the part meshes and further files. See docs/plan-format.md."""

import hashlib
import io
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal

import msgspec
import numpy as np

from zap.arrays import Floats, Vector, as_vector, unit
from zap.assembly import store
from zap.assembly.contents import FORMAT, INDEX, REPORT, SOURCES, Contents, contents_of, inside
from zap.assembly.damage import damage_in, damage_in_parts
from zap.assembly.model import EXAMPLE, Mesh
from zap.assembly.plan import Plan
from zap.assembly.pose import Pose
from zap.assembly.store import require_writable
from zap.errors import InputError
from zap.files import user_path

__all__ = ["NO_EXTRAS", "amend_plan", "read_extras", "read_plan", "require_writable", "write_plan"]

NO_EXTRAS: Mapping[str, bytes] = MappingProxyType({})

_FAR = 16  # times its own size from the origin: there float32 starts to cost a mesh its detail
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


class _StoredPart(msgspec.Struct):
    mesh: str
    pose: tuple[float, float, float, float, float, float, float]
    origin: Vector = (0.0, 0.0, 0.0)


class _Stored(msgspec.Struct):
    """The fields of plan.json that differ from those of `Plan`."""

    format: Literal["zap-plan"]
    version: Literal[1, 2]
    parts: list[_StoredPart]
    assembly: dict[str, Any] = {}
    source: str | None = None
    settings: str | None = None


def write_plan(
    plan: Plan, folder: Path, extras: Mapping[str, bytes] = NO_EXTRAS
) -> tuple[str, ...]:
    """Save `plan`, with `extras` by relative path. Returns notes on where the earlier plan is.

    That stays whole on failure, and moves to `previous/` on success.
    """
    folder = user_path(folder)
    meshes: dict[str, bytes] = {}
    stored: dict[Mesh, tuple[str, Floats]] = {}
    parts = []
    for part in plan.assembly.parts:
        if part.mesh not in stored:
            origin = _origin(part.mesh)
            content = to_stl(part.mesh, origin)
            stored[part.mesh] = (_mesh_path(part.name, content), origin)
            meshes[stored[part.mesh][0]] = content
        path, origin = stored[part.mesh]
        moved = {"mesh": path, "pose": _shifted(part.pose, origin), "origin": as_vector(origin)}
        parts.append(_fields(part) | moved)
    document = {"format": FORMAT, "version": plan.version, **_fields(plan), "parts": parts}
    document["assembly"] = _fields(plan.assembly, "parts", *SOURCES)
    document["assumptions"] = [
        {key: value for key, value in _fields(assumption).items() if value is not None}
        for assumption in plan.assumptions
    ]
    document |= {key: _relative(getattr(plan.assembly, key), folder) for key in SOURCES}
    document["attempts"] = document.pop("attempts")  # the longest field goes last
    document["files"] = [*meshes, *extras]
    text = msgspec.json.encode(document, enc_hook=lambda number: number.tolist())
    index = msgspec.json.format(text, indent=1) + b"\n"
    return store.commit(folder, index, meshes, extras, has_steps=bool(plan.steps))


def amend_plan(plan: Plan, folder: Path, extras: Mapping[str, bytes]) -> None:
    """Save what has been accepted. It is the same plan, so nothing moves to `previous/`."""
    document = msgspec.json.decode(inside(folder, INDEX).read_text(encoding="utf-8-sig"))
    for stored, assumption in zip(document["assumptions"], plan.assumptions, strict=True):
        stored["accepted"] = assumption.accepted
    document |= {"status": plan.status, "settings": _relative(plan.assembly.settings, folder)}
    index = msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"
    store.amend(folder, {**extras, INDEX: index})


def renew_plan(plan: Plan, folder: Path, extras: Mapping[str, bytes]) -> None:
    """Save what has been worked out again for the same steps. Other programs' fields stay."""
    document = msgspec.json.decode(inside(folder, INDEX).read_text(encoding="utf-8-sig"))
    for stored, step in zip(document["steps"], plan.steps, strict=True):
        stored |= {"rationale": step.rationale, "tool": step.tool, "path": step.path}
    document |= {
        key: getattr(plan, key) for key in ("operations", "estimate", "removal", "attempts")
    }
    text = msgspec.json.encode(document, enc_hook=lambda number: number.tolist())
    store.amend(folder, {**extras, INDEX: msgspec.json.format(text, indent=1) + b"\n"})


def read_extras(folder: Path) -> dict[str, bytes]:
    """The plan's further files, by relative path."""
    contents = contents_of(folder) or Contents(FORMAT)
    names = set(contents.files) - {REPORT, *(part.mesh for part in contents.parts)}
    paths = {name: inside(folder, name) for name in contents.files if name in names}
    return {name: path.read_bytes() for name, path in paths.items() if path.is_file()}


def read_plan(folder: str | Path) -> Plan:
    """Load a plan folder, ours or another program's. Damage is refused; claims are not checked."""
    folder = user_path(folder)
    path = inside(folder, INDEX)
    try:
        document = msgspec.json.decode(path.read_text(encoding="utf-8-sig"))
        stored = msgspec.convert(document, _Stored)
        blank = {"mesh": {"vertices": (), "faces": ()}}
        parts = [part | blank for part in document["parts"]]
        document["assembly"] = {"name": path.parent.name, **stored.assembly, "parts": parts}
        document["assembly"] |= {key: _absolute(getattr(stored, key), folder) for key in SOURCES}
        plan = msgspec.convert(document, Plan, dec_hook=lambda _, empty: np.array(empty))
    except OSError as error:
        raise InputError(f"{folder / INDEX}: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path}: not a plan of version 1 or 2: {error}") from error
    keys = [(part.mesh, part.origin) for part in stored.parts]
    meshes = {key: _from_stl(inside(folder, key[0]), key[1]) for key in dict.fromkeys(keys)}
    loaded = [
        replace(p, mesh=meshes[key]) for p, key in zip(plan.assembly.parts, keys, strict=True)
    ]
    _refuse(path, damage_in_parts(replace(plan.assembly, parts=tuple(loaded))))
    restored = (
        replace(part, pose=_shifted(part.pose, -np.array(origin)))
        for part, (_, origin) in zip(loaded, keys, strict=True)
    )
    plan = replace(plan, assembly=replace(plan.assembly, parts=tuple(restored)))
    _refuse(path, damage_in(plan))
    return plan


def _refuse(path: Path, damage: str | None) -> None:
    if damage:
        raise InputError(f"{path}: the plan is damaged: {damage}")


def _fields(value: Any, *without: str) -> dict[str, Any]:
    names = (name for name in value.__dataclass_fields__ if name not in without)
    return {name: getattr(value, name) for name in names}


def _relative(source: str | None, folder: Path) -> str | None:
    if source is None or source.startswith(EXAMPLE):
        return source
    path = os.path.relpath(source, folder.resolve())
    return None if re.search("[\ud800-\udfff]", path) else path  # JSON holds only Unicode


def _absolute(source: str | None, folder: Path) -> str | None:
    if source is None or source.startswith(EXAMPLE):
        return source
    return os.path.normpath(folder.resolve() / source)


def _origin(mesh: Mesh) -> Floats:
    """The point of the mesh's frame that becomes the STL file's origin."""
    columns = np.ascontiguousarray(mesh.vertices.T)
    low, high = columns.min(axis=1), columns.max(axis=1)
    far = np.abs(low).max() > _FAR * (high - low).max()
    return (low + high) / 2 if far else np.zeros(3)


def _shifted(pose: Pose, origin: Floats) -> Pose:
    x, y, z = as_vector(pose.apply(origin)) if origin.any() else pose[:3]
    return pose._replace(x=x, y=y, z=z)


def _mesh_path(name: str, content: bytes) -> str:
    """Named after its content, so that a new plan's mesh never overwrites an old plan's."""
    words = re.sub("[^a-z0-9]+", "-", name.lower())[:40].strip("-")
    return f"meshes/{words or 'part'}-{hashlib.sha256(content).hexdigest()[:12]}.stl"


def to_stl(mesh: Mesh, origin: Floats) -> bytes:
    corners = (mesh.vertices - origin).take(mesh.faces, axis=0)
    triangles = np.zeros(len(corners), _STL_TRIANGLE)
    triangles["corners"] = corners
    triangles["normal"] = unit(
        np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    )
    return b"metres".ljust(80) + len(corners).to_bytes(4, "little") + triangles.tobytes()


def _from_stl(path: Path, origin: Vector) -> Mesh:
    from trimesh.exchange.stl import HeaderError, load_stl_binary  # slow to import

    if not path.is_file():
        raise InputError(f"{path}: this mesh of the plan is missing")
    try:
        corners = load_stl_binary(io.BytesIO(path.read_bytes())).get("vertices", ())
    except (OSError, HeaderError, ValueError) as error:
        raise InputError(f"{path}: not a binary STL file: {error}") from error
    if not len(corners) or not np.isfinite(corners).all():
        raise InputError(f"{path}: no triangles, or coordinates that are not finite")
    rows = np.ascontiguousarray(corners + 0.0, np.float32).view("V12").ravel()
    _, first, index = np.unique(rows, return_index=True, return_inverse=True)
    return Mesh(corners[first] + np.array(origin), index.reshape(-1, 3))
