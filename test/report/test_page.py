import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hand_plans import DOWN, box, hand_plan, lidded_box, moves, scrambled, screw, unscrewing
from manual_plans import MARKUP, bolted, described
from PIL import Image

from zap.assembly.assumption import Assumption
from zap.assembly.inference import Choice, Inference
from zap.assembly.plan import Attempt, Blocked, Grasp, Interference, Rejection
from zap.assembly.pose import IDENTITY, Pose
from zap.deadline import Deadline
from zap.report.page import render_report
from zap.vlm.dossiers import measure_parts
from zap.vlm.manual import Manual, Relation, Semantics
from zap.vlm.picture import draw

WIDE = {"width": 1280, "height": 800}
NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null"
HUES = {"new": 22, "held": 150, "wrong": 2, "other": 185}  # of 255


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the report's tests need Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        flags = ["--enable-unsafe-swiftshader", "--disable-quic"]
        yield driver.chromium.launch(executable_path=chromium, args=flags)


class Visit:
    """A report, opened offline. It may log no error, and ask for nothing but itself."""

    def __init__(self, browser, path, plan, extras=None, prelude=""):
        path.write_text(render_report(plan, extras or {}), encoding="utf-8")
        page = self.page = browser.new_page(offline=True, viewport=WIDE)
        self.errors, self.requests, self.address = [], [], path.as_uri()
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("request", lambda request: self.requests.append(request.url))
        page.add_init_script(prelude)
        page.goto(self.address)

    def check(self):
        assert (self.errors, self.requests) == ([], [self.address])


@pytest.fixture
def visit(browser, tmp_path):
    visits = []

    def open_report(*arguments, **options):
        visits.append(Visit(browser, tmp_path / "report.html", *arguments, **options))
        return visits[-1].page

    yield open_report
    visits[0].page.close()
    visits[0].check()


def searched():
    """The bolted beam with grasps, 253 rejections at its first step, and one at its fifth."""
    plan = bolted()
    steps = tuple(replace(step, grasps=(Grasp(Pose(z=0.2), 0.02),)) for step in plan.steps)
    stances = [replace(steps[0].stance, table=-0.006 - n / 1000) for n in range(12)]
    attempts = [
        Attempt(n - 1 if n else None, s.part, s.stance, None, n) for n, s in enumerate(steps)
    ]
    for n in range(253):
        name = f"nut {n % 4}" if n % 5 else "bracket"
        falls = Rejection("stability", name, (), f"{name} would fall.")
        attempts.append(Attempt(None, name, stances[n % 12], falls))
    middle = (0.02, -0.01, -0.0015)
    below = Rejection("table", "nut 0", (), "Not from below.", middle, moves((0, 0, -90)))
    attempts.append(Attempt(3, "nut 0", stances[0], below))
    return replace(plan, steps=steps, attempts=tuple(attempts))


@pytest.fixture(scope="module")
def shared(browser, tmp_path_factory):
    return Visit(browser, tmp_path_factory.mktemp("report") / "report.html", searched())


@pytest.fixture
def page(shared):
    """One page serves most tests, since each new one has to start WebGL."""
    shared.page.set_viewport_size(WIDE)
    shared.page.evaluate("document.querySelectorAll('.rejected').forEach(it => it.open = false)")
    shared.page.click("[data-tab=manual]")
    yield shared.page
    shared.check()


def scrub(page, slider, value):
    script = "(input, value) => { input.value = value; input.oninput(); }"
    page.locator(slider).evaluate(script, value)


def displaced(page, name):
    """How far the part is drawn from its assembled place, as a matrix."""
    script = """name => { player.view.draw();
        const home = placedProp(data.parts.find(part => part.name === name)).matrix;
        const { matrix } = player.view.shapes.find(shape => shape.name === name);
        return matrix.clone().multiply(home.invert()).elements; }"""
    return np.reshape(page.evaluate(script, name), (4, 4)).T


