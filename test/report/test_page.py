import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hand_plans import DOWN, box, hand_plan, lidded_box, moves, scrambled, screw, unscrewing
from PIL import Image

from zap.assembly.assumption import Assumption
from zap.assembly.plan import Attempt, Blocked, Interference, Rejection
from zap.deadline import Deadline
from zap.report.page import render_report
from zap.vlm.dossiers import measure_parts
from zap.vlm.manual import Manual, Relation, Semantics

MARKUP = '</script><img src=x onerror="window.ran=1"><!-- $title 脚 &amp;'


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the report's tests need Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        flags = ["--enable-unsafe-swiftshader", "--disable-quic"]
        yield driver.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report offline. It may log no error, and ask for nothing but itself."""
    page, errors, requests = browser.new_page(offline=True), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "report.html"

    def open_report(plan, extras=None):
        path.write_text(render_report(plan, extras or {}), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert (errors, requests) == ([], [path.as_uri()])


def shown(page, name):
    """How far the part is drawn from its assembled place, as a matrix."""
    script = """name => { const { object, home } = stage.parts.get(name); player.update();
        return object.matrix.clone().multiply(home.clone().invert()).elements; }"""
    return np.reshape(page.evaluate(script, name), (4, 4)).T


def scrub(page, slider, value):
    page.locator(slider).evaluate(
        "(input, value) => { input.value = value; input.oninput(); }", value
    )


def share(page, colour):
    """Of the 3D view's pixels, those that are orange or red."""
    pixels = np.asarray(Image.open(io.BytesIO(page.locator("#view").screenshot())).convert("RGB"))
    red, green, blue = pixels.astype(int).transpose(2, 0, 1)
    return ((red > blue + 60) & ((green > blue + 25) == (colour == "orange"))).mean()


def manual_of(plan, text):
    dossiers = measure_parts(plan.assembly.parts, Deadline())
    said = tuple(replace(each, sem_sum=Semantics(text, text, text, text)) for each in dossiers)
    return Manual(text, said, text, (Relation(*plan.assembly.names[:2], text),)).files()


def test_plays_scrubs_and_explodes(visit):
    page = visit(lidded_box())
    assert page.locator(".step h3").all_inner_texts() == ["1. Add cube", "2. Add lid"]
    assert share(page, "orange") < 0.001
    scrub(page, "#time", 1.4)
    assert 0.01 < shown(page, "lid")[2, 3] < 0.11
    assert share(page, "orange") > 0.01
    page.click("#play")
    page.wait_for_selector("#play:text('Play')")
    assert np.allclose(shown(page, "lid"), np.eye(4))
    scrub(page, "#explode", 1)
    assert shown(page, "lid")[2, 3] > shown(page, "cube")[2, 3] > shown(page, "box")[2, 3]


def test_a_screw_path_is_drawn_as_the_format_defines_it(visit):
    plan = scrambled(screw(unscrewing(1)[1:]))
    page, path = visit(plan), plan.steps[0].path
    script = "t => screw(poseMatrix(plan.steps[0].path[0]), poseMatrix(plan.steps[0].path[1]))(t)"
    drawn = np.reshape(page.evaluate(script, 0.3)["elements"], (4, 4)).T
    assert np.allclose(drawn, path[0].towards(path[1], 0.3).matrix)


def test_subassemblies_turns_and_holds(visit):
    solids = {name: box((0, 0, 10 * n), (50, 50, 10 * n + 10)) for n, name in enumerate("abcd")}
    turned = {"onto": "b", "up": (1, 0, 0), "hold": ("c",)}
    page = visit(hand_plan(solids, [("b", DOWN), ("d", DOWN, {"onto": "c"}), ("c", DOWN, turned)]))
    last = page.locator(".step").last.inner_text()
    for words in ("Add c with d", "Turn the work: clamp b with +x up", "Then hold c"):
        assert words in last
    scrub(page, "#time", 2.1)
    assert page.inner_text("#caption") == "3. Turn the work"
    scrub(page, "#time", 2.5)
    assert np.allclose(shown(page, "c"), shown(page, "d"))
    assert shown(page, "d")[2, 3] > 0.01


def test_no_plan_shows_the_stuck_parts_and_what_stops_them(visit):
    rejection = Rejection("path", "cube", ("lid",), "It hits the lid.", (0, 0, 0.04), DOWN)
    blocked = Blocked("path", ("box", "cube"), "They lock each other.", (rejection,))
    page = visit(replace(lidded_box(), status="no_plan", level=None, steps=(), blocked=blocked))
    assert "They lock each other." in page.inner_text("#blocked")
    assert share(page, "red") > 0.02
    page.click("#blocked .link")
    assert "It hits the lid." in page.inner_text("#caption")
    assert page.evaluate("player.update(), stage.marker.visible && stage.trail.visible")


def test_a_rejection_is_listed_at_its_step(visit):
    plan = lidded_box()
    stance = plan.steps[0].stance
    rejection = Rejection("table", "lid", (), "Not from below.", None, moves((0, 0, -90)))
    attempts = (Attempt(None, "cube", stance, None, 0), Attempt(0, "lid", stance, rejection))
    page = visit(replace(plan, attempts=attempts))
    assert page.locator(".step").first.locator("details").count() == 0
    page.click(".step summary")
    page.click(".step details .link")
    scrub(page, "#time", 0)
    assert shown(page, "lid")[2, 3] == pytest.approx(-0.09)


def test_words_stay_text_and_printing_draws_every_picture(visit):
    solids = {"__proto__": box((0, 0, 0), (50, 50, 10)), MARKUP: box((0, 0, 10), (20, 20, 20))}
    plan = hand_plan(solids, [(MARKUP, DOWN, {"rationale": MARKUP})], goal=MARKUP)
    overlap = Interference(plan.assembly.names, 0.001)
    assembly = replace(plan.assembly, name=MARKUP)
    plan = replace(plan, assembly=assembly, notes=(MARKUP,), interferences=(overlap,))
    page = visit(plan, manual_of(plan, MARKUP))
    page.click("#interferences .link")
    for place in ("h1", "#notes", "#interferences", ".step h3", "#parts", "#caption"):
        assert MARKUP in page.inner_text(place)
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]

    assert page.pdf().startswith(b"%PDF")
    inked = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
        .data.filter((value, index) => index % 4 == 3 && value).length > 500"""
    pictures = page.locator(".picture").all()
    assert [picture.evaluate(inked) for picture in pictures] == [True] * (1 + 1 + 2 * 3)


def test_a_conditional_plan_lists_its_assumptions_beside_its_steps(visit):
    clash = Assumption("clash", ("lid", "box"), MARKUP, point=(0, 0, 0), radius=0.01, depth=0.002)
    omitted = Assumption("omit", ("spare",), "A duplicate.", accepted=True)
    page = visit(replace(lidded_box(), status="conditional", assumptions=(clash, omitted)))
    assert page.locator(".status").inner_text() == "conditional, stable"
    assert page.locator("article.step").count() == 2
    first, second = page.locator("#assumptions ol button").all()
    assert first.inner_text() == f"lid, box: {MARKUP} (clash, not yet accepted)"
    first.click()
    assert page.evaluate("() => { player.update(); return stage.marker.visible; }")
    second.click()
    assert "A duplicate. (omit, accepted)" in page.locator("#caption").inner_text()
