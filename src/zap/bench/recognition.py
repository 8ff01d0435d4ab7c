"""`zap bench --model --products`: with names hidden, does a model know kinds and bought units?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from zap.assembly.model import Assembly, Part
from zap.assembly.read import read_assembly
from zap.assembly.read.steered import selected
from zap.bench.cases import Case
from zap.deadline import Deadline
from zap.errors import InputError
from zap.options import Options
from zap.product.kinds.names import is_blank, named_kinds
from zap.vlm.parser import parse

HEADER = (
    f"| {'Product':32} | Standard parts | Other parts | Bought units | False units | Remark\n"
    f"|{'-' * 34}|---------------:|------------:|-------------:|------------:|---"
)
# "Fan duct" and "MotorMount" name what the part is for.
_BOUGHT = re.compile(r"(servo|motor|stepper|fan|bearing|switch)(?![ _-]*[a-uw-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Labels:
    """What a product's parts really are, by patterns as in its rules."""

    kinds: dict[str, str] = field(default_factory=dict)
    bought: list[list[str]] | None = None


@dataclass(frozen=True)
class Recognition:
    """Each list says for one kind of part, or one unit, whether the model was right."""

    name: str
    standard: Sequence[bool] = ()
    other: Sequence[bool] = ()
    bought: Sequence[bool] = ()
    false_units: int = 0
    remark: str = ""

    def __str__(self) -> str:
        a, b, c = (f"{sum(each)}/{len(each)}" for each in (self.standard, self.other, self.bought))
        counts = f"{a:>14} | {b:>11} | {c:>12} | {self.false_units:11}"
        return f"| {self.name:32} | {counts} | {self.remark}"


def read_labels(path: Path) -> dict[str, Labels]:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=dict[str, Labels])
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        raise InputError(f"{path}: {error}") from error


def recognise(case: Case, options: Options, labels: Labels) -> Recognition:
    try:
        product = read_assembly(case.source, options.units or case.units)
    except InputError as error:
        return Recognition(case.name, remark=str(error))
    kinds, units = _kinds(product, labels), _units(product, labels)
    names = {f"part{number}": name for number, name in enumerate(product.names, 1)}
    hidden = (Part(n, p.mesh, p.pose, p.color) for n, p in zip(names, product.parts, strict=True))
    assembly = Assembly("product", tuple(hidden), up=product.up)
    manual = parse(assembly, replace(options, goal=None), Deadline.after(options.time_limit))
    standard, other = list[bool](), list[bool]()
    for dossier in manual.dossiers:
        if kind := kinds.get(names[dossier.parts[0]]):
            right = dossier.sem_sum is not None and dossier.sem_sum.kind == kind
            (other if kind == "other" else standard).append(right)
    said = {frozenset(names[n] for n in h.parts) for h in manual.hints if h.kind == "bought"}
    found = [unit in said for unit in units]
    return Recognition(case.name, standard, other, found, len(said - units), " ".join(manual.notes))


def total(rows: Sequence[Recognition]) -> Recognition:
    return Recognition(
        "All",
        [each for row in rows for each in row.standard],
        [each for row in rows for each in row.other],
        [each for row in rows for each in row.bought],
        sum(row.false_units for row in rows),
    )


def _kinds(product: Assembly, labels: Labels) -> dict[str, str]:
    """A part whose name says nothing, or two things, is not scored unless it has a label."""
    named = {name: named_kinds(name) or {"other"} for name in product.names if not is_blank(name)}
    kinds = {name: min(found) for name, found in named.items() if len(found) == 1}
    for pattern, kind in labels.kinds.items():
        kinds |= dict.fromkeys(selected([pattern], product.parts), kind)
    return kinds


def _units(product: Assembly, labels: Labels) -> set[frozenset[str]]:
    """Without labels: the outermost subassemblies that are named as a fan or a servo is."""
    if labels.bought is not None:
        return {frozenset(selected(unit, product.parts)) for unit in labels.bought}
    units: dict[str, set[str]] = {}
    for part in product.parts:
        if unit := next((p for p in part.parents if _BOUGHT.search(p.rpartition("/")[2])), None):
            units.setdefault(unit, set()).add(part.name)
    return {frozenset(names) for names in units.values() if len(names) > 1}
