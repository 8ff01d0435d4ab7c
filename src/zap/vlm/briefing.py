"""What a model is told of a part: rounded millimetres in the canonical frame, as JSON."""

import json
import math
from itertools import zip_longest
from typing import Any

import numpy as np

from zap.geometry.features.feature import steps
from zap.vlm.manual import Dossier, Interface

MAX_JOINTS, MAX_FLATS = 24, 6  # of a part's interfaces
_UNMATED, _ALIKE = 4, 4  # sorts that mate with nothing, and interfaces of one sort


def as_data(**fields: Any) -> str:
    """Names and goals travel only as JSON strings, apart from the instructions."""
    return json.dumps(fields, ensure_ascii=False)


def shown_interfaces(dossier: Dossier) -> dict[Interface, int]:
    """Each with the number of alike ones that it stands for.

    Those that mate come first, and each sort in turn, so that a field of vents hides no screw hole.
    """
    sorts: dict[object, list[Interface]] = {}
    for each in sorted(dossier.interfaces, key=lambda i: int(i.id.removeprefix(i.feature.kind))):
        feature = each.feature
        # A nut's flats and a screw's drive are for a tool.
        if not dossier.standard or feature.kind in ("hole", "shaft", "flat"):
            sizes = _rounded((feature.length, feature.width, feature.depth), 4)
            sorts.setdefault((feature.kind, *sizes, each.mates), []).append(each)
    joints = [sort for sort in sorts.values() if sort[0].feature.kind != "flat"]
    flats = [sort for sort in sorts.values() if sort[0].feature.kind == "flat"]
    return _chosen(joints, MAX_JOINTS) | _chosen(flats, MAX_FLATS)


def _chosen(sorts: list[list[Interface]], most: int) -> dict[Interface, int]:
    mated = [sort for sort in sorts if sort[0].mates]
    unmated = [sort for sort in sorts if not sort[0].mates][:_UNMATED]
    in_turn = [each for row in zip_longest(*(s[:_ALIKE] for s in mated)) for each in row if each]
    shown = dict.fromkeys([*in_turn, *(sort[0] for sort in unmated)][:most], 1)
    for sort in sorts:
        if sort[0] in shown:
            shown[sort[0]] += sum(each not in shown for each in sort)
    return shown


def describe(dossier: Dossier) -> dict[str, Any]:
    physics = dossier.phys_prop
    # Tenths of a millimetre, or finer for a part under a centimetre.
    digits = max(1, 2 - math.floor(math.log10(1013.7 * max(physics.bounding_box))))

    def millimetres(metres: Any) -> Any:
        return _rounded(1000 * np.array(metres), digits)

    interfaces = []
    for interface, count in shown_interfaces(dossier).items():
        feature = interface.feature
        sizes = {
            "diameter": feature.diameter,
            "section": None if feature.diameter else (feature.length, feature.width),
            "depth": feature.depth,
            "at": feature.origin,
        }
        interfaces.append(
            {"id": interface.id}
            | ({"name": interface.name} if interface.name else {})
            | {key: millimetres(value) for key, value in sizes.items() if value}
            | {"axis": _rounded(feature.axis, 2), "ends": feature.ends}
            | ({"count": count} if count > 1 else {})
            | ({"mates": interface.mates} if interface.mates else {})
        )
    return {
        "parts": dossier.parts,
        **({"sem_sum": vars(dossier.sem_sum)} if dossier.sem_sum else {}),
        "phys_prop": {
            "bounding_box": millimetres(physics.bounding_box),
            "centroid": millimetres(physics.centroid),
            **({"rgb": _rounded(physics.rgb, 2)} if physics.rgb else {}),
        },
        "interfaces": interfaces,
    }


def _rounded(values: Any, digits: int) -> Any:
    return (steps(np.array(values), 10.0**-digits) / 10**digits + 0.0).tolist()
