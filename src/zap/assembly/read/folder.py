"""A folder with a file for each part: in place, or placed by a JSON file beside them.

That is ASAP's `config.json`, or Assemble-Them-All's `translation.json`.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from zap.arrays import Floats, Vector
from zap.assembly.contents import contents_of
from zap.assembly.read import limits
from zap.assembly.read.flatten import placed
from zap.assembly.read.formats import READERS, read_file, read_step_files
from zap.assembly.read.tree import CadNode, Document, left_out, naming, transformed
from zap.assembly.repair import concatenate
from zap.assembly.userfile import load_user_file, suggest
from zap.deadline import Deadline
from zap.errors import InputError

_OTHER_FORMATS = (".dae", ".fbx", ".off", ".iges", ".igs", ".wrl", ".amf", ".3ds", ".x_t")


@dataclass(frozen=True)
class _AsapPart:
    final_state: tuple[float, ...]  # x, y, z, then fixed-axis xyz Euler radians
    initial_state: Any = None

    def __post_init__(self) -> None:
        if len(self.final_state) not in (3, 6):
            raise ValueError("`final_state` must be x, y, z and three angles")

    @property
    def matrix(self) -> Floats:
        from scipy.spatial.transform import Rotation  # slow to import

        matrix = np.eye(4)
        matrix[:3, :3] = Rotation.from_euler("xyz", self.final_state[3:] or (0, 0, 0)).as_matrix()
        matrix[:3, 3] = self.final_state[:3]
        return matrix


def part_files(folder: Path) -> list[Path]:
    """The files that can be read, in the order of their names."""
    files = [
        path for path in _entries(folder) if path.suffix.lower() in READERS and not path.is_dir()
    ]
    if not files:
        raise InputError(f"{folder}: the folder has no file of the types {', '.join(READERS)}")
    return files


def unread_files(folder: Path) -> tuple[str, ...]:
    """Notes on what may hold parts too."""
    entries = _entries(folder)
    foreign = (path.name for path in entries if path.suffix.lower() in _OTHER_FORMATS)
    inner = (p for p in entries if any(file.suffix.lower() in READERS for file in p.glob("*")))
    subfolders = (path.name for path in inner if not contents_of(path))
    return (
        *left_out("Left out because their format cannot be read", foreign),
        *left_out("Left out because subfolders are not read", subfolders),
    )


def read_parts(
    folder: Path,
    files: list[Path],
    ignored: list[Path],
    deadline: Deadline,
    tolerance: float | None,
) -> list[Document]:
    """One document for each file, holding one part that is named after the file."""
    with naming(folder):
        limits.PARTS.check(len(files))
    places = _places(folder, files, ignored)
    documents, triangles, steps = [], 0, read_step_files(files, deadline, tolerance)
    for path in files:
        document = steps.get(path) or read_file(path, deadline, tolerance, alone=False)
        node, matrix = _only_part(path, document.root)
        assert node.mesh
        triangles += len(node.mesh.faces)
        with naming(folder):
            limits.TRIANGLES.check(triangles)
        part = CadNode(path.stem, places.get(path.stem, np.eye(4)) @ matrix, node.mesh, node.color)
        documents.append(replace(document, root=part))
    return documents


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _only_part(path: Path, root: CadNode) -> tuple[CadNode, Floats]:
    """The bodies of one product are one part here, whether or not they touch."""
    leaves = list(placed(root))
    if len(leaves) == 1:
        return leaves[0][:2]
    if len({parents for _, _, parents in leaves}) != 1 or not all(n.is_body for n, *_ in leaves):
        raise InputError(
            f"{path}: a file in a folder of parts must hold one part, not {len(leaves)}. "
            "Give this file as the source, or put it under `ignore` in assembly.yaml."
        )
    mesh = concatenate([transformed(node.mesh, matrix) for node, matrix, _ in leaves if node.mesh])
    return replace(leaves[0][0], mesh=mesh), np.eye(4)


def _places(folder: Path, files: list[Path], ignored: list[Path]) -> dict[str, Floats]:
    if (config := folder / "config.json").exists():
        entries, wanted = load_user_file(config, dict[str, _AsapPart]), "`final_state`"
    elif (config := folder / "translation.json").exists():
        shifts, wanted = load_user_file(config, dict[str, Vector]), "translation"
        entries = {name: _AsapPart(shift) for name, shift in shifts.items()}
    else:
        return {}
    names = [path.stem for path in files + ignored]
    for name in entries:
        if name not in names:
            raise InputError(f"{config}: part {name!r} has no file. {suggest(name, names)}")
    for path in files:
        if path.stem not in entries:
            raise InputError(
                f"{config}: there is no {wanted} for {path.name}. "
                "Add one, or put the file under `ignore` in assembly.yaml."
            )
    return {name: entry.matrix for name, entry in entries.items()}
