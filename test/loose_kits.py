"""Small kits with known answers, drawn in millimetres."""

import trimesh
from shapes import assemble, box, rod

from zap.assembly.read.kit import Kit
from zap.bench.recovery import GroundTruth, thrown
from zap.deadline import Deadline
from zap.loose.infer import infer
from zap.options import Options


def pegboard(holes):
    """A board with blind holes at these x, none of them symmetric, and a peg in the first."""
    board = box(0, 100, 0, 40, 0, 15)
    for x in holes:
        board -= rod(5.2, 5, 16).translate((x, 15, 0))
    return {"board": board, "peg": (rod(5, 5, 15) + rod(8, 15, 30)).translate((holes[0], 15, 0))}


def recovered(truth, seed=0):
    """Throw the parts about. Gives the inference, and the rank of the truth among its choices."""
    kit, true = thrown(truth, seed)
    inference, _ = infer(Kit(kit), Options(), Deadline())
    judge = GroundTruth(true, 0.01 * truth.size)
    return inference, judge.rank([judge.posed(kit, choice) for choice in inference.choices])


def write_kit(folder, solids, settings=""):
    """One STL file for each part, where it was drawn."""
    folder.mkdir()
    for part in assemble(solids).parts:
        trimesh.Trimesh(part.mesh.vertices * 1000, part.mesh.faces).export(
            folder / f"{part.name}.stl"
        )
    (folder / "assembly.yaml").write_text(f"units: mm\n{settings}")
    return folder
