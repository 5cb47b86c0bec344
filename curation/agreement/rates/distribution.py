"""How a question was answered: each option's share, and the mean of numbers.

An item counts once. Without a resolution, its reviewers' answers share its weight, so reviewers
who differ by a point need no resolving.
"""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

import numpy as np
from scipy.special import stdtrit

from curation.agreement.calibration.accuracy import NO_PASSING_SIDE
from curation.agreement.intervals import TAILS, around
from curation.agreement.majority import Ballots, TeamAnswers
from curation.agreement.options import Options
from curation.agreement.rates.pass_rate import allowing_for, too_many_unknown
from curation.agreement.rates.proportions import jeffreys_bounds
from curation.agreement.rates.weighted_items import WeightedItems
from curation.agreement.reports import AnswerShare, Distribution, QuestionRate
from curation.model.judge import score_in
from curation.model.question_kinds.multi import chosen_in
from curation.model.question_kinds.number import bounds_of
from curation.model.question_kinds.text import WRITTEN
from curation.model.rubric import Question
from curation.model.rubric_answers import NOT_APPLICABLE, NOTHING
from curation.model.statistic import Estimate, Statistic, Undefined

_FEWEST_FOR_A_MEAN = 3
_ANSWERED = "answered"


def answered_items(question: Question, ballots: Ballots) -> TeamAnswers:
    """Tell the items that have an answer, whichever it is, from those with only reserved ones."""
    usable = _usable(question, ballots)
    undecided = frozenset(ballots.keys() - usable.keys())
    inapplicable = frozenset(item for item in undecided if NOT_APPLICABLE in ballots[item])
    return TeamAnswers(dict.fromkeys(usable, _ANSWERED), frozenset(), undecided, inapplicable)


def distribution(
    question: Question, ballots: Ballots, team: TeamAnswers, weights: WeightedItems
) -> QuestionRate:
    """Summarise the answers. `team` comes from `answered_items`."""
    options, usable = Options.of(question), _usable(question, ballots)
    why = weights.why_undefined(any_read=bool(team.read))
    names, labelled = options.values, len(usable)
    if not question.kind_rules.comparable:
        labelled = sum(WRITTEN in ballot for ballot in usable.values())
    elif options.unlisted and question.options:
        names = (*question.options, NOTHING)

    def share(name: str) -> AnswerShare:
        scores = _scores(usable, lambda answer: name in _named_in(answer, options))
        found = Undefined(why=why) if why else _share(scores, weights)
        return AnswerShare(answer=name, count=sum(map(bool, scores.values())), share=found)

    mean = None
    if options.ordered and None not in map(score_in, options.values):
        points = [float(each) for each in options.values] or bounds_of(question)
        mean = Undefined(why=why) if why else mean_of(_scores(usable, float), weights, points)
    return QuestionRate(
        labelled=labelled,
        pass_rate=Undefined(why=NO_PASSING_SIDE),
        worth=None,
        ties=0,
        undecided=len(team.undecided),
        strata=[],
        distribution=Distribution(
            shares=list(map(share, names)), mean=mean, can_fail=bool(question.passing)
        ),
    )


def mean_of(
    scores: Mapping[str, float], weights: WeightedItems, possible: Sequence[float]
) -> Statistic:
    """The weighted mean, with Student's interval at the effective sample size.

    No bound holds for an unknown number, so this is the mean of the items that have one.
    """
    if weights.unknown > len(scores):
        return too_many_unknown(len(scores), weights.unknown, "answer")
    values, masses = np.array([(scores[item], w) for item, w in sorted(weights.known.items())]).T
    size, mean = masses.sum(), np.average(values, weights=masses)
    if round(size) < _FEWEST_FOR_A_MEAN:
        return Undefined(why="Too few items have an answer to tell a mean.")
    if values.min() == values.max():
        return Undefined(why=f"Every item has {mean:g}, so nothing shows how much answers vary.")
    variance = np.average((values - mean) ** 2, weights=masses)
    reach = stdtrit(size - 1, TAILS[1]) * np.sqrt(variance / (size - 1))
    return around(mean, max(mean - reach, min(possible)), min(mean + reach, max(possible)))


def _usable(question: Question, ballots: Ballots) -> Ballots:
    answers = {each for ballot in set(ballots.values()) for each in ballot}
    real = set(filter(question.is_answer, answers))
    kept = {item: tuple(x for x in ballot if x in real) for item, ballot in ballots.items()}
    return {item: ballot for item, ballot in kept.items() if ballot}


def _named_in(answer: str, options: Options) -> tuple[str, ...]:
    return (options.unlisted and chosen_in(answer)) or (answer,)


def _scores(ballots: Ballots, score: Callable[[str], float]) -> dict[str, float]:
    means = {ballot: fmean(map(score, ballot)) for ballot in set(ballots.values())}
    return {item: means[ballot] for item, ballot in ballots.items()}


def _share(scores: Mapping[str, float], weights: WeightedItems) -> Statistic:
    def estimate(masses: Mapping[str, float], unknown: float = 0) -> Estimate:
        hits = sum(weight * scores.get(item, unknown) for item, weight in masses.items())
        total = sum(masses.values())
        return around(hits / total, *jeffreys_bounds(hits, total))

    share = estimate(weights.known)
    if not weights.unknown:
        return share
    ends = estimate(weights.read, 0), estimate(weights.read, 1)
    return allowing_for(share, *ends, known=len(scores), unknown=weights.unknown, lacking="answer")
