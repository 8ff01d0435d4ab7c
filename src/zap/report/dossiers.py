"""What was measured and said about each part, from a plan folder's dossiers.json."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from zap.arrays import unit
from zap.assembly.pose import Pose
from zap.report.bench import axes_for
from zap.report.gallery import Gallery
from zap.report.markup import Content, Html, bullets, tag
from zap.report.scene import Picture, Scene, framing
from zap.report.sight import Sight
from zap.words import counted, listing

_VIEWS = {"front": (0.3, -1, 0.35), "side": (1, 0.3, 0.35), "top": (0, -0.2, 1)}
_AXES = {view: axes_for(unit(np.array(eye)), np.eye(3)) for view, eye in _VIEWS.items()}


def dossiers(content: bytes | None, sight: Sight, gallery: Gallery) -> Iterator[Content]:
    if not content:
        return
    manual = msgspec.json.decode(content)
    yield tag("p", manual["summary"])
    yield bullets(f"{each['part']} to {each['to']}: {each['how']}" for each in manual["relations"])
    for dossier in manual["dossiers"]:
        if names := [name for name in dossier["frames"] if name in sight.parts]:
            yield _card(dossier, names, sight, gallery)


def _card(dossier: dict[str, Any], names: list[str], sight: Sight, gallery: Gallery) -> Html:
    name, said, measured = names[0], dossier["sem_sum"], dossier["phys_prop"]
    canonical = (sight.parts[name].pose @ Pose(*dossier["frames"][name])).rotation.T
    alone = Picture(Scene({name: "plain"}), framing(sight.extremes([name]), canonical))
    views = (
        replace(alone, camera=framing(sight.extremes([name]), axes @ canonical, 1.3), caption=view)
        for view, axes in _AXES.items()
    )
    facts = [counted(len(names), "piece"), _size(*measured["bounding_box"])]
    facts += [f"{1e6 * measured['volume']:.3g} cm³"] if measured["volume"] else []
    return tag(
        "article",
        tag("h3", listing(names)),
        said and tag("p", f"{said['name']} ({said['color']}, {said['material']}): {said['role']}"),
        tag("p.soft", " · ".join(facts)),
        tag("div.views", (gallery.figure(view, f"{name}, {view.caption}") for view in views)),
        _interfaces(dossier["interfaces"]),
    )


def _interfaces(interfaces: list[dict[str, Any]]) -> Content:
    if not interfaces:
        return None
    rows = [tag("tr", (tag("th", head) for head in ("Interface", "Section", "Depth", "End")))]
    for each in interfaces:
        feature = each["feature"]
        diameter, depth = feature.get("diameter"), feature.get("depth")
        cells = (
            ": ".join(filter(None, [each["id"], each["name"]])),
            f"⌀ {_size(diameter)}" if diameter else _size(feature["length"], feature["width"]),
            _size(depth) if depth else "",
            " ".join(feature["ends"]),
        )
        rows.append(tag("tr", (tag("td", cell) for cell in cells)))
    return tag("details", tag("summary", counted(len(interfaces), "interface")), tag("table", rows))


def _size(*lengths: float | None) -> str:
    return f"{' × '.join(f'{1000 * (length or 0):.4g}' for length in lengths)} mm"
