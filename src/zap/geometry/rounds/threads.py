"""Modelled threads: a rough lead from the flanks' rhythm, made exact by screwing them along."""

import numpy as np

from zap.arrays import Bools, Floats, cross, dot, frame, thinned, unit
from zap.geometry.motion import screwed, turn
from zap.geometry.rounds.fit import fit_cylinders
from zap.geometry.rounds.groups import Groups
from zap.geometry.rounds.polar import Line, Polar
from zap.geometry.rounds.round import Round
from zap.geometry.rounds.seeds import LEADS, Seed
from zap.geometry.surface import Surface

_SLOPE = 0.083  # of a flank's normal along the axis, at least
_STARTS = np.arange(1, 7)
_LEAST_RHYTHM = 0.27
_MOST_STEPS = 16
_POINTS, _TESTED = 120, 300


def find_thread(surface: Surface, seed: Seed, cylinders: list[Round]) -> Round | None:
    """The thread at `seed`. It takes the axis of any of the `cylinders` that is in line with it."""
    distance = seed.line.distance(surface.centres) / seed.radius
    wall = Polar.of(surface, seed.line, np.flatnonzero((distance > 0.51) & (distance < 1.97)))
    slope = np.abs(wall.along)
    sloping = wall[(slope > _SLOPE) & (slope < 1 - 1e-6) & (np.abs(wall.around) < 0.61)]
    near = sloping[np.abs(sloping.height - seed.length / 2) < 0.53 * seed.length]
    if (rough := _rough_lead(near, seed.radius)) is None:
        return None
    lead, likely = rough
    target = Surface(surface.vertices, surface.faces[wall.faces], closed=False)
    screw = _polished(target, _points(likely, wall[slope <= _SLOPE]), likely, lead, cylinders)
    if screw is None or not LEADS[0] < abs(screw[1]) / seed.radius < LEADS[1]:
        return None
    line, lead = screw
    flanks = _flanks(target, Polar.of(surface, line, sloping.faces), lead, line.height(seed.middle))
    if flanks is None:
        return None
    line = _in_line(line, seed.radius, cylinders) or _through_outermost(flanks)
    wall, flanks = (Polar.of(surface, line, part.faces) for part in (wall, flanks))
    return _measured(wall, flanks, lead, cylinders)


def _rough_lead(faces: Polar, radius: float) -> tuple[float, Polar] | None:
    """Flanks face up and down by turns, in a wave that winds round the axis once for each start.

    Also gives the faces that are in step with that wave.
    """
    if len(faces) < 16 or faces.sectors(8) < 6:
        return None
    low, span = faces.height.min(), float(np.ptp(faces.height))
    size = int(min(2 ** np.ceil(np.log2(max(span / radius, 1) * 512)), 8192))
    step = max(span, radius) * 4 / size
    cell, signal = ((faces.height - low) / step).astype(int), faces.area * faces.along
    waves = signal * np.cumprod(np.tile(np.exp(1j * faces.angle), (len(_STARTS), 1)), axis=0)
    binned = [np.bincount(cell, wave.real) + 1j * np.bincount(cell, wave.imag) for wave in waves]
    spectrum, rates = np.fft.fft(binned, 2 * size), 2 * np.pi * np.fft.fftfreq(2 * size, step)
    rhythm = np.abs(spectrum) * (np.abs(rates) * radius * LEADS[1] > _STARTS[:, None])
    row, column = np.unravel_index(rhythm.argmax(), rhythm.shape)
    if rhythm[row, column] < _LEAST_RHYTHM * np.abs(signal).sum() or abs(rates[column]) * span < 5:
        return None
    phases = waves[row] * np.exp(-1j * rates[column] * step * cell) / spectrum[row, column]
    return float(_STARTS[row] / rates[column]), faces[phases.real > 0]


