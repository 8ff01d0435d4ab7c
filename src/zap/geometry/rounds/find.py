"""Finds cylinders, then threads and knurls, which replace the cylinders that lie in them."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from zap.arrays import cross, norm
from zap.assembly.model import Mesh
from zap.geometry.features.facets import find_facets
from zap.geometry.rounds.belts import Outlines
from zap.geometry.rounds.cylinders import find_cylinders
from zap.geometry.rounds.knurls import FEWEST_FLANKS, find_knurls
from zap.geometry.rounds.polar import Line, central_line
from zap.geometry.rounds.round import Round
from zap.geometry.rounds.seeds import Seed, helical_sheets
from zap.geometry.rounds.threads import find_thread
from zap.geometry.surface import Surface

_FEWEST_FACES = 14  # of an open tube with seven sides
_KNURL_LINES = 3
_found: WeakKeyDictionary[Mesh, tuple[Round, ...]] = WeakKeyDictionary()


def rounds_of(mesh: Mesh) -> tuple[Round, ...]:
    """In the mesh's own frame, the widest first. Each mesh is measured once."""
    if mesh not in _found:
        rounds = _measure(mesh) if len(mesh.faces) >= _FEWEST_FACES else []
        _found[mesh] = tuple(sorted(rounds, key=lambda found: -found.radius))
    return _found[mesh]


def _measure(mesh: Mesh) -> list[Round]:
    outlines = Outlines.of(find_facets(mesh))
    cylinders, broken = find_cylinders(outlines)
    if len(outlines.facets.area) < FEWEST_FLANKS // 2:
        return cylinders
    surface = Surface(mesh.vertices, mesh.faces, closed=False)
    textured: list[Round] = []
    for seed in [*map(Seed.of, broken), *helical_sheets(outlines)]:
        if not any(_holds(thread, seed) for thread in textured):
            thread = find_thread(surface, seed, cylinders)
            if thread and not any(_holds(other, Seed.of(thread)) for other in textured):
                textured.append(thread)
    for line in _knurl_lines(surface, cylinders):
        knurls = find_knurls(surface, line)
        textured += [k for k in knurls if not any(_holds(t, Seed.of(k)) for t in textured)]
    # A thread drawn as a coil has a hidden side, which faces the other way.
    hidden = [c for c in broken if any(_backs(thread, c) for thread in textured if thread.lead)]
    cylinders = [cylinder for cylinder in cylinders if cylinder not in hidden]
    for cover in textured:
        cylinders = [piece for cylinder in cylinders for piece in _outside(cylinder, cover)]
    return cylinders + textured


def _knurl_lines(surface: Surface, cylinders: list[Round]) -> list[Line]:
    """The axes of the widest cylinders, and of the whole if it has one."""
    widest = sorted(cylinders, key=lambda cylinder: -cylinder.radius)
    # Where several are alike, none is the part's main shaft.
    least = 1.003 * widest[4 * _KNURL_LINES].radius if len(widest) > 4 * _KNURL_LINES else 0
    lines: list[Line] = []
    for cylinder in (cylinder for cylinder in widest if cylinder.radius > least):
        ends = np.stack([cylinder.start, cylinder.end + cylinder.radius * cylinder.axis])
        if all(line.distance(ends).max() > 0.05 * cylinder.radius for line in lines):
            lines.append(Line(cylinder.start, cylinder.axis))
    central = central_line(surface)
    return lines[:_KNURL_LINES] + ([central] if central else [])


def _holds(cover: Round, seed: Seed) -> bool:
    """Whether the middle of `seed` is within this thread or knurl."""
    line, (inner, outer) = Line(cover.start, cover.axis), sorted([cover.radius, cover.root])
    return bool(
        0 < line.height(seed.middle) < cover.length
        and line.distance(seed.middle) < 0.23 * inner
        and 0.93 * inner < seed.radius < 1.07 * outer
    )


def _backs(thread: Round, cylinder: Round) -> bool:
    mirrored = replace(Seed.of(cylinder), radius=2 * thread.root - cylinder.radius)
    return cylinder.hole != thread.hole and _holds(thread, mirrored)


def _outside(cylinder: Round, cover: Round) -> list[Round]:
    """What is left of a cylinder beyond a thread or knurl, of which it may be the crest or root."""
    line, (inner, outer) = Line(cover.start, cover.axis), sorted([cover.radius, cover.root])
    inner, outer = inner * 0.987, outer * 1.013
    middle = (cylinder.start + cylinder.end) / 2
    off, height = line.distance(middle), line.height(middle)
    if off > 0.05 * inner or norm(cross(cylinder.axis, cover.axis)) > 0.05:
        # A round thread's ridge is itself a chain of short cylinders.
        ridge = (
            inner - cylinder.radius < off < outer + cylinder.radius and 0 < height < cover.length
        )
        short = cylinder.length < 0.53 * inner and abs(cylinder.axis @ cover.axis) < 0.53
        return [] if cover.lead and ridge and short and off > 0.53 * inner else [cylinder]
    if cylinder.hole != cover.hole or not inner < cylinder.radius < outer:
        return [cylinder]
    low, high = sorted(
        float((end - cylinder.start) @ cylinder.axis) for end in (cover.start, cover.end)
    )
    if high <= 0 or low >= cylinder.length:
        return [cylinder]
    shortest = max(np.pi * abs(cover.lead) / 2, 0.031 * cover.radius)
    return [
        replace(cylinder, start=cylinder.start + begin * cylinder.axis, length=float(end - begin))
        for begin, end in [(0.0, low), (high, cylinder.length)]
        if end - begin > shortest
    ]
