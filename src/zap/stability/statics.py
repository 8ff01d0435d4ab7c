"""Static equilibrium under gravity, as a linear program that is kept warm between states."""

from collections.abc import Sequence
from functools import cache

import highspy
import numpy as np
from scipy.sparse import csc_array

from zap.arrays import Bools, Floats, Ints, cross, frame, norm, unit
from zap.product.liaisons import LiaisonGraph
from zap.stability.supports import TABLE, Supports, flags, masses

_NEGLIGIBLE, _UNBALANCED = 1e-5, 1e-3  # of a part's weight


class Statics:
    """Six balance equations per part. The unknowns are contact forces, the wrenches within
    each body, and for each part the share of its weight that nothing carries, which is minimised.
    """

    def __init__(self, graph: LiaisonGraph, up: Floats, supports: Supports) -> None:
        self._solids, self._supports, self._count = graph.solids, supports, len(graph.solids)
        self._joints = np.array(list(graph.liaisons), np.int64).reshape(-1, 2)
        self._rows, forces = _force_directions(supports, up, self._solids.assembly.friction)
        self._weight = np.tile(np.concatenate([up, np.zeros(3)]), self._count)
        self._balance = self._matrix(up, forces)
        self._solver = _solver(self._balance, self._count)
        self._open = np.zeros(len(self._rows) + 12 * len(self._joints), bool)
        self._by_part = cache(self._balance.tocsr)

    def unsupported(
        self, work: int, fixed: int, bodies: Sequence[int], table: float
    ) -> dict[int, float]:
        """The share of each part's weight that nothing carries. Empty if the work stands."""
        present, still = flags(work, self._count), flags(fixed, self._count)
        usable = self._usable(present, still, bodies, table)
        changed = np.flatnonzero(usable != self._open).astype(np.int32)
        self._open = usable
        upper = np.where(usable[changed], np.inf, 0.0)
        self._solver.changeColsBounds(len(changed), changed, np.zeros(len(changed)), upper)
        loose = present[:-1] & ~still[:-1]
        slack = np.where(np.repeat(loose, 6), 0.0, np.inf)
        rows = np.arange(6 * self._count, dtype=np.int32)
        self._solver.changeRowsBounds(len(rows), rows, self._weight - slack, self._weight + slack)
        shares = self._solve() * loose
        return {int(i): float(shares[i]) for i in np.flatnonzero(shares > _NEGLIGIBLE)}

    def rests(self, part: int, among: int, table: float) -> bool:
        """Whether the part could stand if all of `among` were fixed. If not, it never stands."""
        from scipy.optimize import nnls  # slow to import

        present, still = flags(among | 1 << part, self._count), flags(among, self._count)
        rows = self._by_part()[6 * part : 6 * part + 6]
        columns = np.unique(rows.indices)[:-1]  # the last is the unsupported share
        forces = rows[:, columns[self._usable(present, still, (), table)[columns]]].toarray()
        if not forces.size:
            return False
        _, missing = nnls(unit(forces.T).T, self._weight[:6], maxiter=100 * forces.shape[1])
        return bool(missing < _UNBALANCED)

    def _usable(self, present: Bools, still: Bools, bodies: Sequence[int], table: float) -> Bools:
        owner, supports = np.arange(self._count + 1), self._supports
        for body in (body for body in bodies if body & body - 1):
            owner[flags(body, self._count)[:-1].nonzero()] = body.bit_length() - 1
        apart = owner[supports.first] != owner[supports.second]
        contacts = (supports.active(present, still, table) & apart)[self._rows]
        bonded = owner[self._joints[:, 0]] == owner[self._joints[:, 1]]
        return np.concatenate([contacts, np.repeat(bonded, 12)])

    def _solve(self) -> Floats:
        for _ in range(2):
            self._solver.run()
            if self._solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
                return np.array(self._solver.getSolution().col_value[-self._count :])
            self._solver.clearSolver()  # a stale basis can defeat the solver
        return np.ones(self._count)

    def _matrix(self, up: Floats, forces: Floats) -> csc_array:
        supports, rows, count = self._supports, self._rows, self._count
        centres = np.array([*(solid.bulk.centre for solid in self._solids.all), np.zeros(3)])
        radii = np.array([*(solid.diagonal / 2 for solid in self._solids.all), 1.0])
        mass = np.append(masses(self._solids), np.inf)
        # A joint's twelve columns are unit forces and torques both ways, at its first part.
        joints = np.repeat(self._joints, 12, axis=0)
        wrenches = np.tile(np.concatenate([np.eye(6), -np.eye(6)]), (len(self._joints), 1))
        first = np.concatenate([supports.first[rows], joints[:, 0], np.arange(count)])
        second = np.concatenate([supports.second[rows], joints[:, 1], np.full(count, TABLE)])
        at = np.concatenate([supports.points.positions[rows], centres[joints[:, 0]], centres[:-1]])
        force = np.concatenate([forces, wrenches[:, :3], np.tile(up, (count, 1))])
        torque = np.zeros_like(force)
        torque[len(rows) : -count] = wrenches[:, 3:] * radii[joints[:, :1]]
        # Forces are in units of the lighter part's weight, so that a screw counts beside a beam.
        scale = np.minimum(mass[first], mass[second])
        values, indices = [], []
        for body, sign in ((first, 1), (second, -1)):
            moment = (cross(at - centres[body], force) + torque) / radii[body, None]
            values.append(np.hstack([force, moment]) * (sign * scale / mass[body])[:, None])
            indices.append(6 * (body % count)[:, None] + np.arange(6))
        data, columns = np.hstack(values).ravel(), np.repeat(np.arange(len(first)), 12)
        kept = np.abs(data) > 1e-8
        entries = data[kept], (np.hstack(indices).ravel()[kept], columns[kept])
        return csc_array(entries, shape=(6 * count, len(first)))


def _force_directions(supports: Supports, up: Floats, friction: float) -> tuple[Ints, Floats]:
    """The support of each force, and its direction: the normal, or the edges of a friction cone."""
    normals = supports.points.normals
    smooth, rough = np.flatnonzero(~supports.grips), np.flatnonzero(supports.grips)
    # One edge points uphill, so that the pyramid is exact where it matters most.
    level = cross(normals[rough], up)
    level = unit(np.where(norm(level)[:, None] > 1e-4, level, cross(normals[rough], frame(up)[0])))
    uphill = cross(level, normals[rough])
    edges = [normals[rough] + friction * side for side in (level, -level, uphill, -uphill)]
    return np.concatenate([smooth, *[rough] * 4]), np.concatenate([normals[smooth], *edges])


def _solver(matrix: csc_array, count: int) -> highspy.Highs:
    """Every force starts closed. The last `count` columns are the unsupported shares."""
    rows, columns = matrix.shape
    shares = (np.arange(columns) >= columns - count).astype(float)
    # Unequal costs make the answer unique, and so the same whatever was solved before.
    costs = shares * (1 + 0.01 * (np.arange(columns) * 0.618 % 1))
    solver = highspy.Highs()
    for option, value in (("output_flag", False), ("presolve", "off"), ("threads", 1)):
        solver.setOptionValue(option, value)
    none = np.zeros(0, np.int32)
    solver.addRows(rows, np.zeros(rows), np.zeros(rows), 0, none, none, np.zeros(0))
    entries = matrix.nnz, matrix.indptr[:-1], matrix.indices, matrix.data
    solver.addCols(columns, costs, np.zeros(columns), shares, *entries)
    return solver