def shares(page):
    """Of the 3D view's pixels, those in each colour of the legend."""
    page.evaluate("player.view.draw()")
    picture = Image.open(io.BytesIO(page.locator("#view").screenshot())).convert("HSV")
    hue, saturation, value = np.asarray(picture).astype(int).transpose(2, 0, 1)
    coloured = (saturation > 28) & (value > 150)  # darker pixels are ink
    return {look: ((abs(hue - at) < 8) & coloured).mean() for look, at in HUES.items()}


def in_view(locator):
    script = """it => { const { left, top, right, bottom } = it.getBoundingClientRect();
        return [top + 2, bottom - 2].every(y =>
            it.contains(document.elementFromPoint((left + right) / 2, y))); }"""
    return locator.evaluate(script)


def test_the_manual_has_nothing_of_the_search(page):
    text = page.inner_text("main")
    assert text.index("Parts") < text.index("Tools") < text.index("Step 5: 4 × M4 nut")
    assert not [word for word in ("rejected", "backtrack", "tolerance", "+z", "−z") if word in text]
    page.click("[data-tab=engineer]")
    assert "Turn the work: clamp beam with −z up." in page.inner_text("main")
    assert int(page.evaluate("THREE.REVISION")) >= 188


@pytest.mark.parametrize("tab", ["manual", "engineer"])
def test_the_current_steps_words_stay_in_view(page, tab):
    page.click(f"[data-tab={tab}]")
    for card in page.locator(f"#{tab} .card").all():
        page.click("#next")
        assert "current" in card.get_attribute("class")
        assert in_view(card.locator("h3")) and in_view(card.locator(".words"))
    scrub(page, "#time", 3.95)
    page.click("#play")
    page.wait_for_selector(f"#{tab} .card:nth-of-type(5).current", state="attached")
    page.evaluate("player.play(null)")
    assert in_view(page.locator(".current .words"))


def test_a_turn_is_shown_long_enough_to_read(page):
    script = """() => new Promise(resolve => {
        const [began, caption] = [performance.now(), byId("caption")];
        player.seek(3.000001, 5);
        const first = caption.textContent;
        const ended = () => resolve([first, performance.now() - began]);
        new MutationObserver(ended).observe(caption, { childList: true }); })"""
    caption, milliseconds = page.evaluate(script)
    assert caption == "Step 4: Turn the work upside down"
    assert milliseconds > 2500


@pytest.mark.parametrize("button", ["#whole", "#next"])
def test_an_exploded_view_goes_back_together(page, button):
    scrub(page, "#explode", 1)
    assert displaced(page, "bolt 0")[2, 3] > displaced(page, "bracket")[2, 3] > 0.01
    page.click(button)
    assert np.allclose(displaced(page, "beam"), np.eye(4))
    scrub(page, "#time", 1.4)
    assert 0.01 < displaced(page, "bracket")[2, 3] < 0.11
    assert page.locator("#overlay .arrow").count() == 1
    assert page.evaluate("player.view.shapes.filter(shape => !shape.name).length") == 1  # gripper


@pytest.mark.parametrize(("button", "count"), [("#back", "4 of 9"), ("#next", "6 of 9")])
def test_a_rejected_candidate_has_its_steps_neighbours(page, button, count):
    page.click("[data-tab=engineer]")
    page.click(".step:nth-of-type(5) .rejected > summary")
    page.click(".step:nth-of-type(5) .rejected .link")
    scrub(page, "#time", 0)
    assert displaced(page, "nut 0")[2, 3] == pytest.approx(-0.09)
    script = """() => { const points = document.querySelector("#overlay .arrow").points;
        const [tip, dot] = [points[points.length - 1], document.querySelector("#overlay .dot")];
        return Math.hypot(tip.x - dot.cx.baseVal.value, tip.y - dot.cy.baseVal.value); }"""
    assert page.evaluate(f"player.view.draw(), ({script})()") > 20
    page.click(button)
    assert page.inner_text("#count") == count


