"""The team's answer to each item, which is the ground truth for judges and pass rates."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from curation.agreement.inter_rater.ratings import Answers
from curation.agreement.options import Options
from curation.model.rubric_answers import NOT_APPLICABLE

Ballots = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class TeamAnswers:
    """Each item that was read has a side, is `tied`, or is `undecided` (only reserved answers).

    The question does not apply to the `inapplicable` ones among the undecided. The others have a
    true answer that is unknown, so they are estimated from the rest of their stratum.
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
    """Take each item's resolution, or else the majority of its answers as passes and fails."""
    return counted_ballots(options, ballots_of(answers, resolved or {}))


def ballots_of(answers: Answers, resolved: Mapping[str, str]) -> Ballots:
    """Each item's resolution alone, or else all its answers."""
    ballots = {item: tuple(given.values()) for item, given in answers.items()}
    return ballots | {item: (answer,) for item, answer in resolved.items()}


def counted_ballots(options: Options, ballots: Ballots) -> TeamAnswers:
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
