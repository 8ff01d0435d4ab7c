"""What a model is told of a part: rounded millimetres in the canonical frame, as JSON."""

import json
import math
from typing import Any

import numpy as np

from zap.geometry.features.feature import steps
from zap.vlm.manual import Dossier, Interface

MAX_JOINTS, MAX_FLATS = 24, 6  # of a part's interfaces


def as_data(**fields: Any) -> str:
    """Names and goals travel only as JSON strings, apart from the instructions."""
    return json.dumps(fields, ensure_ascii=False)


def shown_interfaces(dossier: Dossier) -> list[Interface]:
    """The largest of each kind in turn, so that a field of holes does not hide the one shaft."""
    joints = [each for each in dossier.interfaces if each.feature.kind != "flat"]
    flats = [each for each in dossier.interfaces if each.feature.kind == "flat"]
    joints.sort(key=lambda each: int(each.id.removeprefix(each.feature.kind)))
    return joints[:MAX_JOINTS] + flats[:MAX_FLATS]


def describe(dossier: Dossier) -> dict[str, Any]:
    physics = dossier.phys_prop
    # Tenths of a millimetre, or finer for a part under a centimetre.
    digits = max(1, 2 - math.floor(math.log10(1013.7 * max(physics.bounding_box))))

    def millimetres(metres: Any) -> Any:
        return _rounded(1000 * np.array(metres), digits)

    interfaces = []
    for interface in shown_interfaces(dossier):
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
