"""Reviewers' answers to one question, and the tables of counts that the methods take."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from curation.agreement.intervals import Numbers
from curation.agreement.options import Options

# For each item, each reviewer's answer.
Answers = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Ratings:
    """A reserved answer is a missing rating."""

    options: Options
    answers: Answers

    @cached_property
    def reviewers(self) -> list[str]:
        return sorted({reviewer for given in self.answers.values() for reviewer in given})

    @cached_property
    def rated(self) -> list[list[tuple[str, int]]]:
        """For each item that has any: its reviewers, each with the position of their option."""
        position = {option: at for at, option in enumerate(self.options.values)}
        rated = (
            sorted((who, position[answer]) for who, answer in given.items() if answer in position)
            for _, given in sorted(self.answers.items())
        )
        return [each for each in rated if each]

    @cached_property
    def votes(self) -> Numbers:
        """A row for each item with two or more ratings: how many chose each option."""
        shared = [each for each in self.rated if len(each) > 1]
        width = len(self.options.values)
        cells = [row * width + option for row, each in enumerate(shared) for _, option in each]
        counts = np.bincount(np.array(cells, dtype=int), minlength=len(shared) * width)
        return counts.reshape(len(shared), width).astype(float)

    @cached_property
    def pair_tables(self) -> dict[tuple[str, str], Numbers]:
        """For each two reviewers who share an item, in the order of their names."""
        tables: dict[tuple[str, str], Numbers] = defaultdict(self.empty_table)
        cells = Counter(pair for each in self.rated for pair in combinations(each, 2))
        for ((a, row), (b, column)), count in cells.items():
            tables[a, b][row, column] = count
        return dict(tables)

    def empty_table(self) -> Numbers:
        return np.zeros((len(self.options.values),) * 2)

    def as_sides(self) -> "Ratings":
        """The same ratings, once each answer has become a pass or a fail."""
        side = {option: self.options.side_of(option) or option for option in self.options.values}
        answers = {
            item: {who: side[answer] for who, answer in given.items() if answer in side}
            for item, given in self.answers.items()
        }
        return Ratings(Options(self.options.sides), answers)
