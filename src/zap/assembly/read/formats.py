"""Read one file, whatever its format. Each reader's libraries are imported only when needed."""

import pkgutil
import zipfile
from functools import partial
from pathlib import Path

from zap.assembly.read import limits
from zap.assembly.read.child import read_in_child
from zap.assembly.read.tree import Document, naming
from zap.deadline import Deadline
from zap.errors import InputError

_STEP = "step:read_step"
READERS = {
    ".stl": "meshes:read_stl",
    ".obj": "meshes:read_obj",
    ".ply": "meshes:read_with_trimesh",
    ".step": _STEP,
    ".stp": _STEP,
    ".stpz": _STEP,
    ".glb": "gltf:read_gltf",
    ".gltf": "gltf:read_gltf",
    ".3mf": "threemf:read_3mf",
}
_QUICK_BYTES = 12_000_000  # a larger file can take over a second, so it must be interruptible


def read_file(path: Path, deadline: Deadline, tolerance: float | None, alone: bool) -> Document:
    """A file that is `alone` is the whole source, and not one part in a folder."""
    deadline.check()
    suffix = path.suffix.lower()
    with naming(path):
        if suffix not in READERS:
            raise InputError(f"not a format that can be read. Use one of {', '.join(READERS)}")
        if READERS[suffix] == _STEP:
            _size(path)
            return read_in_child(partial(_read, tolerance=tolerance), path, deadline)
        reader = partial(_read, by_object=alone) if suffix == ".obj" else _read
        return read_in_child(reader, path, deadline) if _size(path) > _QUICK_BYTES else reader(path)


def read_step_files(
    files: list[Path], deadline: Deadline, tolerance: float | None
) -> dict[Path, Document]:
    """Those of one folder's files that are STEP, all in one child, which is slow to start."""
    steps = [path for path in files if READERS[path.suffix.lower()] == _STEP]
    if not steps:
        return {}
    with naming(steps[0].parent):
        reader = partial(_read_each, [path.name for path in steps], tolerance)
        return read_in_child(reader, steps[0].parent, deadline)


def _read_each(names: list[str], tolerance: float | None, folder: Path) -> dict[Path, Document]:
    documents = {}
    for name in names:
        with naming(Path(name)):
            _size(folder / name)
            documents[folder / name] = _read(folder / name, tolerance=tolerance)
    return documents


def _size(path: Path) -> int:
    """How many bytes there are to read. zipfile never unpacks more than an archive declares."""
    size = path.stat().st_size
    if size == 0:
        raise InputError("the file is empty")
    limits.FILE_BYTES.check(size)
    if path.suffix.lower() == ".3mf":
        try:
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
        except zipfile.BadZipFile as error:
            raise InputError("not a 3MF archive, or cut off") from error
        limits.UNPACKED_BYTES.check(unpacked)
        if unpacked > _QUICK_BYTES:
            limits.EXPANSION.check(unpacked / size)
        return unpacked
    if path.suffix.lower() == ".gltf":
        return size + sum(buffer.stat().st_size for buffer in path.parent.glob("*.bin"))
    return size


def _read(path: Path, **options: float | None) -> Document:
    try:
        reader = pkgutil.resolve_name(f"{__package__}.{READERS[path.suffix.lower()]}")
        document: Document = reader(path, **options)
    except InputError:
        raise
    except ImportError as error:
        hint = ". On Debian or Ubuntu: sudo apt-get install libgl1" * ("libGL" in str(error))
        raise InputError(f"the importer cannot be loaded: {error}{hint}") from error
    except OSError as error:
        raise InputError(str(error)) from error
    except Exception as error:  # on damaged files, parsers raise errors of every type
        kind, detail = path.suffix[1:].upper(), " ".join(str(error).split())[:200]
        raise InputError(f"not a valid {kind} file, or cut off ({detail})") from error
    return document
