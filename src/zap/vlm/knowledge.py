"""What a model knows of the parts, as ZAP may use it. None of it is taken on trust."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from zap.assembly.assumption import Assumption
from zap.assembly.model import DEFAULT_DENSITY, Assembly, Part
from zap.assembly.read.steered import steered
from zap.bitsets import components, mask_of, members
from zap.product.kinds.names import is_blank
from zap.vlm.manual import Manual

KINDS = ("screw", "nut", "washer", "insert", "pin", "ring", "bearing", "spring", "other")
DENSITIES = {  # kg/m³
    "plastic": 1200.0,
    "steel": 7850.0,
    "aluminium": 2700.0,
    "brass": 8500.0,
    "copper": 8900.0,
    "wood": 650.0,
    "rubber": 1200.0,
    "foam": 100.0,
    "glass": 2500.0,
    "circuit board": 1850.0,
}


def informed(assembly: Assembly, manual: Manual, robot: bool) -> Assembly:
    """The assembly for the verifier. What the user has said stays, and so does each `kind`.

    A kind decides which overlaps are fits and what holds, so a model's word is not enough for it.
    Nor is it for the weights that a `robot` is to lift.
    """
    assembly = steered(assembly, manual.wishes)
    known = {part: d.sem_sum for d in manual.dossiers if d.sem_sum for part in d.parts}
    weighed = robot or is_weighed(assembly)
    uses = Counter(d.sem_sum.name for d in manual.dossiers if d.sem_sum)
    uses.update({part.label for part in assembly.parts})

    def amended(part: Part) -> Part:
        if not (said := known.get(part.name)):
            return part
        if is_blank(part.label) and not is_blank(said.name) and uses[said.name] == 1:
            part = replace(part, label=said.name)
        density = None if weighed else DENSITIES.get(said.material)
        return replace(part, density=density or part.density)

    parts = tuple(map(amended, assembly.parts))
    return replace(assembly, parts=parts, hints=(*assembly.hints, *manual.hints))


def is_weighed(assembly: Assembly) -> bool:
    return any(not math.isclose(part.density, DEFAULT_DENSITY) for part in assembly.parts)


def soft_parts(manual: Manual) -> Iterator[Assumption]:
    for dossier in manual.dossiers:
        if (said := dossier.sem_sum) and said.soft:
            reason = f"The model says that it is soft: {said.name}, of {said.material}."
            yield from (Assumption("flex", (part,), reason, by="model") for part in dossier.parts)


def bought_units(manual: Manual, named: Sequence[str], why: str) -> Iterator[Assumption]:
    """Each set of touching parts of the named kinds. Two fans side by side stay two."""
    kinds = {manual.dossier(name).parts[0] for name in named}
    first = {part: d.parts[0] for d in manual.dossiers if d.parts[0] in kinds for part in d.parts}
    parts, neighbours = list(first), [0] * len(first)
    for a, b in manual.contacts:
        if a in first and b in first and first[a] != first[b]:
            neighbours[parts.index(a)] |= 1 << parts.index(b)
            neighbours[parts.index(b)] |= 1 << parts.index(a)
    for unit in components(mask_of(range(len(parts))), neighbours):
        names = tuple(parts[index] for index in members(unit))
        if len(names) > 1 and {first[name] for name in names} == kinds:
            yield Assumption("bought", names, f"The model says: {why}", by="model")


def joined_pairs(manual: Manual, part: str, to: str, how: str) -> Iterator[Assumption]:
    """Each touching pair of those two kinds."""
    own, others = manual.dossier(part).parts, manual.dossier(to).parts
    for a, b in manual.contacts:
        if (a in own and b in others) or (b in own and a in others):
            pair = (a, b) if a in own else (b, a)
            yield Assumption("joint", pair, f"The model says: {how}", by="model")
