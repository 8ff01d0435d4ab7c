"""Time the measured dossiers, and count those whose text for a model changes when parts move."""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from zap.assembly.model import Assembly, Mesh
from zap.assembly.read import read_assembly
from zap.deadline import Deadline
from zap.vlm.briefing import describe
from zap.vlm.dossiers import measure_parts


def told(assembly: Assembly) -> dict[tuple[str, ...], object]:
    return {each.parts: describe(each) for each in measure_parts(assembly.parts, Deadline())}


def thrown(assembly: Assembly, precision: type[np.floating]) -> Assembly:
    """Each part with its coordinates rewritten at a random pose."""
    random, parts = np.random.default_rng(0), []
    for part in assembly.parts:
        vertices = Rotation.random(random_state=random).apply(part.placed.vertices)
        vertices += random.uniform(-0.5, 0.5, 3) * assembly.size
        mesh = Mesh(vertices.astype(precision).astype(np.float64), part.mesh.faces)
        parts.append(replace(part, mesh=mesh))
    return replace(assembly, parts=tuple(parts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="assemblies, with their manifest.json")
    folder = parser.parse_args().folder
    rows = []
    print("assembly, triangles, dossiers, CPU ms, changed in double, changed in single precision")
    for entry in json.loads((folder / "manifest.json").read_text()):
        assembly = read_assembly(folder / entry["name"] / entry["file"], entry["units"] or None)
        start = time.process_time()
        measure_parts(assembly.parts, Deadline())
        milliseconds = round(1000 * (time.process_time() - start))
        before = told(assembly)
        moved = (told(thrown(assembly, precision)) for precision in (np.float64, np.float32))
        changed = [sum(after.get(key) != before[key] for key in before) for after in moved]
        triangles = sum(len(part.mesh.faces) for part in assembly.parts)
        rows.append((triangles, len(before), milliseconds, *changed))
        print(entry["name"], *rows[-1], sep=", ")
    for name, summary in (("median", np.median), ("most", np.max), ("total", np.sum)):
        print(name, *summary(rows, axis=0), sep=", ")


if __name__ == "__main__":
    main()
