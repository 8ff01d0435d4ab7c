"""What to print for a plan: its parts and its fixture, as STL files in millimetres."""

import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import trimesh

from zap.assembly.contents import KIT_LIST
from zap.assembly.model import Mesh
from zap.assembly.plan import Plan
from zap.assembly.pose import IDENTITY, Pose
from zap.cell.load import cell_from
from zap.cell.resting import lying, resting_directions
from zap.errors import InputError
from zap.files import write_whole
from zap.geometry.symmetry import identical_parts
from zap.robot.planning.fixture import fixture_for


class Item(NamedTuple):
    file: str
    parts: tuple[str, ...]  # one name for each copy
    content: bytes


def kit_of(plan: Plan) -> list[Item]:
    """Each distinct part lies on its largest face. Only a robot-ready plan has a fixture."""
    items = []
    for number, kind in enumerate(identical_parts(plan.assembly.parts), 1):
        names = tuple(kind.members)
        stem = re.sub(r"\W+", "-", names[0])[:40].strip("-")
        pose = lying(kind.mesh, resting_directions(kind.mesh)[0])
        items.append(Item(f"{number:02}-{stem}-x{len(names)}.stl", names, stl_of(kind.mesh, pose)))
    if plan.steps and plan.cell and plan.placement:
        cell, base = cell_from(plan.cell), plan.steps[0].onto
        fixture = fixture_for(cell, plan.assembly, base, plan.placement, printed=True)
        items.append(Item("fixture-x1.stl", ("fixture",), stl_of(fixture.mesh, IDENTITY)))
    return items


def write_kits(kits: Mapping[Path, list[Item]]) -> None:
    """Write each folder's files and their list, or none. No file that differs is overwritten."""
    files = {folder / item.file: item.content for folder, items in kits.items() for item in items}
    files |= {folder / KIT_LIST: _list(items) for folder, items in kits.items()}
    try:
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise InputError(f"{path}: differs from this kit; move it, or give --out")
        for folder in kits:
            folder.mkdir(parents=True, exist_ok=True)
        write_whole(files)
    except OSError as error:
        raise InputError(f"{min(kits)}: cannot write the kit: {error.strerror}") from error


def _list(items: list[Item]) -> bytes:
    table = io.StringIO()
    rows = [(item.file, len(item.parts), " ".join(item.parts)) for item in items]
    csv.writer(table).writerows([("file", "quantity", "parts"), *rows])
    return table.getvalue().encode()


def stl_of(mesh: Mesh, pose: Pose) -> bytes:
    scaled = trimesh.Trimesh(1000 * pose.apply(mesh.vertices), mesh.faces, process=False)
    return bytes(scaled.export(file_type="stl"))
