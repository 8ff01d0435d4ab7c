"""What every interface relies on: the phases, and that only a checked plan comes out."""

import threading
from dataclasses import replace

import pytest
from hand_plans import DOWN, box, hand_plan, lidded_box, moves
from robot_kits import two_pegs

from zap import Cancelled, InputError, Options, check_plan, pipeline, read_plan
from zap.assembly.assumption import Assumption
from zap.assembly.folder import write_plan
from zap.assembly.plan import Connection
from zap.assembly.pose import Pose
from zap.cell.load import load_cell
from zap.confirmation import confirmed
from zap.deadline import Deadline
from zap.errors import OutOfTime
from zap.pipeline import Phase
from zap.services import LocalServices


class Recorder(pipeline.Listener):
    def __init__(self):
        self.phases = []

    def on_phase(self, phase):
        self.phases.append(phase)

    def on_problem(self, problem):
        self.search_time = problem.deadline.remaining


def overhangs(count):
    """Blocks that are only set against a post's sides, claimed to be stable."""
    solids = {"post": box((-20, -100, 0), (20, 100, 100))}
    for n in range(count):
        solids[f"block_{n}"] = box((20, 50 * n - 90, 60), (50, 50 * n - 60, 90))
    return hand_plan(solids, [(name, DOWN) for name in list(solids)[1:]], "stable")


def passes_from_its_folder(plan, folder):
    write_plan(plan, folder)
    return check_plan(read_plan(folder)).faults == ()


def test_a_sound_plan_keeps_its_steps_and_level():
    plan = lidded_box()
    answer = confirmed(plan, Deadline())
    assert (answer.status, answer.level, answer.steps) == ("planned", "stable", plan.steps)
    assert answer.notes == ()


def test_a_part_that_would_fall_is_held(tmp_path):
    plan = confirmed(overhangs(1), Deadline())
    assert (plan.level, plan.steps[0].hold) == ("stable", ("block_0",))
    assert passes_from_its_folder(plan, tmp_path)


def test_too_many_holds_lower_the_level_with_a_note(tmp_path):
    plan = confirmed(overhangs(3), Deadline())
    assert (plan.status, plan.level, len(plan.steps[-1].hold)) == ("planned", "sequenced", 3)
    assert "lowered from stable to sequenced" in plan.notes[-1]
    assert passes_from_its_folder(plan, tmp_path)


def test_a_collision_is_refused_with_the_checks_reason():
    wrong = lidded_box(("lid", "cube"))
    plan = confirmed(wrong, Deadline())
    assert (plan.status, plan.level, plan.steps) == ("no_plan", None, ())
    assert set(plan.blocked.parts) == {"cube", "lid"}
    assert "independent check: step 2" in plan.blocked.reason
    assert plan.blocked.rejections[0].path == wrong.steps[1].path


def test_a_collision_of_parts_that_overlap_as_drawn_becomes_an_assumption(tmp_path):
    bar = box((0, 0, 0), (100, 20, 10)) + box((70, 9, 9), (72, 11, 11))
    solids = {"bar": bar, "block": box((20, 5, 9.5), (30, 15, 20))}
    steps, overlaps = [("block", moves((150, 0, 0)))], [("bar", "block", 0.5)]
    plan = confirmed(hand_plan(solids, steps, overlaps=overlaps), Deadline())
    assert (plan.status, [each.kind for each in plan.assumptions]) == ("conditional", ["clash"])
    assert passes_from_its_folder(plan, tmp_path)


def test_an_unchecked_plan_is_not_given_out():
    plan = confirmed(lidded_box(), Deadline.after(0))
    assert (plan.status, plan.steps) == ("out_of_budget", ())
    assert "checked" in plan.blocked.reason


