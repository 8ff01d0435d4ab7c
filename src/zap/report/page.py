"""report.html: one file that works offline. Python writes its words, and the browser draws."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

import msgspec
import numpy as np

from zap.assembly.folder import NO_EXTRAS
from zap.assembly.plan import Plan, joins
from zap.report.assembler import manual
from zap.report.choices import choices
from zap.report.dossiers import dossiers
from zap.report.engineer import Engineer
from zap.report.gallery import Gallery
from zap.report.instructions import Author, Sheet
from zap.report.items import labelled
from zap.report.markup import joined, section
from zap.report.scene import COLOURS, MARK
from zap.report.shots import Shots
from zap.report.sight import Sight

_SCRIPTS = ("motion.js", "painter.js", "stills.js", "view.js", "player.js")


def render_report(plan: Plan, extras: Mapping[str, bytes] = NO_EXTRAS) -> str:
    """The page for `plan`. `extras` are the plan folder's further files, by relative path."""
    plan = labelled(plan)
    author, gallery = Author(plan), Gallery(plan.assembly)
    instructions, shots = author.instructions(), Shots(plan, author)
    films = [list(map(gallery.add, shots.of(sheet))) for sheet in instructions.sheets]
    shown = [proviso.group.deepest for proviso in instructions.provisos]
    places = [gallery.add(shots.place(each.parts, each.point, each.radius)) for each in shown]
    engineer = Engineer(plan, author.items, shots, gallery)
    fields = {
        "title": plan.assembly.name,
        "manual": manual(instructions, gallery, films, places) if plan.steps else None,
        "engineer": (
            engineer.verdict(),
            choices(plan, extras, shots, gallery),
            engineer.findings(_by_step(instructions.sheets, films), places),
            section(
                "dossiers", "Parts", dossiers(extras.get("dossiers.json"), author.sight, gallery)
            ),
        ),
    }
    written = {key: joined(content) for key, content in fields.items()}
    undecided = plan.inference and not plan.inference.accepted
    data = {
        "whole": gallery.add(shots.whole),
        "opening": "manual" if plan.steps and not undecided else "engineer",
        "pins": [
            {"number": proviso.group.number, "point": each.point, "shot": place}
            for proviso, place in zip(instructions.provisos, places, strict=True)
            for each in proviso.group.members
            if each.point
        ],
        **_layout(plan, author.sight),
    }
    page, static = _static()
    return page.substitute(written, **static, data=_json(data | gallery.data()))


def _by_step(sheets: tuple[Sheet, ...], films: list[list[int]]) -> list[list[int]]:
    """In the engineer's view a turn belongs to the step that follows it."""
    steps: dict[int, list[int]] = {}
    for sheet, film in zip(sheets, films, strict=True):
        if sheet.page.kind == "operation" or sheet.page.joins[0].turn:
            for index, shot in zip(sheet.page.steps, film, strict=True):
                steps.setdefault(index, []).append(shot)
    return list(steps.values())


def _layout(plan: Plan, sight: Sight) -> dict[str, Any]:
    """Each part's ball, and where it goes when exploded: outwards, and back along its path."""
    names = list(sight.parts)
    centres, radii = sight.balls(names, {})
    back = {name: np.zeros(3) for name in names}
    for join in joins(plan.steps, plan.assembly.done):
        middle, _ = sight.ball(join.moving)
        own = (join.step.path[0].apply(middle) - middle) / 2
        # It has to get further than the parts beneath it.
        touching = (c.parts for c in plan.connections if not join.moving.isdisjoint(c.parts))
        beneath = (back[name] for pair in touching for name in join.still.intersection(pair))
        shift = own + max(beneath, key=lambda each: float(each @ own), default=0.0)
        back |= {name: back[name] + shift for name in join.moving}
    exploded = (centres - sight.ball(names)[0]) / 2 + list(back.values())
    return {"centres": centres, "radii": radii, "exploded": exploded}


def _json(value: Any) -> str:
    """With no `<`, so that no name or reply can end the element that holds it."""
    text = msgspec.json.encode(value, enc_hook=lambda number: number.tolist())
    return text.replace(b"<", rb"\u003c").decode()


@cache
def _static() -> tuple[Template, dict[str, str]]:
    def read(name: str) -> str:
        return (files("zap.report") / "static" / name).read_text(encoding="utf-8")

    colours = "".join(f"--{name}: {colour};" for name, colour in [*COLOURS.items(), ("mark", MARK)])
    return Template(read("page.html")), {
        "style": f":root {{ {colours} }}\n{read('style.css')}",
        "library": f"/*\n{read('three/LICENSE')}*/\n{read('three/three.min.js')}",
        "script": "".join(map(read, _SCRIPTS)),
    }
