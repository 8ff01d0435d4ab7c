"""Puts a plan's files on disk without ever leaving half a plan or losing a user's file.

Every byte goes to a hidden stage first. Then files are only renamed, and the rename of `plan.json`
is the moment at which the new plan takes over. The folder itself stays, since it may be a mount
point or a shell's working directory.
"""

import contextlib
import fcntl
import os
import secrets
import shutil
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path

from zap.assembly import previous
from zap.assembly.contents import INDEX, REPORT, contents_of, inside
from zap.errors import InputError
from zap.files import user_path, write_whole

_STAGE = ".zap-stage"


def require_writable(folder: Path) -> None:
    """Raise `InputError` unless `folder` is new, empty or a plan, and can be written."""
    folder = user_path(folder)
    with _explained(folder):
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise InputError(f"{nearest}: not a folder")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"{nearest}: this folder is read-only")
        if nearest == folder and _owned(folder) is None:
            raise InputError(f"{folder}: not empty and not a plan; choose a new or empty folder")
        previous.require_room(folder)


def commit(
    folder: Path,
    index: bytes,
    meshes: Mapping[str, bytes],
    extras: Mapping[str, bytes],
    has_steps: bool,
) -> tuple[str, ...]:
    """Write a plan, and say where the earlier one is. A mesh's path must depend on its content."""
    require_writable(folder)
    rest = {INDEX: index, **extras}  # in the order of their renames
    for name in (*meshes, *rest):
        inside(folder, name)
    with _explained(folder):
        if folder.exists():
            with _locked(folder):
                _refuse_overwriting(folder, extras)
                return _update(folder, meshes, rest, has_steps)
        beside = folder.with_name(f"{_STAGE}-{secrets.token_hex(4)}")
        with _staged(beside, {**meshes, **rest}) as stage:
            stage.rename(folder)
    return ()


def amend(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace some files of the plan that is there."""
    with _explained(folder), _locked(folder):
        write_whole({inside(folder, name): content for name, content in files.items()})


def _listed(folder: Path) -> set[str] | None:
    """The files that the plan in `folder` calls its own. None if there is no plan."""
    contents = contents_of(folder)
    return set(contents.files) if contents else None


def _owned(folder: Path) -> set[str] | None:
    """The files of the earlier plan and of a killed write. None if the folder is not ours."""
    earlier, killed = _listed(folder), _listed(folder / _STAGE)
    empty = all(path.name == _STAGE for path in folder.iterdir())
    if earlier is None and not empty and (killed is None or (folder / INDEX).exists()):
        return None
    return (earlier or set()) | (killed or set())


def _refuse_overwriting(folder: Path, extras: Mapping[str, bytes]) -> None:
    ours = {REPORT, *(_listed(folder) or ())}
    for name in extras:
        if (folder / name).is_dir() or (name not in ours and os.path.lexists(folder / name)):
            raise InputError(f"{folder / name}: in the way of the new plan's file; move it")


def _update(
    folder: Path, meshes: Mapping[str, bytes], rest: Mapping[str, bytes], has_steps: bool
) -> tuple[str, ...]:
    files = {**meshes, **rest}
    stale = (_owned(folder) or set()) - set(files)
    shutil.rmtree(folder / _STAGE, ignore_errors=True)
    with _staged(folder / _STAGE, files) as stage:
        displacement = previous.prepare(folder, stage, has_steps)
        for parent in {(folder / name).parent for name in files}:
            parent.mkdir(parents=True, exist_ok=True)
        first, last = ([(stage / name, folder / name) for name in each] for each in (meshes, rest))
        renames = deque([*first, *displacement.renames, *last])
        try:
            _rename(renames)
        except KeyboardInterrupt:
            _rename(renames)  # too late to go back
            raise
    if displacement.obsolete:
        shutil.rmtree(displacement.obsolete, ignore_errors=True)
    for name in stale:
        with contextlib.suppress(OSError, InputError):
            if inside(folder, name) != inside(folder, INDEX):
                (folder / name).unlink()
                (folder / name).parent.rmdir()  # fails unless it is empty now
    return displacement.notes


def _rename(pending: deque[previous.Rename]) -> None:
    """After an interruption, it can be called again."""
    while pending:
        old, new = pending[0]
        if os.path.lexists(old):
            old.replace(new)
        pending.popleft()


@contextlib.contextmanager
def _staged(stage: Path, files: Mapping[str, bytes]) -> Iterator[Path]:
    try:
        for name, content in files.items():
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).write_bytes(content)
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two writers take turns."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{folder}: cannot write the plan: {error.strerror}") from error