def test_stepping_has_two_ends(page):
    page.click("#back")
    page.click("#next", force=True)
    assert page.inner_text("#count") == "5 of 5, the end"
    assert page.is_disabled("#next")
    page.click("#whole")
    page.click("#next")
    page.click("#back", force=True)
    assert page.inner_text("#count") == "1 of 5"


def test_the_legends_colours_are_no_parts_own(page):
    assert max(shares(page).values()) == 0
    scrub(page, "#time", 2)
    assert shares(page)["new"] > 0.001


def test_rejected_candidates_are_grouped_and_ranked(page):
    page.click("[data-tab=engineer]")
    card = page.locator(".step").first
    card.locator(".rejected > summary").click()
    total, own, *others = card.locator("summary").all_inner_texts()
    assert total == "253 rejected candidates from 12 clampings"
    assert own == "beam clamped with +z up, as in the plan: 22"
    assert len(others) == 4
    commonest, rarer = card.locator("details[open] details[open] .link").all_inner_texts()
    assert "And 16 like it" in commonest and rarer.startswith("bracket would fall.")
    assert card.bounding_box()["height"] < 600


@pytest.mark.parametrize("tab", ["manual", "engineer"])
def test_a_narrow_window_holds_the_page_and_the_focus(page, tab):
    page.set_viewport_size({"width": 360, "height": 640})
    page.click(f"[data-tab={tab}]")
    wide = "[document.documentElement, main].map(it => it.scrollWidth > it.clientWidth)"
    assert page.evaluate(wide) == [False, False]
    assert all(map(in_view, page.locator("#controls button").all()))
    page.locator(f"#{tab} h3 .link").last.focus()
    for _ in range(4):
        page.keyboard.press("Shift+Tab")
        assert in_view(page.locator(":focus"))


def test_the_keyboard_orbits_and_zooms(page):
    camera = "[...player.view.camera.position, player.view.camera.zoom]"
    page.focus("#print")
    page.keyboard.press("Tab")
    seen = [page.evaluate(camera)]
    for key in ("ArrowLeft", "ArrowUp", "+"):
        page.keyboard.press(key)
        seen.append(page.evaluate(camera))
    assert (np.abs(np.diff(seen, axis=0)).max(axis=1) > 0.01).all()


def test_a_screw_path_is_drawn_as_the_format_defines_it(page):
    path = scrambled(screw(unscrewing(1)[1:])).steps[0].path
    script = "([a, b]) => screw(poseMatrix(a), poseMatrix(b))(0.3).elements"
    drawn = np.reshape(page.evaluate(script, np.array(path[:2]).tolist()), (4, 4)).T
    assert np.allclose(drawn, path[0].towards(path[1], 0.3).matrix)


def test_without_webgl_the_words_still_work(visit):
    page = visit(lidded_box(), prelude=NO_WEBGL)
    for control in (
        ".sheet .link",
        "#next",
        "#play",
        "#whole",
        "[data-tab=engineer]",
        ".step .link",
    ):
        page.click(control)
    assert page.inner_text("#caption").startswith("1. Add cube (the pictures need WebGL")


def test_no_plan_goes_to_the_clash(visit):
    rejection = Rejection("path", "cube", ("lid",), "It hits the lid.", (-0.03, -0.03, 0.035), DOWN)
    reason = "They lock. If they are bought as one, say: groups: [[box, cube]]\nOr mend them."
    blocked = Blocked("path", ("box", "cube"), reason, (rejection,))
    page = visit(replace(lidded_box(), status="no_plan", level=None, steps=(), blocked=blocked))
    assert page.inner_text("#blocked pre") == "groups: [[box, cube]]"
    colours = shares(page)
    assert colours["wrong"] > 0.02 and colours["other"] > 0.02
    dot, view = (page.locator(each).bounding_box() for each in ("#overlay .dot", "#view"))
    for start, length in (("x", "width"), ("y", "height")):
        assert abs(dot[start] + dot[length] / 2 - view[start] - view[length] / 2) < 2
    page.click("#blocked li .link")
    assert "It hits the lid." in page.inner_text("#caption")


