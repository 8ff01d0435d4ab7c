"""How time and memory grow with parts and triangles, on generated racks of pinned plates.

python bench/scale.py
"""

import math
import os
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from manifold3d import Manifold
from trimesh import Trimesh

from zap import Options
from zap.bench.cases import Case
from zap.bench.run import BenchSettings, run_cases

SIZES = [(30, 30_000), (30, 300_000), (100, 1_000_000), (300, 300_000), (300, 3_000_000)]


def rack(parts):
    """Layers of a plate, four spacers on it, and in each spacer a pin that stands in the plate."""
    places = [(x, y) for x in (-40, 40) for y in (-40, 40)]
    columns = math.ceil(parts / 9 / 6)
    solids = [Manifold.cube((130 * columns, 130, 10)).translate((-65, -65, -10))]
    for layer in range(math.ceil(parts / 9)):
        offset = np.array([130 * (layer % columns), 0, 40 * (layer // columns)])
        plate, others = Manifold.cube((120, 120, 10)).translate((-60, -60, 0)), []
        for x, y in places:
            pin, hole = (Manifold.cylinder(30, r, r, 48).translate((x, y, 5)) for r in (5, 5.2))
            spacer = Manifold.cylinder(30, 12, 12, 48).translate((x, y, 10))
            plate -= hole
            others += [pin, spacer - hole]
        solids += [solid.translate(offset) for solid in (plate, *others)]
    return solids[:parts]


def write(folder, parts, triangles):
    folder.mkdir()
    total = 0
    for index, solid in enumerate(rack(parts)):
        mesh = solid.refine(max(1, round(math.sqrt(triangles / parts / solid.num_tri())))).to_mesh()
        total += len(mesh.tri_verts)
        Trimesh(mesh.vert_properties, mesh.tri_verts, process=False).export(folder / f"{index}.stl")
    return total


def main():
    print("| Parts | Triangles | Outcome | CPU time | Memory |\n|--:|--:|---|--:|--:|")
    for parts, triangles in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch, "rack")
            total = write(source, parts, triangles)
            job = BenchSettings(Options(units="mm"), Path(scratch, "plans"), check=False)
            (row,) = run_cases([Case("rack", source)], job, workers=1)
        cost = f"{row.seconds:.1f} s | {row.megabytes:.0f} MB"
        print(f"| {parts} | {total:,} | {row.outcome} | {cost} |", flush=True)


if __name__ == "__main__":
    main()