def test_a_conditional_plan_is_checked_and_stays_conditional():
    glue = Assumption("joint", ("lid", "box"), "Nothing else keeps it on.")
    sound, wrong = (
        confirmed(replace(lidded_box(order), status="conditional", assumptions=(glue,)), Deadline())
        for order in (("cube", "lid"), ("lid", "cube"))
    )
    assert (sound.status, sound.level) == ("conditional", "stable")
    assert wrong.status == "no_plan"


def test_wrong_connections_are_corrected(tmp_path):
    right = lidded_box()
    wrong = (Connection(("box", "cube"), "press", True), Connection(("cube", "lid"), "press", True))
    plan = confirmed(replace(right, connections=wrong), Deadline())
    assert (plan.level, plan.steps) == ("stable", right.steps)
    assert sorted((*sorted(each.parts), each.holds) for each in plan.connections) == [
        ("box", "cube", False),
        ("box", "lid", False),
    ]
    assert passes_from_its_folder(plan, tmp_path)


@pytest.mark.parametrize(("sunk", "listed"), [(0.5, ()), (0.5, (0.9,)), (0, (0.9,)), (3, ())])
def test_an_overlap_is_listed_as_measured_unless_it_is_too_deep(sunk, listed):
    solids = {"slab": box((-50, -50, 0), (50, 50, 20)), "top": box((0, 0, 20 - sunk), (30, 30, 50))}
    overlaps = [("slab", "top", depth) for depth in listed]
    plan = confirmed(hand_plan(solids, [("top", DOWN)], overlaps=overlaps), Deadline())
    assert plan.status == ("planned" if sunk < 1 else "no_plan")
    depths = [1000 * each.depth for each in plan.interferences]
    assert depths == pytest.approx([sunk] if 0 < sunk < 1 else [], abs=0.01)


def test_a_plan_that_fails_for_the_robot_is_refused_and_not_lowered():
    found = replace(two_pegs(), level="stable", cell=None, placement=None, notes=())
    first, *rest = found.steps
    beside = tuple(replace(grasp, pose=Pose(z=0.2) @ grasp.pose) for grasp in first.grasps)
    missed = replace(found, steps=(replace(first, grasps=beside), *rest))
    for plan in (missed, overhangs(1)):
        answer = confirmed(plan, Deadline(), load_cell())
        assert (answer.status, answer.steps, answer.notes) == ("no_plan", (), ())
        assert answer.blocked.reason.startswith("There is no robot-ready plan.")


def test_the_check_has_a_phase_and_a_share_of_the_time(tmp_path):
    heard = Recorder()
    pipeline.run("example:lamp", Options(time_limit=1000), tmp_path, heard)
    assert heard.phases == [phase for phase in Phase if phase is not Phase.CAPTURING]
    assert 500 < heard.search_time < 800


def test_a_cancel_during_the_check_saves_nothing(tmp_path):
    cancel = threading.Event()

    class Cancelling(pipeline.Listener):
        def on_phase(self, phase):
            if phase is Phase.CHECKING:
                cancel.set()

    with pytest.raises(Cancelled):
        pipeline.run("example:lamp", Options(), tmp_path / "plan", Cancelling(), cancel)
    assert not (tmp_path / "plan").exists()


def test_the_parsers_notes_outlast_the_time_limit():
    class Slow(LocalServices):
        def parse(self):
            return replace(super().parse(), notes=("The model did not know the bulb.",))

        def verifier(self):
            raise OutOfTime

    plan = pipeline.run("example:lamp", Options(), None, Recorder(), connect=Slow)
    assert (plan.status, plan.notes) == ("out_of_budget", ("The model did not know the bulb.",))


def test_a_source_that_is_not_read_in_time_is_named(tmp_path):
    source = __file__.replace("test_pipeline.py", "assembly/pinned_plates.step")
    with pytest.raises(InputError, match=r"pinned_plates\.step: could not be read") as raised:
        pipeline.run(source, Options(time_limit=1e-6), tmp_path, Recorder())
    assert isinstance(raised.value, OutOfTime)