def test_choices_are_large_and_open_and_give_their_command(visit):
    plan = lidded_box()
    other = Choice((IDENTITY, Pose(x=0.06), IDENTITY), 1, True, ("cube",))
    inference = Inference((Choice((IDENTITY,) * 3, 1, True), other), 1)
    plan = replace(plan, inference=inference, assembly=replace(plan.assembly, source="example:box"))
    page = visit(plan, dict.fromkeys(("choices/1.png", "choices/2.png"), draw(plan.assembly)))
    second = page.locator("#choices article").last
    assert second.locator("img").bounding_box()["width"] > 500
    assert second.locator("pre").inner_text() == "zap plan example:box --loose --choice 2 --out ."
    second.locator("img").click()
    assert displaced(page, "cube")[0, 3] == pytest.approx(0.06)


def dossiers_of(plan, text):
    dossiers = measure_parts(plan.assembly.parts, Deadline())
    said = tuple(replace(each, sem_sum=Semantics(text, text, text, text)) for each in dossiers)
    return Manual(text, said, text, (Relation(*plan.assembly.names[:2], text),)).files()


def test_words_stay_text_and_printing_draws_every_picture(visit):
    solids = {"__proto__": box((0, 0, 0), (50, 50, 10)), MARKUP: box((0, 0, 10), (20, 20, 20))}
    plan = hand_plan(solids, [(MARKUP, DOWN, {"rationale": MARKUP})], goal=MARKUP)
    plan = described(
        plan, **{MARKUP.split()[0]: dict.fromkeys(("label", "note", "number"), MARKUP)}
    )
    overlap = Interference(plan.assembly.names, 0.001)
    assembly = replace(plan.assembly, name=MARKUP)
    plan = replace(plan, assembly=assembly, notes=(MARKUP,), interferences=(overlap,))
    page = visit(plan, dossiers_of(plan, MARKUP))
    for place in ("h1", "#parts", ".operation h3", ".note"):
        assert MARKUP in page.inner_text(place)
    inked = """() => { dispatchEvent(new Event("beforeprint"));
        return [...document.querySelectorAll("#manual canvas")].map(it => it.getContext("2d")
            .getImageData(0, 0, it.width, it.height).data.filter(v => v && v < 60).length > 500);
    }"""
    assert page.evaluate(inked) == [True] * (1 + 2 + 2 + 3)
    assert page.pdf().startswith(b"%PDF")

    page.click("[data-tab=engineer]")
    page.click("#interferences .link")
    for place in ("#notes", "#interferences", ".step h3", "#dossiers", "#caption"):
        assert MARKUP in page.inner_text(place)
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_assumptions_are_grouped_and_marked_where_they_are(visit):
    clashes = [
        Assumption(
            "clash", (f"bolt {n}", "beam"), MARKUP, False, "geometry", (x, 0, 0), 0.004, 0.002
        )
        for n, x in enumerate((0.02, 0.3))
    ]
    omitted = Assumption("omit", ("spare",), "A duplicate.", accepted=True)
    page = visit(replace(bolted(), status="conditional", assumptions=(*clashes, omitted)))
    assert page.locator("#confirm .link").all_inner_texts() == [
        f"☐ 1. 2 × M4 bolt and beam: {MARKUP}",
        "☑ 2. spare: A duplicate.",
    ]
    page.wait_for_selector(".pin")
    assert page.locator(".pin").all_text_contents() == ["1", "1"]
    page.locator(".pin").first.click()
    page.wait_for_selector("#overlay .dot")
    assert page.evaluate("player.view.shot.view[1]") < 0.05
    page.click("[data-tab=engineer]")
    assert page.inner_text(".status") == "conditional, stable"
    assert page.inner_text("#assumptions pre") == "zap accept ."
