"""The team's answer to each item, which a judge is held to and a pass rate counts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from curation.agreement.inter_rater.ratings import Answers
from curation.agreement.options import Options
from curation.model.answers import NOT_APPLICABLE


@dataclass(frozen=True)
class TeamAnswers:
    """An item that was read has a side, is `tied`, or is `undecided`: all its answers reserved.

    The `inapplicable` among the undecided lie outside the question. The others have an answer
    that we do not know, so the rest of their stratum speaks for them.
    """

    sides: dict[str, str]
    tied: frozenset[str] = frozenset()
    undecided: frozenset[str] = frozenset()
    inapplicable: frozenset[str] = frozenset()

    @cached_property
    def settled(self) -> frozenset[str]:
        return frozenset({*self.sides, *self.inapplicable})

    @cached_property
    def read(self) -> frozenset[str]:
        return frozenset({*self.sides, *self.tied, *self.undecided})


def team_answers(
    options: Options, answers: Answers, resolved: Mapping[str, str] | None = None
) -> TeamAnswers:
    """The resolution, else the majority. Answers become pass or fail before the vote."""
    ballots = {item: tuple(given.values()) for item, given in answers.items()}
    ballots |= {item: (answer,) for item, answer in (resolved or {}).items()}
    sides, tied, undecided = {}, set(), set()
    # Thousands of items have the same few ballots.
    leaders_of = {
        ballot: Counter(filter(None, map(options.side_of, ballot))).most_common(2)
        for ballot in set(ballots.values())
    }
    for item, ballot in ballots.items():
        if not (leaders := leaders_of[ballot]):
            undecided.add(item)
        elif len(leaders) > 1 and leaders[0][1] == leaders[1][1]:
            tied.add(item)
        else:
            sides[item] = leaders[0][0]
    inapplicable = frozenset(item for item in undecided if NOT_APPLICABLE in ballots[item])
    return TeamAnswers(sides, frozenset(tied), frozenset(undecided), inapplicable)
