"""Write the manual: measure every part, then let a model name and relate them."""

from collections.abc import Mapping
from dataclasses import replace

from zap.assembly.model import Assembly
from zap.deadline import Deadline
from zap.options import Options
from zap.vlm.dossiers import measure_parts, merge_lookalikes
from zap.vlm.manual import Manual, Views


def parse(
    assembly: Assembly,
    options: Options,
    deadline: Deadline,
    crops: Mapping[str, Views] | None = None,
) -> Manual:
    """`crops` are the cameras' views by part name. Without them, parts are drawn for a model."""
    goal = options.goal or assembly.goal
    parser_model = (options.parser_model or options.model) if options.dossiers else None
    dossiers = measure_parts(assembly.parts, deadline)
    meshes = {part.name: part.mesh for part in assembly.parts}
    has_model = bool(parser_model or options.model)
    if has_model:
        dossiers = merge_lookalikes(dossiers, meshes)
    for index, dossier in enumerate(dossiers if options.images else ()):
        views = next((crops[part] for part in dossier.parts if crops and part in crops), ())
        if has_model and not views:
            from zap.vlm.views import draw_views

            deadline.check()
            views = draw_views(meshes[dossier.parts[0]], dossier)
        dossiers[index] = replace(dossier, views=views)

    unused = "The goal did not affect the order: only a model (--model) can use it."
    manual = Manual(goal, tuple(dossiers), notes=(unused,) if goal and not options.model else ())
    if not parser_model:
        return manual
    from zap.vlm.naming import name_and_relate

    return name_and_relate(manual, parser_model, deadline)
