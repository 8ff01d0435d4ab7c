"""The proposer that asks a model for the order."""

from collections.abc import Iterator
from functools import cached_property

from zap.deadline import Deadline
from zap.options import Options
from zap.search.proposer import Proposal, Proposer, Situation
from zap.vlm.briefing import as_data, describe
from zap.vlm.client import Unusable, one_line
from zap.vlm.manual import Manual, Usage
from zap.vlm.questions import Answer, Asker, Question, require_known
from zap.vlm.views import side_by_side

MAX_QUESTIONS = 5  # in one search, unless it asks at every step
HEADS = ("stability", "function", "precedence")


class RankedPart(Answer):
    part: str
    stability: str
    function: str
    precedence: str


class Ranking(Answer):
    ranking: list[RankedPart]


class ModelProposer:
    """Ranks all the remaining parts at once, and keeps that ranking until it is contradicted.

    Make one for each search. `fallback` stands in whenever the model's last answer was unusable.
    """

    def __init__(
        self, manual: Manual, options: Options, fallback: Proposer, deadline: Deadline
    ) -> None:
        if not options.model:
            raise ValueError("the options name no model")
        self._manual, self._options, self._fallback = manual, options, fallback
        self._asker = Asker(options.model, deadline)
        self._asked: dict[str, tuple[Proposal, ...]] = {}
        self._told: set[str] = set()
        self._order: tuple[Proposal, ...] = ()  # empty if the last answer was unusable
        self._flaws: list[str] = []

    @property
    def usage(self) -> Usage:
        return self._asker.usage

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that the user should read: what went wrong, and what the model cost."""
        model = self._options.model
        notes = [
            f"Fell back to the {self._options.proposer} order: the answer of {model} {flaw}."
            for flaw in dict.fromkeys(self._flaws)
        ]
        return (*notes, f"Planner {model}: {self.usage}.")

    def rank(self, situation: Situation) -> tuple[Proposal, ...]:
        if len(situation.remaining) > 1 and self._worth_asking(situation):
            self._order = self._ask(situation)
        return self._kept(situation) or self._fallback.rank(situation)

    def _kept(self, situation: Situation) -> tuple[Proposal, ...]:
        """The last ranking, if it covers these parts: it may have been of another subassembly."""
        kept = tuple(each for each in self._order if each.part in situation.remaining)
        return kept if len(kept) == len(situation.remaining) else ()

    def _worth_asking(self, situation: Situation) -> bool:
        """Another stance alone is no reason: the model knows nothing of stances."""
        if self._options.ask_every_step or not self._asked:
            return True
        news = {str(each) for each in self._rejections(situation)} - self._told
        wanted = bool(news) or (bool(self._order) and not self._kept(situation))
        return wanted and len(self._asked) < MAX_QUESTIONS

    def _rejections(self, situation: Situation) -> list[dict[str, object]]:
        """Only the check and the names: the rest would tell where parts belong."""
        return [
            {"check": each.check, "part": each.part, "others": sorted(each.others)}
            for each in situation.rejections
        ]

    def _ask(self, situation: Situation) -> tuple[Proposal, ...]:
        # The search's own order of the remaining parts might hint at the answer.
        remaining = [part for part in self._manual.parts if part in situation.remaining]
        rejections = self._rejections(situation)
        self._told.update(map(str, rejections))
        state = as_data(placed=situation.placed, remaining=remaining, rejections=rejections)
        if state in self._asked:
            return self._asked[state]

        def check(answer: Ranking) -> None:
            ranked = [choice.part for choice in answer.ranking]
            require_known(ranked, self._manual.parts, "part")
            if omitted := [part for part in remaining if part not in ranked]:
                raise Unusable(f"omitted the part {omitted[0]!r}")
            if len(set(ranked)) < len(ranked):
                raise Unusable("named a part twice")

        question = Question("order", (*self._kit, state), Ranking, check, 120 * len(remaining))
        (answer,) = self._asker.ask([question])
        order: tuple[Proposal, ...] = ()
        if isinstance(answer, Unusable):
            self._flaws.append(str(answer))
        else:
            ranked = [_proposal(each) for each in answer.ranking if each.part in remaining]
            # After a backtrack, or on another base, the parts placed so far are wanted first.
            reasons = {each.part: each for each in self._order}
            order = (*(reasons.get(part, Proposal(part)) for part in situation.placed), *ranked)
        self._asked[state] = order
        return order

    @cached_property
    def _kit(self) -> tuple[str | bytes, ...]:
        """The same in every request, and first in it, so that servers can reuse their work."""
        return tuple(_kit(self._manual, self._options))


def _kit(manual: Manual, options: Options) -> Iterator[str | bytes]:
    yield as_data(goal=manual.goal)
    for dossier in manual.dossiers:
        yield as_data(**describe(dossier)) if options.dossiers else as_data(parts=dossier.parts)
        if options.images and dossier.views:
            yield side_by_side(dossier.views)
    if options.dossiers and manual.summary:
        yield as_data(summary=manual.summary, relations=[vars(each) for each in manual.relations])


def _proposal(choice: RankedPart) -> Proposal:
    reasons = {head: one_line(getattr(choice, head), 200).rstrip(".") for head in HEADS}
    text = " ".join(f"{head.capitalize()}: {reason}." for head, reason in reasons.items() if reason)
    return Proposal(choice.part, text)
