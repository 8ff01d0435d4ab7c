"""What RViz is sent, by RViz's rules."""

import math
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
import trimesh
import yaml
from hardware import screw
from ros_graph import PATIENCE, ZAP, Graph, call, eventually, listen, private_domain
from shapes import assemble, box, rod, solve
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import InteractiveMarkerFeedback, Marker, MarkerArray
from visualization_msgs.srv import GetInteractiveMarkers

import zap as library
from zap.assembly.plan import Stance
from zap.assembly.pose import Pose
from zap.cell.load import load_cell
from zap.nodes.client import Client
from zap.nodes.convert import pose_from_msg
from zap.nodes.rviz.drawing import Drawing
from zap.nodes.rviz.markers import MeshFiles, replacing
from zap.nodes.rviz.pages import SearchPages, pages_of
from zap.product.kinds import recognised
from zap.tools.shapes import mesh_of
from zap.twin.verdict import Verdict
from zap_interfaces.srv import Browse, LoadPlan

SCENE = "/zap/viewer/scene"
SHUFFLED = {"proposer": "random", "seed": 4}


def obeys_rviz(marker):
    assert marker.action == Marker.ADD
    assert min(marker.scale.x, marker.scale.y, marker.scale.z, marker.color.a) > 0
    assert math.isclose(np.linalg.norm(pose_from_msg(marker.pose)[3:]), 1, abs_tol=1e-6)
    assert bool(marker.text) == (marker.type == Marker.TEXT_VIEW_FACING)
    assert (len(marker.points) > 1) == (marker.type == Marker.LINE_STRIP)
    assert bool(marker.mesh_resource) == (marker.type == Marker.MESH_RESOURCE)
    assert not marker.mesh_file.data


def groups(array):
    """The markers by namespace."""
    clear, *markers = array.markers
    assert clear.action == Marker.DELETEALL
    assert len({(marker.ns, marker.id) for marker in array.markers}) == len(array.markers)
    found = {}
    for marker in markers:
        obeys_rviz(marker)
        assert marker.frame_locked
        assert marker.header.frame_id in ("world", "assembly")
        found.setdefault(marker.ns, []).append(marker)
    return found


def shown(node, caption):
    """What a late joiner sees, once it has this caption."""
    heard = listen(node, MarkerArray, SCENE)

    def scene():
        found = groups(heard[-1]) if heard else None
        letters = found and "".join(found["caption"][0].text.split())
        return found if found and "".join(caption.split()) in letters else None

    return eventually(scene)


def corners(marker):
    address = urlsplit(marker.mesh_resource)
    assert address.scheme == "file"
    return pose_from_msg(marker.pose).apply(trimesh.load(unquote(address.path)).vertices)


def browse(node, **request):
    return call(node, Browse, "/zap/viewer/browse", **request)


def test_a_plan_and_its_rejected_candidates_are_browsed(zap):
    result = zap.plan(cameras=False, **SHUFFLED)
    plan = library.read_plan(Path(result.folder))
    whole = shown(zap.node, "stool, 5 parts: stable")
    assert len(whole["work"]) == 5
    assert any(label.text.startswith("seat: ") for label in whole["labels"])

    reasons = []
    for number, step in enumerate(plan.steps, 1):
        page = browse(zap.node, move=Browse.Request.NEXT_STEP)
        assert (page.step, page.last_step) == (number, 4)
        scene = shown(zap.node, step.rationale)
        seated, start = scene["ghost"]
        placed = plan.assembly.part(step.part).placed.vertices
        assert np.allclose(corners(seated).max(axis=0), placed.max(axis=0), atol=1e-6)
        assert np.allclose(corners(start).max(axis=0), step.path[0].apply(placed).max(axis=0))
        assert seated.color.g > seated.color.r
        assert (len(scene["work"]), len(scene["path"])) == (number, 1)
        for _ in range(page.last_candidate):
            reasons.append(browse(zap.node, move=Browse.Request.NEXT_CANDIDATE).caption)
            ghost = shown(zap.node, reasons[-1])["ghost"][0]
            assert ghost.color.r > ghost.color.g
    rejection = next(attempt.rejection for attempt in plan.attempts if attempt.rejection)
    assert any(rejection.reason in reason for reason in reasons)
    assert browse(zap.node, step=5).error_code == Browse.Response.OUT_OF_RANGE


def test_a_conditional_plan_is_browsed_like_any_other(zap, conditional):
    loaded = call(zap.node, LoadPlan, "/zap/viewer/load_plan", folder=str(conditional))
    assert not loaded.error_code, loaded.error_msg
    assert len(shown(zap.node, "Assumed: Nothing else keeps it in.")["work"]) == 3
    page = browse(zap.node, step=2)
    assert page.last_step == 2
    assert shown(zap.node, page.caption)["ghost"]


def test_a_failed_search_is_browsed_by_clicking(zap, dead_end):
    result = zap.plan(**dead_end)
    assert len(shown(zap.node, result.error_msg)["work"]) == 2
    service = "/zap/viewer/buttons/get_interactive_markers"
    buttons = {each.name: each for each in call(zap.node, GetInteractiveMarkers, service).markers}
    for button in buttons.values():
        (control,) = button.controls
        assert (control.interaction_mode, button.header.frame_id) == (control.BUTTON, "buttons")
        for marker in control.markers:
            obeys_rviz(marker)
            assert marker.type != Marker.MESH_RESOURCE  # which can crash RViz in a control

    mouse = zap.node.create_publisher(InteractiveMarkerFeedback, "/zap/viewer/buttons/feedback", 1)
    eventually(mouse.get_subscription_count)
    click = InteractiveMarkerFeedback.BUTTON_CLICK
    mouse.publish(InteractiveMarkerFeedback(marker_name=buttons["step >"].name, event_type=click))
    scene = shown(zap.node, result.plan.blocked[0].rejections[0].reason)
    assert {"ghost", "path", "blocking", "contact"} <= set(scene)


