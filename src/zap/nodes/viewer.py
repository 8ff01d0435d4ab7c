"""Shows the search in RViz as it runs, and lets the user browse the plan afterwards."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from visualization_msgs.msg import MarkerArray

from zap.assembly.folder import read_plan
from zap.assembly.model import Assembly
from zap.assembly.plan import Plan, Stance
from zap.assembly.pose import Pose
from zap.cell.load import cell_from, load_cell
from zap.cell.model import Cell
from zap.errors import InputError
from zap.nodes.common.base import LATCHED, ZapNode
from zap.nodes.common.frames import WORLD, StaticFrames
from zap.nodes.common.inbox import Inbox
from zap.nodes.convert import assembly_from_msg, from_json, from_msg
from zap.nodes.drivers import JOINT_STATES
from zap.nodes.rviz.buttons import BUTTONS, serve_buttons
from zap.nodes.rviz.drawing import ASSEMBLY, FIXTURE, Drawing, draw_cell
from zap.nodes.rviz.markers import MeshFiles, replacing
from zap.nodes.rviz.pages import Page, SearchPages, pages_of
from zap.product.assumed import assumed
from zap.twin.verdict import Verdict
from zap_interfaces import msg
from zap_interfaces.action import PlanAssembly
from zap_interfaces.srv import Browse, LoadPlan

_PAUSE = 0.1  # seconds between pictures of a search, which may judge hundreds of candidates in one
_ASK, _CODE = Browse.Request, Browse.Response


class ViewerNode(ZapNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._launched = self._cell = load_cell(self.parameter("cell"))
        self._files, self._frames = MeshFiles(), StaticFrames(self)
        self._scene = self.create_publisher(MarkerArray, "~/scene", LATCHED)
        self._table = self.create_publisher(MarkerArray, "~/cell", LATCHED)
        self._robot = self.create_publisher(MarkerArray, "~/robot", LATCHED)
        self._robot_files, self._joints = MeshFiles(), dict[str, float]()
        self._drawing: Drawing | None = None
        self._job_id, self._findings, self._search = "", msg.Findings(), SearchPages()
        self._pages: list[list[Page]] = []
        self._at, self._placement = (0, 0), Pose()
        self._fixed: Pose | None = None  # where a robot-ready plan puts the assembly
        self._unshown: PlanAssembly.Feedback | None = None
        self._shown_at = 0.0
        self._show_cell([])
        self._place(Pose(), always=True)
        if folder := self.parameter("plan_folder"):
            self._load(Path(folder))
        self.create_subscription(msg.Job, "job", self._on_job, LATCHED)
        self.create_subscription(msg.Findings, "findings", self._on_findings, LATCHED)
        feedback = PlanAssembly.Impl.FeedbackMessage, "plan_assembly/_action/feedback"
        self.create_subscription(*feedback, self._on_feedback, QoSProfile(depth=500))
        self._states = Inbox(self, JointState, JOINT_STATES, 20)
        self.create_timer(_PAUSE, self._follow_joints)
        self.create_timer(2 * _PAUSE, self._show_candidate)
        self.create_service(Browse, "~/browse", lambda request, _: self._browse(request))
        self.create_service(LoadPlan, "~/load_plan", self._on_load)
        serve_buttons(self, lambda move: self._browse(_ASK(move=move)))

    def close(self) -> None:
        self._files.close()
        self._robot_files.close()

    def _begin(self, assembly: Assembly, cell: Cell, job_id: str) -> Drawing:
        self._files.clear()
        self._drawing, self._cell = Drawing(assembly, self._files), cell
        self._job_id, self._search, self._pages = job_id, SearchPages(), []
        self._unshown = self._fixed = None
        self._place(self._placement, always=True)
        self._show_cell([])
        return self._drawing

    def _on_job(self, job: msg.Job) -> None:
        assembly = assembly_from_msg(job.assembly)
        self._begin(assembly, from_json(job.cell, Cell), job.id)
        self._show(Page(f"Planning {assembly.name}"))
        self._on_findings(self._findings)  # they may have come first

    def _on_findings(self, findings: msg.Findings) -> None:
        self._findings = findings
        if not self._drawing or findings.job_id != self._job_id:
            return
        if findings.dossiers:
            self._drawing.read_dossiers(findings.dossiers)
        self._show_cell(findings.sightings)
        if findings.plan:
            plan = from_msg(findings.plan[0], Plan, assembly=self._drawing.assembly)
            if (assembly := assumed(plan.assembly, plan.assumptions)) is not plan.assembly:
                self._begin(assembly, self._cell, self._job_id)
            self._open(replace(plan, assembly=assembly))
        elif findings.error_msg:
            self._pages = [[Page(findings.error_msg)]]
            self._go_to(0, 0)

    def _on_feedback(self, message: Any) -> None:
        feedback = message.feedback
        if not feedback.verdict.candidate or not self._job_id or self._pages:
            return
        if not feedback.verdict.rejection and len(feedback.placed) + 1 == feedback.pieces:
            self._search.note_built([*feedback.placed, feedback.verdict.candidate])
        self._unshown = feedback
        if time.monotonic() - self._shown_at > _PAUSE:
            self._show_candidate()

    def _show_candidate(self) -> None:
        feedback, self._unshown = self._unshown, None
        if feedback and not self._pages:
            verdict, stance = from_msg(feedback.verdict, Verdict), from_msg(feedback.stance, Stance)
            self._show(self._search.page(feedback.placed, stance, verdict))
            self._shown_at = time.monotonic()

    def _on_load(self, request: LoadPlan.Request, _: Any) -> LoadPlan.Response:
        try:
            self._load(Path(request.folder))
        except InputError as error:
            return LoadPlan.Response(error_code=LoadPlan.Response.UNREADABLE, error_msg=str(error))
        return LoadPlan.Response()

    def _load(self, folder: Path) -> None:
        plan = read_plan(folder)
        cell = cell_from(plan.cell) if plan.cell else self._launched
        drawing = self._begin(plan.assembly, cell, "")
        with suppress(OSError, ValueError, LookupError, TypeError):  # other programs write none
            drawing.read_dossiers((folder / "dossiers.json").read_bytes())
        self._open(plan)

    def _open(self, plan: Plan) -> None:
        self._pages = pages_of(plan)
        if plan.placement:
            self._fixed = self._cell.fixture.pose.inverse() @ plan.placement
            self._show_robot()
        self._go_to(0, 0)

    def _browse(self, request: Browse.Request) -> Browse.Response:
        if not self._pages:
            return _CODE(error_code=_CODE.NOTHING_LOADED, error_msg="there is no plan to browse")
        (step, candidate), steps = self._at, len(self._pages)
        step, candidate = {
            _ASK.NEXT_STEP: ((step + 1) % steps, 0),
            _ASK.PREVIOUS_STEP: ((step - 1) % steps, 0),
            _ASK.NEXT_CANDIDATE: (step, (candidate + 1) % len(self._pages[step])),
            _ASK.PREVIOUS_CANDIDATE: (step, (candidate - 1) % len(self._pages[step])),
        }.get(request.move, (request.step, request.candidate))
        response = _CODE()
        if step < steps and candidate < len(self._pages[step]):
            self._go_to(step, candidate)
        else:
            response.error_code = _CODE.OUT_OF_RANGE
            response.error_msg = f"there is no candidate {candidate} of step {step}"
        response.step, response.candidate = step, candidate = self._at
        response.last_step, response.last_candidate = steps - 1, len(self._pages[step]) - 1
        response.caption = self._pages[step][candidate].caption
        return response

    def _go_to(self, step: int, candidate: int) -> None:
        self._at = step, candidate
        self._show(self._pages[step][candidate])

    def _show(self, page: Page) -> None:
        assert self._drawing
        markers, placement = list(self._drawing.page(page)), self._drawing.placement(page)
        if page.stance and page.involves_robot:
            from zap.nodes.rviz.robot_markers import draw_handling
            from zap.robot.planning.fixture import placement_in

            markers += draw_handling(self._cell, page, self._robot_files)
            in_cell = placement_in(self._cell, self._drawing.assembly, page.stance)
            placement = self._cell.fixture.pose.inverse() @ in_cell
        self._place(self._fixed or placement)
        self._scene.publish(replacing(markers))

    def _follow_joints(self) -> None:
        """The arm and the gripper send their own, far more often than they can be drawn."""
        before = dict(self._joints)
        for state in self._states.take():
            angles = (round(angle, 4) for angle in state.position)
            self._joints.update(zip(state.name, angles, strict=False))
        if self._joints != before:
            self._show_robot()

    def _show_robot(self) -> None:
        from zap.nodes.rviz.robot_markers import draw_robot

        self._robot.publish(replacing(draw_robot(self._cell, self._joints, self._robot_files)))

    def _show_cell(self, sightings: list[msg.Sighting]) -> None:
        parts = self._drawing.sightings(sightings) if self._drawing else ()
        self._table.publish(replacing([*draw_cell(self._cell), *parts]))

    def _place(self, placement: Pose, always: bool = False) -> None:
        if always or placement != self._placement:
            self._placement = placement
            clear = max(0.28, 0.8 * self._drawing.assembly.size if self._drawing else 0)
            frames = (FIXTURE, ASSEMBLY, placement), (FIXTURE, BUTTONS, Pose(x=clear))
            self._frames.publish([(WORLD, FIXTURE, self._cell.fixture.pose), *frames])
