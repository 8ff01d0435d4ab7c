"""The paper's baseline: a random order, which the verifier then has to put right."""

import random

from zap.search.proposer import Proposal, Situation


class RandomProposer:
    notes: tuple[str, ...] = ()

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def rank(self, situation: Situation) -> tuple[Proposal, ...]:
        order = self._random.sample(situation.remaining, len(situation.remaining))
        return tuple(Proposal(name) for name in order)
