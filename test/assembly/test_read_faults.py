"""Bad and oversized input gets one message, soon."""

import json
import resource
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import trimesh

from zap.assembly.read import child, limits, read_assembly
from zap.deadline import Deadline
from zap.errors import InputError, OutOfTime

STEP = Path(__file__).parent / "pinned_plates.step"
BALL = trimesh.creation.icosphere(1)


def exported(kind):
    content = STEP.read_bytes() if kind == "step" else BALL.export(file_type=kind)
    return content.encode() if isinstance(content, str) else content


@pytest.mark.parametrize("kind", ["stl", "stl_ascii", "obj", "ply", "glb", "3mf", "step"])
@pytest.mark.parametrize("fault", ["empty", "cut", "page"])
def test_a_damaged_file_is_named(tmp_path, kind, fault):
    whole = exported(kind)
    content = {"empty": b"", "cut": whole[: len(whole) // 2], "page": b"<p>Not found</p>\n" * 20}
    BALL.export(tmp_path / "good.stl")
    name = f"bad.{kind.removesuffix('_ascii')}"
    (tmp_path / name).write_bytes(content[fault])
    with pytest.raises(InputError, match=f"{name}: .*(empty|cut off|no triangles|not a|NaN)"):
        read_assembly(tmp_path, "mm")


@pytest.mark.parametrize("kind", ["stl", "obj", "ply", "glb"])
def test_nan_coordinates(tmp_path, kind):
    vertices = np.r_[[[np.nan, 0, 0]], BALL.vertices[1:]]
    trimesh.Trimesh(vertices, BALL.faces, process=False).export(tmp_path / f"bad.{kind}")
    with pytest.raises(InputError, match=f"bad.{kind}: .*NaN"):
        read_assembly(tmp_path, "mm")


def test_sources_that_are_no_assembly(tmp_path):
    with pytest.raises(InputError, match="no file of the types"):
        read_assembly(tmp_path)
    with pytest.raises(InputError, match="No such file"):
        read_assembly(tmp_path / "missing.step")
    with pytest.raises(InputError, match="Did you mean 'stool'"):
        read_assembly("example:stol")
    BALL.export(tmp_path / "ball.stl")
    with pytest.raises(InputError, match="a single part, 'ball'"):
        read_assembly(tmp_path)


def gltf_with(path, nodes):
    files = trimesh.exchange.gltf.export_gltf(trimesh.Scene(BALL), embed_buffers=True)
    header = json.loads(files["model.gltf"]) | {"nodes": nodes, "scenes": [{"nodes": [0]}]}
    path.write_text(json.dumps(header))


def many_parts(path):
    gltf_with(path, [{"children": list(range(1, 6001))}] + [{"mesh": 0}] * 6000)


def inside_itself(path):
    gltf_with(path, [{"children": [1]}, {"children": [0], "mesh": 0}])


def doubling(path):
    gltf_with(path, [{"children": [n + 1] * 2} for n in range(40)] + [{"mesh": 0}])


def huge(path):
    with path.open("wb") as file:
        file.truncate(2 * 10**9)


def many_triangles(path):
    count = limits.TRIANGLES.most + 1
    with path.open("wb") as file:
        file.write(struct.pack("<80xI", count))
        file.truncate(84 + 50 * count)


def expanding(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("3D/3dmodel.model", b" " * 50_000_000)


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize(
    ("write", "suffix", "limit"),
    [
        (many_parts, "gltf", limits.PARTS),
        (inside_itself, "gltf", limits.NESTING),
        (doubling, "gltf", limits.NODES),
        (huge, "step", limits.FILE_BYTES),
        (many_triangles, "stl", limits.TRIANGLES),
        (expanding, "3mf", limits.EXPANSION),
    ],
)
def test_input_past_a_limit_is_refused_under_a_memory_and_time_cap(tmp_path, write, suffix, limit):
    write(path := tmp_path / f"big.{suffix}")
    command = [Path(sys.executable).with_name("zap"), "parts", path]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert done.returncode == 2
    assert done.stderr == f"zap: {path}: over the limit of {limit.most:,} {limit.what}\n"


@pytest.fixture
def importer(tmp_path, monkeypatch):
    """Puts a failing importer in the place of the child's own."""

    def replace(body):
        (tmp_path / "OCP.py").write_text(f"import os, time\n{body}\n")
        monkeypatch.syspath_prepend(tmp_path)

    return replace


def test_an_importer_that_crashes(importer):
    importer("os.kill(os.getpid(), 9)")
    with pytest.raises(InputError, match=r"pinned_plates\.step: the importer crashed"):
        read_assembly(STEP)


def test_an_importer_that_hangs_is_killed(importer, monkeypatch):
    importer("time.sleep(60)")
    children, start = [], subprocess.Popen
    monkeypatch.setattr(
        child.subprocess, "Popen", lambda *a, **k: children.append(start(*a, **k)) or children[-1]
    )
    with pytest.raises(OutOfTime):
        read_assembly(STEP, deadline=Deadline.after(0.5))
    monkeypatch.setattr(limits, "READ_SECONDS", 0.5)
    with pytest.raises(InputError, match="the importer did not finish"):
        read_assembly(STEP)
    assert [process.returncode for process in children] == [-9, -9]
