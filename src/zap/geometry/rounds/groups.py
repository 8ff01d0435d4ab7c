"""Sums and extremes of many small groups at once."""

from dataclasses import dataclass

import numpy as np

from zap.arrays import Floats, Ints


@dataclass(frozen=True)
class Groups:
    """Consecutive runs of rows. Only `chosen` copes with an empty one."""

    sizes: Ints
    first: Ints  # each group's first row
    label: Ints  # each row's group

    @classmethod
    def of_sizes(cls, sizes: Ints) -> "Groups":
        return cls(sizes, np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes))

    @classmethod
    def of_labels(cls, labels: Ints) -> tuple["Groups", Ints]:
        """The groups, and the order that brings equal labels together."""
        sizes = np.bincount(labels)
        return cls.of_sizes(sizes[sizes > 0]), np.argsort(labels, kind="stable")

    @property
    def rank(self) -> Ints:
        """Each row's place in its group."""
        return np.arange(len(self.label)) - self.first[self.label]

    def chosen(self, which: Ints) -> tuple["Groups", Ints]:
        """These groups, which may repeat, and their rows."""
        groups = Groups.of_sizes(self.sizes[which])
        return groups, self.first[which][groups.label] + groups.rank

    def thinned(self, most: int) -> tuple["Groups", Ints]:
        """At most `most` rows of each group, evenly spread."""
        groups = Groups.of_sizes(np.minimum(self.sizes, most))
        label = groups.label
        return groups, self.first[label] + groups.rank * self.sizes[label] // groups.sizes[label]

    def spread(self, values: Floats) -> Floats:
        """Each group's value for each of its rows."""
        return np.repeat(values, self.sizes, axis=0)

    def sum(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.first)

    def mean(self, values: Floats) -> Floats:
        return (self.sum(values).T / self.sizes).T

    def least(self, values: Floats) -> Floats:
        return np.minimum.reduceat(values, self.first)

    def most(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.first)

    def best(self, values: Floats) -> Ints:
        """The row of each group's greatest value."""
        rows = np.arange(len(values))
        return np.maximum.reduceat(rows * (values == self.spread(self.most(values))), self.first)
