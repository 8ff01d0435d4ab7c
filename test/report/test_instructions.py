import re
from dataclasses import replace

import numpy as np
import pytest
from hand_plans import lidded_box
from manual_plans import PLANS, bolted, hooked, stacked

from zap.assembly.plan import Operation
from zap.export.raster import layers
from zap.report.instructions import Author
from zap.report.items import labelled
from zap.report.text import summary

PIXELS = 600


def manual(plan):
    return Author(labelled(plan)).instructions()


def words(sheet):
    return [line.text for line in sheet.lines]


def seen(picture, plan):
    """For each part in the picture, the number of its pixels that no solid part covers."""
    names = [name for name in plan.assembly.names if name in picture.scene.looks]
    solid, *ghosts = layers(picture, plan.assembly, PIXELS)
    shown = [solid.shape.ravel(), *(each.shape[each.depth < solid.depth] for each in ghosts)]
    return dict(zip(names, np.bincount(np.concatenate(shown) + 1, minlength=99)[1:], strict=False))


@pytest.mark.parametrize("name", PLANS)
def test_the_new_parts_show_in_each_picture(name):
    plan = PLANS[name]()
    sheets = [sheet for sheet in manual(plan).sheets if sheet.page.kind == "operation"]
    assert [index for sheet in sheets for index in sheet.page.steps] == [*range(len(plan.steps))]
    for sheet in sheets:
        large, *small = (seen(picture, plan) for picture in sheet.pictures)
        assert all(large[part] > 12 for part in sheet.page.added), sheet.page.title
        assert len(sheet.pictures[0].arrows) == len(sheet.page.steps)
        for counts in small:
            assert max(counts.get(part, 0) for part in sheet.page.added) > 12, sheet.page.title
        best = max(counts.get(part, 0) for counts in (large, *small) for part in sheet.page.added)
        assert best > 1000, sheet.page.title


def test_a_turn_is_a_step_and_the_words_are_plain():
    instructions = manual(bolted())
    assert [sheet.page.title for sheet in instructions.sheets] == [
        "Start with beam",
        "bracket",
        "4 × M4 bolt",
        "Turn the work upside down",
        "4 × M4 nut",
    ]
    start, bracket, _, turn, nuts = instructions.sheets
    assert words(start)[1] == "Leave 6 mm free beneath it, for later parts."
    assert words(bracket) == ["Fit bracket (B) from above.", "bracket (B): Paint side up."]
    assert [picture.caption for picture in turn.pictures] == ["Before", "After"]
    assert words(nuts)[0] == "Fit 4 × M4 nut (D) from above."
    assert words(nuts)[1] == "Tighten M4 nut (D) with the 7 mm socket to 2.5 N·m."
    assert [picture.caption for picture in nuts.pictures[1:]] == ["Where", "Result"]
    assert [(each.amount, each.label) for each in nuts.entries] == [
        ("D · 4 ×", "M4 nut"),
        ("", "7 mm socket"),
    ]
    assert instructions.parts[1].detail == "No. 007 · 40 mm long"


@pytest.mark.parametrize("name", PLANS)
def test_no_axis_is_named(name):
    for sheet in manual(PLANS[name]()).sheets:
        assert not re.search(r"[+−-][xyz]\b|\(-?\d", " ".join([sheet.page.title, *words(sheet)]))


def test_what_hides_the_seat_is_ghosted():
    _, bead, _ = manual(hooked()).sheets
    assert bead.pictures[0].scene.ghosts == {"block"}
    assert words(bead) == ["Fit bead (B) along the arrow."]


def test_a_subassembly_has_its_own_start_and_is_fetched_by_its_step():
    sheets = manual(stacked()).sheets
    assert [sheet.page.kind for sheet in sheets] == ["clamp", "operation"] * 3
    assert words(sheets[2])[0] == "Set the work from step 2 aside."
    assert sheets[4].page.title == "Go back to the work from step 2"
    assert words(sheets[5])[0].startswith("Fit the subassembly from step 4 from the")


def test_an_operation_is_cut_at_a_turn():
    plan = replace(bolted(), operations=(Operation("All", tuple(range(9)), "Sharp."),))
    sheets = manual(plan).sheets
    assert [sheet.page.kind for sheet in sheets] == ["clamp", "operation", "turn", "operation"]
    assert sheets[1].page.title == "bracket and 4 × M4 bolt"
    assert {tag.text for tag in sheets[1].pictures[0].tags} == {"B", "C"}
    assert words(sheets[3])[0] == "Sharp."


def test_parts_that_are_done_are_not_fetched():
    plan = lidded_box()
    assembly = replace(plan.assembly, done=("box", "cube"))
    instructions = manual(replace(plan, assembly=assembly, steps=plan.steps[1:], removal=("lid",)))
    assert [entry.label for entry in (*instructions.parts, *instructions.removal)] == ["lid"] * 2
    assert instructions.sheets[0].page.title == "Start with what is already assembled"


def test_the_text_has_the_manuals_steps():
    assert summary(replace(bolted(), estimate=150)).splitlines() == [
        "by hand, 10 parts: stable, with 0 holds and 1 turn. About 2 min by hand.",
        "  1. Start with beam",
        "  2. bracket",
        "  3. 4 × M4 bolt",
        "  4. Turn the work upside down",
        "  5. 4 × M4 nut; 7 mm socket",
    ]
