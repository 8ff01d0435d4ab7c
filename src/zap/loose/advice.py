"""A model's say: which mates serve the product, and which picture shows it.

It picks among the choices. It never adds one, renumbers them or removes a doubt.
"""

from collections.abc import Sequence

from zap.deadline import Deadline
from zap.loose.beam import MARGIN
from zap.loose.infer import Candidate
from zap.options import Options
from zap.vlm.briefing import as_data, describe
from zap.vlm.client import Unusable, one_line
from zap.vlm.dossiers import measure_parts
from zap.vlm.picture import draw
from zap.vlm.questions import Answer, Asker, Question, require_known


class MateRanking(Answer):
    mates: list[str]


class Pick(Answer):
    reason: str
    choice: int


def advise(
    candidates: Sequence[Candidate], options: Options, deadline: Deadline
) -> tuple[int, list[str]]:
    """The number of the choice to plan, and notes. Only those that fit about as well compete."""
    rivals = {n: c for n, c in enumerate(candidates, 1) if c.score > candidates[0].score - MARGIN}
    if not options.model or len(rivals) < 2:
        return 1, []
    asker, notes = Asker(options.model, deadline), list[str]()
    order = _by_function(asker, rivals, notes, deadline)
    if options.images:
        (pick,) = asker.ask([_about_pictures(rivals, order)])
        if isinstance(pick, Unusable):
            notes.append(f"No picture was picked: the answer of {options.model} {pick}.")
        else:
            order.insert(0, pick.choice)
            notes.append(f"{options.model} picked choice {pick.choice}: {one_line(pick.reason)}")
    return order[0], [*notes, f"Choosing with {options.model}: {asker.usage}."]


def _by_function(
    asker: Asker, rivals: dict[int, Candidate], notes: list[str], deadline: Deadline
) -> list[int]:
    """The choices by the mean rank of their mates. Ties keep the order that geometry gave."""
    mates = sorted({joint for rival in rivals.values() for joint in rival.joints})
    if all(len(rival.joints) == len(mates) for rival in rivals.values()):
        return list(rivals)
    ids = {f"mate{number}": mate for number, mate in enumerate(mates, 1)}
    assembly = rivals[1].assembly
    dossiers = [describe(each) for each in measure_parts(assembly.parts, deadline)]

    def check(answer: MateRanking) -> None:
        require_known(answer.mates, list(ids), "mate")

    data = as_data(goal=assembly.goal, dossiers=dossiers, mates=ids)
    (answer,) = asker.ask([Question("mates", (data,), MateRanking, check, 50 + 10 * len(ids))])
    if isinstance(answer, Unusable):
        notes.append(f"Geometry alone ranked the mates: the model's answer {answer}.")
        return list(rivals)
    ranked = [ids[name] for name in dict.fromkeys([*answer.mates, *ids])]
    return sorted(
        rivals, key=lambda n: sum(map(ranked.index, rivals[n].joints)) / len(rivals[n].joints)
    )


def _about_pictures(rivals: dict[int, Candidate], order: list[int]) -> Question[Pick]:
    def check(answer: Pick) -> None:
        require_known([str(answer.choice)], list(map(str, order)), "choice")

    pictures = [draw(rivals[number].assembly) for number in order]
    data = as_data(goal=rivals[1].assembly.goal, choices=order)
    return Question("choice", (*pictures, data), Pick, check, 200)
