"""A folder with a file for each part: in place, or placed by ASAP's `config.json`."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Floats
from zap.assembly.read import limits
from zap.assembly.read.flatten import placed
from zap.assembly.read.formats import READERS, read_file
from zap.assembly.read.tree import CadNode, Document, naming
from zap.assembly.userfile import load_user_file, suggest
from zap.deadline import Deadline
from zap.errors import InputError

logger = logging.getLogger(__name__)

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
        matrix = np.eye(4)
        matrix[:3, :3] = Rotation.from_euler("xyz", self.final_state[3:] or (0, 0, 0)).as_matrix()
        matrix[:3, 3] = self.final_state[:3]
        return matrix


def part_files(folder: Path) -> list[Path]:
    """The files that can be read, in the order of their names."""
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    files = [path for path in entries if path.suffix.lower() in READERS and not path.is_dir()]
    if not files:
        raise InputError(f"{folder}: the folder has no file of the types {', '.join(READERS)}")
    for path in entries:
        if path.suffix.lower() in _OTHER_FORMATS:
            logger.warning("Left out because its format cannot be read: %s", path)
        elif path.is_dir() and any(inner.suffix.lower() in READERS for inner in path.glob("*")):
            logger.warning("Left out because subfolders are not read: %s", path)
    return files


def read_parts(
    folder: Path, files: list[Path], ignored: list[Path], deadline: Deadline
) -> list[Document]:
    """One document for each file, holding one part that is named after the file."""
    with naming(folder):
        limits.PARTS.check(len(files))
    places = _asap_places(folder / "config.json", files, ignored)
    documents, triangles = [], 0
    for path in files:
        document = read_file(path, deadline)
        leaves = [node for node in document.root.walk() if node.mesh]
        if len(leaves) != 1:
            raise InputError(
                f"{path}: a file in a folder of parts must hold one part, not {len(leaves)}. "
                "Give this file as the source, or put it under `ignore` in assembly.yaml."
            )
        ((node, matrix, _),) = placed(document.root)
        assert node.mesh
        triangles += len(node.mesh.faces)
        with naming(folder):
            limits.TRIANGLES.check(triangles)
        part = CadNode(path.stem, places.get(path.stem, np.eye(4)) @ matrix, node.mesh, node.color)
        documents.append(replace(document, root=part))
    return documents


def _asap_places(config: Path, files: list[Path], ignored: list[Path]) -> dict[str, Floats]:
    if not config.exists():
        return {}
    entries = load_user_file(config, dict[str, _AsapPart])
    names = [path.stem for path in files + ignored]
    for name in entries:
        if name not in names:
            raise InputError(f"{config}: part {name!r} has no file. {suggest(name, names)}")
    for path in files:
        if path.stem not in entries:
            raise InputError(
                f"{config}: there is no `final_state` for {path.name}. "
                "Add one, or put the file under `ignore` in assembly.yaml."
            )
    return {name: entry.matrix for name, entry in entries.items()}
