"""Reviewers' answers to one question, and the tables of counts that the methods take."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from curation.agreement.intervals import Numbers
from curation.agreement.options import Options
from curation.model.grouping import grouped

# For each item, each reviewer's answer.
Answers = Mapping[str, Mapping[str, str]]
Positions = NDArray[np.intp]


@dataclass(frozen=True)
class Ratings:
    """The answers to one question. A reserved answer counts as a missing rating."""

    options: Options
    answers: Answers

    @cached_property
    def reviewers(self) -> list[str]:
        return sorted({reviewer for given in self.answers.values() for reviewer in given})

    @cached_property
    def rated(self) -> Positions:
        """A row for each rating, item by item: the positions of its item, reviewer and option."""
        # Walking a long queue's answers as they lie is twice as fast as in the order of their ids.
        ids, given = list(self.answers), self.answers.values()
        item_at = np.argsort(sorted(range(len(ids)), key=ids.__getitem__))
        reviewer_at = {reviewer: at for at, reviewer in enumerate(self.reviewers)}
        option_at = {option: at for at, option in enumerate(self.options.values)}
        columns = (
            np.repeat(item_at, np.fromiter(map(len, given), np.intp)),
            [reviewer_at[reviewer] for each in given for reviewer in each],
            [option_at.get(answer, -1) for each in given for answer in each.values()],
        )
        rows: Positions = np.array(columns, dtype=np.intp).T
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        return rows[rows[:, 2] >= 0]

    @cached_property
    def shared(self) -> Positions:
        """The rows of `rated` whose item has two or more ratings, numbered as in `votes`."""
        is_shared = np.bincount(self.rated[:, 0]) > 1
        rows: Positions = self.rated[is_shared[self.rated[:, 0]]]
        rows[:, 0] = np.cumsum(is_shared)[rows[:, 0]] - 1
        return rows

    @cached_property
    def votes(self) -> Numbers:
        """A row for each item with two or more ratings: how many chose each option."""
        item, _, option = self.shared.T
        votes = np.zeros((item.max(initial=-1) + 1, len(self.options.values)))
        np.add.at(votes, (item, option), 1)
        return votes

    @cached_property
    def pair_tables(self) -> dict[tuple[str, str], Numbers]:
        """The table of answers of each two reviewers who share an item, in order of name."""
        tables: dict[tuple[str, str], Numbers] = defaultdict(self.empty_table)
        for pair, answers in self.pair_answers.items():
            for cell in answers:
                tables[pair][cell] += 1
        return dict(tables)

    def one_sided(self, reserved: Collection[str]) -> float:
        """The share of pairs in which one rated an item and the other gave one of these answers."""
        both = one = 0
        values = set(self.options.values)
        ballots = Counter([tuple(given.values()) for given in self.answers.values()])
        for ballot, items in ballots.items():
            rated = sum(each in values for each in ballot)
            both += items * rated * (rated - 1) // 2
            one += items * rated * sum(each in reserved for each in ballot)
        return one / (one + both) if one else 0.0

    @cached_property
    def pair_answers(self) -> dict[tuple[str, str], list[tuple[int, int]]]:
        """For each two reviewers, the positions of their answers to each item that they share."""
        return grouped(
            ((self.reviewers[a], self.reviewers[b]), (first, second))
            for _, ratings in groupby(sorted(self.shared.tolist()), key=itemgetter(0))
            for (_, a, first), (_, b, second) in combinations(ratings, 2)
        )

    def empty_table(self) -> Numbers:
        return np.zeros((len(self.options.values),) * 2)

    @property
    def side_votes(self) -> Numbers:
        """The counts of passes and fails for each shared item, in no particular order."""
        ballots = Counter([tuple(given.values()) for given in self.answers.values()])
        sides, taken = self.options.sides, [list(map(self.options.side_of, b)) for b in ballots]
        rows = np.array([each.count(side) for each in taken for side in sides], dtype=float)
        votes = np.repeat(rows.reshape(len(ballots), len(sides)), list(ballots.values()), axis=0)
        shared: Numbers = votes[votes.sum(axis=1) > 1]
        return shared
