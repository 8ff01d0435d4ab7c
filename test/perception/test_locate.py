import io
import math
from dataclasses import replace

import numpy as np
import pytest
from manifold3d import Manifold
from PIL import Image
from seen_shapes import bracket, flange, mesh_of, moved, random_pose

from zap.assembly.model import Part
from zap.assembly.pose import Pose
from zap.assembly.read import read_assembly
from zap.cell.load import load_cell
from zap.cell.model import Solid
from zap.geometry.symmetry import identical_parts, symmetry_of
from zap.perception.confirm import confirm_placed
from zap.perception.locate import locate_parts
from zap.perception.results import HIGH_CONFIDENCE, PerceptionError
from zap.sim.cameras import photograph
from zap.sim.scatter import scatter
from zap.sim.scene import TABLE_COLOR

CELL = load_cell()
BRACKET = Part("bracket", mesh_of(bracket()), color=(0.8, 0.2, 0.1))
FLANGE = Part("flange", mesh_of(flange(5)))
BRICK = Part("brick", mesh_of(Manifold.cube((40, 25, 15))), color=(0.2, 0.3, 0.8))
KIT = [BRACKET, FLANGE, BRICK]
PLACES = {"bracket": Pose(0.4, 0.0), "flange": Pose(0.55, 0.2), "brick": Pose(0.38, 0.25)}


def assert_found(parts, truth, found, within=0.001):
    assert [seen.name for seen in found] == [part.name for part in parts]
    poses = {seen.name: seen.pose for seen in found}
    for kind in identical_parts(parts):
        for name, onto in kind.members.items():
            distance, angle = min(
                symmetry_of(kind.mesh).error(truth[name] @ onto, poses[twin] @ other)
                for twin, other in kind.members.items()
            )
            assert distance < within and angle < math.radians(2), name


def error_of(frames, parts):
    with pytest.raises(PerceptionError) as caught:
        locate_parts(frames, CELL, parts)
    assert Image.open(io.BytesIO(caught.value.picture)).width >= 1280
    return caught.value


def problems_of(frames, parts):
    return [(problem.kind, problem.parts) for problem in error_of(frames, parts).problems]


@pytest.fixture(scope="module")
def frames():
    return photograph(CELL, KIT, PLACES)


@pytest.mark.parametrize("name", ["lamp", "stool", "car"])
def test_examples_are_found_despite_calibration_error(name):
    parts = read_assembly(f"example:{name}").parts
    truth = scatter(parts, CELL.parts_area, seed=7)
    found = locate_parts(photograph(CELL, parts, truth, calibration_error=0.0005), CELL, parts)
    assert_found(parts, truth, found)
    assert min(seen.confidence for seen in found) >= HIGH_CONFIDENCE


def test_each_crop_shows_its_part(frames):
    crops = locate_parts(frames, CELL, KIT)[0].crops
    assert list(crops) == ["front", "side", "top"]
    for crop in crops.values():
        assert 0.1 < np.mean(crop[..., 0] > 2.0 * crop[..., 1]) < 0.7


def test_twins_baked_at_other_poses_and_a_mirror_image():
    twin = Part("twin", moved(BRACKET.mesh, random_pose(1)))
    parts = [BRACKET, twin, Part("mirrored", mesh_of(bracket().mirror((1, 0, 0))))]
    truth = scatter(parts, CELL.parts_area, seed=2)
    assert_found(parts, truth, locate_parts(photograph(CELL, parts, truth), CELL, parts))


def test_parts_of_the_tables_colour_are_found_by_depth():
    parts = [replace(part, color=TABLE_COLOR) for part in (BRACKET, BRICK)]
    found = locate_parts(photograph(CELL, parts, PLACES), CELL, parts)
    assert_found(parts, PLACES, found, within=0.002)


def test_a_hidden_pocket_gives_low_confidence_and_the_other_pose():
    pocket = Manifold.cube((15, 15, 8)).translate((5, 12.5, 0))
    block = Part("block", mesh_of(Manifold.cube((70, 40, 20)) - pocket))
    truth = {"block": Pose(0.45, 0.1)}
    (seen,) = locate_parts(photograph(CELL, [block], truth), CELL, [block])
    assert seen.confidence <= 0.6
    poses = (seen.pose, *seen.alternatives)
    assert min(symmetry_of(block.mesh).error(pose, truth["block"])[1] for pose in poses) < 0.03


