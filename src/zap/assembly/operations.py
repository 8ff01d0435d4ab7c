"""Groups the steps as a person reads them: a fastening is one operation, and so is a row."""

from dataclasses import replace

from zap.assembly.assumption import Assumption
from zap.assembly.estimate import step_seconds
from zap.assembly.limits import MAX_HELD, SMALL_KINDS
from zap.assembly.model import Assembly
from zap.assembly.plan import Connection, Operation, Plan, Step, joins
from zap.words import listing, tallied

_NAMED_FIRST = {"screw": 1, "insert": 1, "washer": 2, "nut": 3}  # after all other kinds


def organised(plan: Plan) -> Plan:
    """The plan with the `operations` and the `estimate` of its present steps."""
    if not plan.complete:
        return replace(plan, operations=(), estimate=None)
    operations = operations_of(plan.assembly, plan.connections, plan.steps)
    return replace(plan, operations=operations, estimate=sum(step_seconds(plan)))


def operations_of(
    assembly: Assembly, connections: tuple[Connection, ...], steps: tuple[Step, ...]
) -> tuple[Operation, ...]:
    sequence = _Sequence(assembly, connections, steps)
    return tuple(Operation(sequence.title(row), tuple(row)) for row in sequence.rows())


def overheld(operations: tuple[Operation, ...], steps: tuple[Step, ...]) -> set[str]:
    """The parts whose holds keep the steps from being stable.

    Those that are released by the end of the same operation count as one.
    """
    found: set[str] = set()
    for operation in operations:
        for index in operation.steps:
            held = set(steps[index].hold)
            lasting = held.intersection(steps[operation.steps[-1]].hold)
            if len(lasting) + bool(held - lasting) > MAX_HELD:
                found |= lasting
    return found


def with_joints(
    connections: tuple[Connection, ...], joints: tuple[Assumption, ...]
) -> tuple[Connection, ...]:
    pairs = {frozenset(joint.parts) for joint in joints}
    return tuple(
        replace(each, kind="declared", holds=True) if frozenset(each.parts) in pairs else each
        for each in connections
    )


class _Sequence:
    def __init__(
        self, assembly: Assembly, connections: tuple[Connection, ...], steps: tuple[Step, ...]
    ) -> None:
        self._steps, self._joins = steps, joins(steps, assembly.done)
        parts = {part.name: part for part in assembly.parts}
        self._kinds, self._labels = [], []
        for join in self._joins:
            part, alone = parts[join.step.part], len(join.moving) == 1
            self._kinds.append(part.kind if alone else "other")
            self._labels.append((part.label or part.name) + ("" if alone else " subassembly"))
        self._threaded: dict[str, set[str]] = {name: set() for name in parts}
        for each in connections:
            screw = any(parts[name].kind == "screw" for name in each.parts)
            if each.kind == "thread" or (screw and each.kind in ("press", "declared")):
                self._threaded[each.parts[0]].add(each.parts[1])
                self._threaded[each.parts[1]].add(each.parts[0])

    def rows(self) -> list[range]:
        rows: list[range] = []
        latest = range(0)
        for unit in self._units():
            if rows and self._repeats(latest, unit):
                rows[-1] = range(rows[-1].start, unit.stop)
            else:
                rows.append(unit)
            latest = unit
        return rows

    def title(self, row: range) -> str:
        ordered = sorted(row, key=lambda index: _NAMED_FIRST.get(self._kinds[index], 0))
        lead, *rest = tallied(self._labels[index] for index in ordered)
        return f"{lead} with {listing(rest)}" if rest else lead

    def _units(self) -> list[range]:
        """Single steps, and fastenings."""
        units: list[range] = []
        for index in range(len(self._steps)):
            start = self._start(index) if self._tightens(index) else index
            while units and units[-1].start >= start:
                units.pop()
            units.append(range(start, index + 1))
        return units

    def _tightens(self, index: int) -> bool:
        join = self._joins[index]
        return any(self._threaded[name] & join.still for name in join.moving)

    def _start(self, end: int) -> int:
        """A fastening takes in its own hardware, and the steps whose holds it releases."""
        last, start = self._steps[end], end
        while start and self._continues(start) and not self._tightens(start - 1):
            step, kind = self._steps[start - 1], self._kinds[start - 1]
            mate = kind in ("screw", "nut") and step.part in self._threaded[last.part]
            if not (kind == "washer" or mate or set(step.hold) - set(last.hold)):
                break
            start -= 1
        return start

    def _continues(self, index: int) -> bool:
        """Whether the step adds to the same work as the one before."""
        return self._steps[index - 1].part in self._joins[index].still

    def _repeats(self, earlier: range, unit: range) -> bool:
        """Like parts, or more of the hardware with which a part has just been fastened."""
        if self._joins[unit.start].turn or not self._continues(unit.start):
            return False
        hardware = [index for index in earlier if self._kinds[index] in SMALL_KINDS]
        labels = [sorted(self._labels[i] for i in each) for each in (unit, earlier, hardware)]
        return labels[0] in labels[1:]
