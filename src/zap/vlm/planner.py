"""The proposer that asks a model for the order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from zap.assembly.plan import Operation, Step, joins
from zap.deadline import Deadline
from zap.options import Options
from zap.search.proposer import Proposal, Proposer, Situation
from zap.vlm.briefing import as_data, describe
from zap.vlm.client import Unusable, one_line
from zap.vlm.manual import Manual, Usage
from zap.vlm.narration import reworded
from zap.vlm.questions import Answer, Asker, Question, require_known
from zap.vlm.views import side_by_side
from zap.words import listing

MAX_QUESTIONS = 5  # in one search, unless it asks at every step
HEADS = ("stability", "function", "precedence")


class RankedPart(Answer):
    part: str
    after: list[str]
    stability: str
    function: str
    precedence: str


class Ranking(Answer):
    ranking: list[RankedPart]


@dataclass(frozen=True)
class _Premise:
    """The step that a reason was given for."""

    part: str
    placed: frozenset[str]
    latest: str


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
        self._deadline = deadline
        self._reasons: dict[_Premise, str] = {}
        self._asked: dict[str, tuple[Proposal, ...]] = {}
        self._told: set[str] = set()
        self._order: tuple[Proposal, ...] = ()  # empty if the last answer was unusable
        self._notes: list[str] = []

    @property
    def usage(self) -> Usage:
        return self._asker.usage

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that the user should read: what went wrong, and what the model cost."""
        return (*dict.fromkeys(self._notes), f"Planner {self._options.model}: {self.usage}.")

    def rank(self, situation: Situation) -> tuple[Proposal, ...]:
        if len(situation.remaining) > 1 and self._worth_asking(situation):
            self._order = self._ask(situation)
        return self._kept(situation) or self._fallback.rank(situation)

    def narrate(
        self, steps: Sequence[Step], operations: Sequence[Operation]
    ) -> tuple[tuple[str, ...], tuple[Operation, ...]]:
        """For each step the reason that was given for just that step, and the operations."""
        reasons, latest = [], dict[frozenset[str], str]()
        for join in joins(tuple(steps)):
            premise = _Premise(join.step.part, join.still, latest.get(join.still, join.step.onto))
            reasons.append(self._reasons.get(premise, ""))
            latest[join.still | join.moving] = join.step.part
        self._asker.allow(self._deadline)
        worded, flaws = reworded(self._asker, self._manual, steps, operations)
        model = self._options.model
        if worded != tuple(operations):
            self._notes.append(f"{model} wrote titles and cautions. Nothing has checked them.")
        self._notes += (f"Some titles are ZAP's own: the answer of {model} {f}." for f in flaws)
        return tuple(reasons), worded

    def _kept(self, situation: Situation) -> tuple[Proposal, ...]:
        """The last ranking, if it covers these parts: it may have been of another subassembly."""
        kept = tuple(each for each in self._order if each.part in situation.remaining)
        return kept if len(kept) == len(situation.remaining) else ()

    def _worth_asking(self, situation: Situation) -> bool:
        """Another stance alone is no reason: the model knows nothing of stances."""
        if self._options.ask_every_step or not self._asked:
            return True
        news = _gists(situation) - self._told
        wanted = bool(news) or (bool(self._order) and not self._kept(situation))
        return wanted and len(self._asked) < MAX_QUESTIONS

    def _rejections(self, situation: Situation) -> list[dict[str, object]]:
        """Blind, only the check and the names: the rest would tell where parts belong."""
        return [
            {"check": each.check, "part": each.part, "others": sorted(each.others)}
            | ({} if self._options.blind else {"reason": each.reason})
            for each in situation.rejections
        ]

    def _ask(self, situation: Situation) -> tuple[Proposal, ...]:
        # The search's own order of the remaining parts might hint at the answer.
        remaining = [part for part in self._manual.parts if part in situation.remaining]
        remaining += sorted(set(situation.remaining) - set(remaining))  # bought units
        rejections = self._rejections(situation)
        self._told |= _gists(situation)
        state = as_data(placed=situation.placed, remaining=remaining, rejections=rejections)
        if state in self._asked:
            return self._asked[state]

        def check(answer: Ranking) -> None:
            known = (*self._manual.parts, *situation.placed, *remaining)
            require_known([choice.part for choice in answer.ranking], known, "part")

        choices = {"part": remaining, "after": [*situation.placed, *remaining]}
        tokens = 140 * len(remaining)
        (answer,) = self._asker.ask(
            [Question("order", (*self._kit, state), Ranking, check, tokens, choices)]
        )
        order: tuple[Proposal, ...] = ()
        if isinstance(answer, Unusable):
            self._fell_back("", str(answer))
        else:
            # After a backtrack, or on another base, the parts placed so far are wanted first.
            order = tuple(map(Proposal, self._completed(answer, situation)))
        self._asked[state] = order
        return order

    def _completed(self, answer: Ranking, situation: Situation) -> list[str]:
        """Every part once. The reasons are put by until the plan shows which are true."""
        order = list(situation.placed)
        for each in answer.ranking:
            if each.part in situation.remaining and each.part not in order:
                if order and set(each.after) <= set(order):
                    self._reasons[_Premise(each.part, frozenset(order), order[-1])] = _reason(each)
                order.append(each.part)
        omitted = [each.part for each in self._fallback.rank(situation) if each.part not in order]
        if omitted:
            self._fell_back(f" for {listing(omitted)}", "left that out")
        return order + omitted

    def _fell_back(self, where: str, flaw: str) -> None:
        model, proposer = self._options.model, self._options.proposer
        self._notes.append(
            f"Fell back to the {proposer} order{where}: the answer of {model} {flaw}."
        )

    @cached_property
    def _kit(self) -> tuple[str | bytes, ...]:
        """The same in every request, and first in it, so that servers can reuse their work."""
        return tuple(_kit(self._manual, self._options))


def _kit(manual: Manual, options: Options) -> Iterator[str | bytes]:
    yield as_data(goal=manual.goal)
    for number, dossier in enumerate(manual.dossiers, 1):
        told = describe(dossier) if options.dossiers else {"parts": dossier.parts}
        yield as_data(number=number, **told)
        if options.images and dossier.views:
            yield side_by_side(dossier.views)
    if options.dossiers and manual.summary:
        yield as_data(summary=manual.summary, relations=[vars(each) for each in manual.relations])
    if manual.whole:
        yield manual.whole
    if not options.blind:
        contacts: dict[str, list[str]] = {part: [] for part in manual.parts}
        for a, b in manual.contacts:
            contacts[a].append(b)
            contacts[b].append(a)
        yield as_data(contacts=contacts)


def _gists(situation: Situation) -> set[str]:
    """The same rejection in other words is no news."""
    return {str((each.check, each.part, sorted(each.others))) for each in situation.rejections}


def _reason(choice: RankedPart) -> str:
    reasons = {head: one_line(getattr(choice, head), 200).rstrip(".") for head in HEADS}
    return " ".join(f"{head.capitalize()}: {reason}." for head, reason in reasons.items() if reason)