def test_parts_that_differ_only_underneath_are_not_guessed():
    plain = Manifold.cube((70, 40, 20))
    pocket = Manifold.cube((30, 20, 8)).translate((20, 10, 0))
    parts = [Part("a", mesh_of(plain - pocket)), Part("b", mesh_of(plain))]
    frames = photograph(CELL, parts, {"a": Pose(0.4, 0.0), "b": Pose(0.5, 0.2)})
    problems = problems_of(frames, parts)
    assert [(kind, set(names)) for kind, names in problems] == [("unrecognised", {"a", "b"})] * 2


def test_missing(frames):
    error = error_of(frames, [*KIT, replace(BRICK, name="brick_2")])
    assert str(error) == "'brick_2' is missing from the parts area"
    assert len(error.found) == 3


def test_extra(frames):
    (problem,) = error_of(frames, [BRACKET, BRICK]).problems
    assert problem.kind == "extra"
    assert problem.position[:2] == pytest.approx((0.55, 0.2), abs=0.015)


def test_one_too_many():
    frames = photograph(CELL, [BRICK, replace(BRICK, name="flange")], PLACES)
    assert problems_of(frames, [BRICK]) == [("extra", ("brick",))]


@pytest.mark.parametrize("instead", [flange(6), flange(5).scale((1.1, 1.1, 1))])
def test_a_similar_part_is_unrecognised(frames, instead):
    expected = [BRACKET, Part("other", mesh_of(instead)), BRICK]
    assert problems_of(frames, expected) == [("unrecognised", ("other",))]


def test_touching():
    frames = photograph(CELL, KIT, PLACES | {"brick": Pose(0.585, 0.19)})
    assert problems_of(frames, KIT) == [("touching", ("flange", "brick"))]


def test_a_faulty_camera_is_named(frames):
    front, side, top = frames
    knocked = replace(top.camera, pose=Pose(z=0.012) @ top.camera.pose)
    for faulty, message in (
        (replace(top, depth=np.zeros_like(top.depth)), "does not see the table"),
        (replace(top, depth=top.depth[:480, :848]), "aligned depth"),
        (replace(top, camera=knocked), "12 mm off"),
    ):
        error = str(error_of((front, side, faulty), KIT))
        assert "camera 'top'" in error and message in error


def test_mid_build_masks_the_work_and_an_arm_over_the_parts():
    base, stem, *loose = read_assembly("example:lamp").parts
    work = [Solid(part.mesh, CELL.fixture.pose @ part.pose) for part in (base, stem)]
    arm = Solid(mesh_of(Manifold.cube((90, 500, 90))), Pose(0.27, -0.2, 0.2))
    truth = scatter(loose, replace(CELL.parts_area, low=(0.4, -0.12)), seed=3)
    frames = photograph(CELL, loose, truth, [*work, arm], calibration_error=0.0005)
    assert_found(loose, truth, locate_parts(frames, CELL, loose, [*work, arm]))
    assert {kind for kind, _ in problems_of(frames, loose)} == {"extra"}


@pytest.mark.parametrize(
    ("error", "verdict"),
    [
        (Pose(), "seated"),
        (Pose(z=0.003), "misplaced"),
        (Pose(x=0.003), "misplaced"),
        (Pose(qz=math.sin(0.1), qw=math.cos(0.1)), "misplaced"),
        (Pose(y=0.4), "absent"),
    ],
)
def test_the_cameras_confirm_a_placed_part(error, verdict):
    parts = read_assembly("example:lamp").parts
    *work, bulb, _ = [Solid(part.mesh, CELL.fixture.pose @ part.pose) for part in parts]
    actual = Solid(bulb.mesh, bulb.pose @ error)
    frames = photograph(CELL, [], {}, [*work, actual], calibration_error=0.0005)
    assert confirm_placed(frames, CELL, bulb, work).verdict == verdict


def test_a_covered_part_is_not_confirmed():
    cover = Solid(mesh_of(Manifold.cube((80, 80, 40))), CELL.fixture.pose @ Pose(-0.02, -0.02))
    frames = photograph(CELL, [], {}, [cover])
    brick = Solid(BRICK.mesh, CELL.fixture.pose)
    assert confirm_placed(frames, CELL, brick, [cover]).verdict == "hidden"
