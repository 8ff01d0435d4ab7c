"""Write the manual: measure every part, then let a model read the parts and the goal."""

from collections.abc import Mapping
from dataclasses import replace

from zap.assembly.model import Assembly
from zap.deadline import Deadline
from zap.options import Options
from zap.vlm.dossiers import measure_parts, merge_lookalikes
from zap.vlm.manual import Manual, Views

_UNUSED = "The goal did not affect the order: only a model (--model) can use it."


def parse(
    assembly: Assembly,
    options: Options,
    deadline: Deadline,
    crops: Mapping[str, Views] | None = None,
) -> Manual:
    """`crops` are the cameras' views by part name. Without them, parts are drawn for a model."""
    goal, model = options.goal or assembly.goal, options.parser_model or options.model
    dossiers = measure_parts(assembly.parts, deadline)
    if model:
        dossiers = merge_lookalikes(dossiers, {part.name: part.mesh for part in assembly.parts})
    for index, dossier in enumerate(dossiers if options.images and crops else ()):
        views = next((crops[part] for part in dossier.parts if crops and part in crops), ())
        dossiers[index] = replace(dossier, views=views)
    if not model:
        return Manual(goal, tuple(dossiers), notes=(_UNUSED,) if goal else ())
    return _read_by(model, Manual(goal, tuple(dossiers)), assembly, options, deadline)


def _read_by(
    model: str, manual: Manual, assembly: Assembly, options: Options, deadline: Deadline
) -> Manual:
    # All slow to import.
    from zap.vlm.goal import with_wishes
    from zap.vlm.naming import name_and_relate
    from zap.vlm.questions import Asker
    from zap.vlm.sight import with_surroundings, with_views

    manual = with_surroundings(manual, assembly, options, deadline)
    manual = with_views(manual, assembly, deadline) if options.images else manual
    asker = Asker(model, deadline)
    manual = name_and_relate(manual, asker, options.blind) if options.dossiers else manual
    if manual.goal:
        asker.allow(deadline)  # the user's wishes must not go unread because the parts took long
        manual = with_wishes(manual, assembly, asker)
    note = f"Parser {model}: {asker.usage}."
    return replace(manual, notes=(*manual.notes, note), usage=asker.usage)