def _points(flanks: Polar, upright: Polar) -> Floats:
    """Points of the flanks, and of crest and root if the flanks are too flat to tell the axis."""
    radii, heights = flanks.radius, flanks.height
    between = (upright.height > heights.min()) & (upright.height < heights.max())
    between &= (upright.radius > 0.83 * radii.min()) & (upright.radius < 1.17 * radii.max())
    # The wall may be out of line with a coil drawn on it, so it is asked only if need be.
    between &= flanks.area @ np.abs(flanks.outward) < 0.17 * flanks.area.sum()
    picked = []
    for faces, count in [(flanks, _POINTS), (upright[between], _POINTS // 3)]:
        if len(faces):
            order = np.argsort(faces.height)
            shares = np.cumsum(faces.area[order])
            rows = np.searchsorted(shares, (np.arange(count) + 0.5) / count * shares[-1])
            picked.append(faces.faces[order[rows]])
    points: Floats = flanks.surface.centres[np.concatenate(picked)]
    return points


def _polished(
    target: Surface, points: Floats, flanks: Polar, lead: float, cylinders: list[Round]
) -> tuple[Line, float] | None:
    """Move the points ever further along the screw, and keep them on the surface if they will."""
    radius, rough = float(flanks.radius.mean()), lead
    line = flanks.line
    line = Line(line.point + line.height(points).mean() * line.axis, line.axis)
    reach = 0.4 * np.ptp(line.height(points)) / abs(lead)
    for step in range(_MOST_STEPS):
        before = line
        line, lead = _aligned(
            target, points, line, lead, 0.6 if step < 1 else (1.3, 2.7)[step % 2], free=True
        )
        if not 0.71 < lead / rough < 1.37:
            return None
        if step > 2 and before.distance(line.point + radius * line.axis) < 0.0013 * radius:
            break
    exact = _in_line(line, radius, cylinders)
    line = exact or line
    # After whole turns a point is back on the surface wherever the axis is, so stop between them.
    for turns in sorted({min(most, max(int(reach / np.pi / 2) - 1, 0)) for most in (1, 5, 25)}):
        angle = np.pi * (2 * turns + 1)
        for _ in range(2):
            further = _aligned(target, points, line, lead, angle, free=not exact)
            # Of a thread with a side cut away, most points may have landed where there is none.
            if abs(further[1] / lead - 1) < 0.013:
                line, lead = further
    return line, lead


def _in_line(line: Line, radius: float, cylinders: list[Round]) -> Line | None:
    """A cylinder's vertices give an axis more exactly than a thread's facets do."""
    for cylinder in sorted(cylinders, key=lambda cylinder: -cylinder.length * cylinder.radius):
        own = Line(cylinder.start, cylinder.axis)
        if own.distance(line.point + np.outer([-radius, radius], line.axis)).max() < 0.013 * radius:
            return Line(own.point + own.height(line.point) * own.axis, own.axis)
    return None


def _aligned(
    target: Surface, points: Floats, line: Line, lead: float, angle: float, free: bool
) -> tuple[Line, float]:
    """One Gauss-Newton step on the lead, and on the line too if that is `free`."""
    angles = np.array([angle, -angle])
    moved = screwed(points, turn(line.axis, line.point, lead), angles).reshape(-1, 3)
    nearest, turned = target.nearest(moved), np.repeat(angles, len(points))
    normals = target.normals[nearest.face]
    before = _turned(normals, line.axis, -turned)
    # Moving the line is moving the point the other way, screwing it, and moving it back.
    arms = moved - line.point, np.tile(points - line.point, (2, 1))
    tilts, sides = cross(arms[0], normals) - cross(arms[1], before), frame(line.axis)[:2]
    slopes = np.column_stack(
        [turned * (normals @ line.axis), (normals - before) @ sides.T, tilts @ sides.T]
    )
    slopes[:, 1:] *= free
    misses = np.split(nearest.distance.reshape(2, -1), [_POINTS], axis=1)
    least, far = 1e-4 * abs(lead), angle > 3
    weights = np.hstack([_weights(miss, least, far) for miss in misses if miss.size]).ravel()
    slopes, gaps = slopes * weights[:, None], dot(nearest.point - moved, normals) * weights
    scale = np.linalg.norm(slopes, axis=0) + 1e-300
    step = np.linalg.lstsq(slopes / scale, gaps, rcond=1e-3)[0] / scale
    axis = unit(line.axis + cross(step[3:] @ sides, line.axis))
    return Line(line.point + step[1:3] @ sides, axis), lead + float(step[0])


def _weights(misses: Floats, least: float, far: bool) -> Floats:
    """Points that have run off the thread's ends count for little. Moved `far`, many have."""
    times, share = (2, 0.4) if far else (3, 0.53)
    typical = times * np.sort(misses, axis=None)[int(share * misses.size)] + least
    weights: Floats = 1 / (1 + (misses / typical) ** 2)
    return weights


def _turned(vectors: Floats, axis: Floats, angles: Floats) -> Floats:
    along = np.outer(vectors @ axis, axis)
    cosine, sine = np.cos(angles)[:, None], np.sin(angles)[:, None]
    turned: Floats = along + cosine * (vectors - along) + sine * cross(axis, vectors)
    return turned


def _flanks(target: Surface, sloping: Polar, lead: float, height: Floats) -> Polar | None:
    """The unbroken run of faces nearest to `height` that the screw keeps on the surface."""
    sloping = sloping[np.abs(sloping.around + lead * sloping.along / sloping.radius) < 0.23]
    rows = thinned(np.argsort(sloping.height), _TESTED)
    stays = _stays(target, sloping[rows], lead) if len(rows) else np.zeros((2, 0), dtype=bool)
    if stays.all(axis=0).sum() < 8:
        return None
    runs = sloping[rows[stays.all(axis=0)]].runs(np.pi * abs(lead))
    run = max(runs, key=lambda run: run.area.sum() / (1e-9 + np.abs(run.height - height).min()))
    # Where a thread runs out, its flanks stay on it one way only.
    radii, heights = run.corner_radii, run.corner_heights
    beside = (sloping.radius > radii.min()) & (sloping.radius < radii.max())
    beyond = np.maximum(heights.min() - sloping.height, sloping.height - heights.max())
    ends = sloping[beside & (np.abs(beyond) < 3 * abs(lead))]
    spans = ends.corner_heights
    ends = ends[(spans.min(axis=0) < heights.min()) | (spans.max(axis=0) > heights.max())]
    if len(ends := ends[thinned(np.argsort(ends.height), _TESTED)]):
        ends = ends[_stays(target, ends, lead).any(axis=0)]
    flanks = Polar.of(run.surface, run.line, np.union1d(run.faces, ends.faces))
    return flanks if flanks.sectors(8) > 6 else None


def _stays(target: Surface, faces: Polar, lead: float) -> Bools:
    """For a quarter turn each way. A cone or a shoulder would be left by a quarter of the lead."""
    line, angles = faces.line, np.array([np.pi, -np.pi]) / 2
    twist, normals = turn(line.axis, line.point, lead), faces.surface.normals[faces.faces]
    moved = screwed(faces.surface.centres[faces.faces], twist, angles)
    nearest = target.nearest(moved.reshape(-1, 3))
    turned = _turned(np.tile(normals, (2, 1)), line.axis, np.repeat(angles, len(faces)))
    alike = dot(turned, target.normals[nearest.face]) > 0.91
    stays: Bools = alike & (nearest.distance < 0.61 * abs(lead) * np.tile(np.abs(faces.along), 2))
    return stays.reshape(2, -1)


def _through_outermost(flanks: Polar) -> Line:
    """The axis of the cylinder through the outermost vertices, which are exact as faces are not."""
    line, radii = flanks.line, flanks.corner_radii.T
    # Each sector of each half has its own, since the line may be off to one side, or tilted.
    cell = 2 * (flanks.angle / np.pi * 4 % 8).astype(int) + (flanks.height > flanks.height.mean())
    widest = np.full(18, radii.max() - 0.23 * np.ptp(radii))
    np.maximum.at(widest, cell, radii.max(axis=1))
    outermost = radii > widest[cell, None] - 0.031 * np.ptp(radii)
    points = flanks.surface.triangles[flanks.faces][outermost]
    fitted = fit_cylinders(points, Groups.of_sizes(np.array([len(points)])), line.axis[None])
    better = Line(fitted.centre[0], fitted.axis[0])
    spreads = [np.ptp(np.quantile(one.distance(points), [0.3, 0.9])) for one in (better, line)]
    return better if spreads[0] < spreads[1] / 2 else line


def _measured(wall: Polar, flanks: Polar, lead: float, cylinders: list[Round]) -> Round | None:
    low, high = float(flanks.corner_heights.min()), float(flanks.corner_heights.max())
    inner, outer = flanks.corner_radii.min(), flanks.corner_radii.max()
    wall = wall[(wall.height > low) & (wall.height < high)]
    # A rounded crest or root lies a little beyond the flanks.
    margin = 0.031 * (outer - inner)
    radii = wall.corner_radii
    wall = wall[((radii > inner - margin) & (radii < outer + margin)).all(axis=0)]
    bounds = _exposed(wall.line, (low + high) / 2, inner + margin, outer - margin, cylinders)
    wall = wall[(wall.radius > bounds[0]) & (wall.radius < bounds[1])]
    facing = wall.area @ wall.outward
    # A coil spring faces both ways, and the two flanks of a thread face up and down.
    if abs(facing) <= 0.53 * wall.area @ np.abs(wall.outward) or np.ptp(np.sign(flanks.along)) < 2:
        return None
    inner, outer = _extremes(wall.corner_radii.ravel())
    inner, outer = max(inner, bounds[0]), min(outer, bounds[1])
    crest, root = (outer, inner) if facing > 0 else (inner, outer)
    start = wall.line.point + low * wall.line.axis
    return Round(bool(facing < 0), start, wall.line.axis, high - low, crest, root, lead)


def _extremes(radii: Floats) -> tuple[float, float]:
    """The typical least and greatest. Where a thread is cut off, some vertices lie on chords."""
    low, high = np.quantile(radii, [0.023, 0.997], method="nearest")
    inner = radii[np.abs(radii - low) <= 0.023 * (high - low)]
    return float(np.quantile(inner, 0.19)), float(high)


def _exposed(
    line: Line, height: float, inner: float, outer: float, cylinders: list[Round]
) -> tuple[float, float]:
    """A thread may be drawn as a coil half sunk in a cylinder. The radii of what then shows."""
    middle = line.point + height * line.axis
    for cylinder in cylinders:
        own = Line(cylinder.start, cylinder.axis)
        across = own.distance(middle) < 0.013 * inner and 0 < own.height(middle) < cylinder.length
        if across and inner < cylinder.radius < outer:
            return (0.0, cylinder.radius) if cylinder.hole else (cylinder.radius, np.inf)
    return 0.0, np.inf