def test_the_search_and_the_perceived_parts_are_shown_on_known_frames(zap, models):
    models.order = sorted  # the foot ring first, which touches nothing
    models.faults["order"] = [None, "hang"]
    running = zap.start(model="openai:m", dossiers=False, robot=False, goal="watch me")
    try:
        assert shown(zap.node, "goes straight down")["ghost"]
        tables = listen(zap.node, MarkerArray, "/zap/viewer/cell")
        eventually(lambda: tables and len(groups(tables[-1]).get("perceived", ())) == 5)
    finally:
        running.cancel()
    cell = load_cell()
    for marker in groups(tables[-1])["perceived"]:
        assert cell.parts_area.contains(corners(marker), margin=0.005).all()

    heard = listen(zap.node, TFMessage, "/tf_static")
    wanted = {"assembly", "top_link", "top_color_optical_frame"}  # viewer, capture and sim_cell

    def all_frames():
        found = {each.child_frame_id: each for message in heard for each in message.transforms}
        return found if wanted <= found.keys() else None

    frames = eventually(all_frames)

    def in_world(name):
        if name == "world":
            return Pose()
        at, turn = frames[name].transform.translation, frames[name].transform.rotation
        pose = Pose(at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w)
        return in_world(frames[name].header.frame_id) @ pose

    for camera in cell.cameras:
        optical = in_world(f"{camera.name}_color_optical_frame")
        assert np.allclose(optical.matrix, camera.pose.matrix)
    assert np.allclose(in_world("fixture"), cell.fixture.pose)
    assert np.allclose(in_world("assembly").rotation @ (0, 0, -1), (0, 0, 1))  # upside down


def test_the_rviz_config_names_what_the_graph_publishes(zap):
    config = yaml.safe_load((Path(__file__).parents[2] / "config/zap.rviz").read_text())
    displays = config["Visualization Manager"]["Displays"]
    assert sum(display["Class"] == "rviz_default_plugins/Image" for display in displays) == 3
    for display in (display for display in displays if "Topic" in display):
        topic = display["Topic"]
        (source,) = eventually(lambda t=topic: zap.node.get_publishers_info_by_topic(t["Value"]))
        assert source.topic_type.split("/")[-1] == display["Class"].split("/")[-1]
        if topic["Durability Policy"] == "Transient Local":
            assert source.qos_profile.durability.name == "TRANSIENT_LOCAL"


def test_zap_view_shows_saved_plans(tmp_path, monkeypatch):
    for name in ("lamp", "car"):
        library.plan(f"example:{name}", out=tmp_path / name)
    for name, value in private_domain().items():
        monkeypatch.setenv(name, value)
    with Graph([*ZAP, "view", "lamp"], tmp_path, {}) as viewer, Client() as client:
        mesh = Path(urlsplit(shown(client.node, "lamp, 4 parts")["work"][0].mesh_resource).path)
        assert not call(client.node, LoadPlan, "/zap/viewer/load_plan", folder="car").error_code
        assert len(shown(client.node, "car, 5 parts")["work"]) == 5
        assert viewer.interrupt() == 0
        assert not mesh.parent.exists()
    with Graph([*ZAP, "view", "nothing"], tmp_path, {}) as viewer:
        assert viewer.process.wait(PATIENCE) == 2


@pytest.mark.parametrize(
    ("placed", "candidate", "work", "moving"),
    [("c", "a", "c", "ab"), ("a", "b", "a", "b"), ("ca", "d", "abc", "d")],
)
def test_a_subassembly_moves_as_one_during_the_search(placed, candidate, work, moving):
    search = SearchPages()
    search.note_built(["a", "b"])
    page = search.page(list(placed), Stance(placed[0], (0, 0, 1), 0), Verdict(candidate))
    assert (page.work, page.moving) == (set(work), set(moving))


def test_tools_and_assumptions_are_drawn_in_their_places():
    """A hex head in a narrow counterbore, where no socket has room."""
    block = box(-20, 20, -20, 20, -15, 8) - rod(2.1, -12, 1) - rod(5, 0, 9)
    plan = solve(recognised(assemble({"block": block, "screw": screw(5, 10, "hex")})))
    (whole, *_), (step, *_) = pages_of(plan)
    drawing = Drawing(plan.assembly, files := MeshFiles())
    scene = groups(replacing(drawing.page(whole)))
    assert scene["assumption labels"][0].text == "1: tool"
    assert pose_from_msg(scene["assumptions"][0].pose)[:3] == plan.assumptions[0].point
    (tool,) = groups(replacing(drawing.page(step)))["tool"]
    drawn = mesh_of(plan.steps[0].tool).vertices
    assert np.allclose(corners(tool).max(axis=0), drawn.max(axis=0), atol=1e-6)
    assert "8 mm socket" in step.caption
    files.close()
