"""What a model may see: each part alone and, but for the paper's blind mode, its surroundings."""

from dataclasses import replace

from zap.assembly.model import Assembly
from zap.deadline import Deadline
from zap.options import Options
from zap.vlm.manual import Manual
from zap.vlm.mating import Neighbours, mated_by_size
from zap.vlm.picture import draw
from zap.vlm.views import draw_views


def with_views(manual: Manual, assembly: Assembly, deadline: Deadline) -> Manual:
    """Drawings, where the cameras gave no pictures."""
    dossiers = []
    for dossier in manual.dossiers:
        deadline.check()
        views = dossier.views or draw_views(assembly.part(dossier.parts[0]).mesh, dossier)
        dossiers.append(replace(dossier, views=views))
    return replace(manual, dossiers=tuple(dossiers))


def with_surroundings(
    manual: Manual, assembly: Assembly, options: Options, deadline: Deadline
) -> Manual:
    """The contacts are always there: ZAP needs them to find the parts that a model means."""
    standard = {part.name: part.kind != "other" for part in assembly.parts}
    dossiers = [replace(each, standard=standard[each.parts[0]]) for each in manual.dossiers]
    neighbours = Neighbours(assembly, deadline)
    dossiers = mated_by_size(dossiers) if options.blind else neighbours.mated(dossiers)
    numbers = {part: number for number, each in enumerate(dossiers, 1) for part in each.parts}
    whole = draw(assembly, numbers) if options.images and not options.blind else None
    return replace(manual, dossiers=tuple(dossiers), contacts=neighbours.contacts, whole=whole)
