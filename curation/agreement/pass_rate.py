"""The share of a population that people would pass, from labels drawn at random or by stratum."""

from collections import Counter
from collections.abc import Mapping

from curation.agreement.design import Design
from curation.agreement.intervals import from_draws
from curation.agreement.majority import TeamAnswers
from curation.agreement.options import FAIL, PASS
from curation.agreement.proportions import (
    JEFFREYS,
    StratumCount,
    labels_worth,
    proportion,
    weighted_proportion,
)
from curation.agreement.weighting import WeightedTable, tally
from curation.model.agreement import QuestionRate, StratumRate
from curation.model.statistic import Statistic, Undefined


def pass_rate(design: Design, team: TeamAnswers, *, blocked: str | None = None) -> QuestionRate:
    """`blocked` is a reason to give the counts and no rate."""
    strata = _counts(design, team)
    rate = Undefined(why=blocked) if blocked else _estimate(strata, design, team)
    return QuestionRate(
        labelled=sum(each.labelled for each in strata),
        pass_rate=rate,
        worth=None if isinstance(rate, Undefined) else labels_worth(rate),
        ties=len(team.tied),
        undecided=len(team.undecided),
        strata=[] if blocked else [_stratum_rate(each) for each in strata],
    )


def as_answers(verdicts: Mapping[str, str]) -> TeamAnswers:
    """A judge's passes and fails, taken at their word."""
    return TeamAnswers({item: side for item, side in verdicts.items() if side in (PASS, FAIL)})


def beside_judge(
    rate: QuestionRate, judge: str, design: Design, verdicts: TeamAnswers
) -> QuestionRate:
    """With the judge's raw figure. Its interval allows for sampling, not for the judge's errors."""
    blocked = None if verdicts.sides else "The judge has passed and failed nothing."
    raw = pass_rate(design, verdicts, blocked=blocked)
    update = {"judge": judge, "judged": raw.labelled, "judge_pass_rate": raw.pass_rate}
    return rate.model_copy(update=update)


def _counts(design: Design, team: TeamAnswers) -> list[StratumCount]:
    tallied = Counter((stratum, team.sides.get(item)) for item, stratum in design.read.items())
    return [
        StratumCount(
            name,
            size,
            labelled=tallied[name, PASS] + tallied[name, FAIL],
            hits=tallied[name, PASS],
            left_out=tallied[name, None],
        )
        for name, size in sorted(design.sizes.items())
        if size
    ]


def _estimate(strata: list[StratumCount], design: Design, team: TeamAnswers) -> Statistic:
    if team.read and not team.sides:
        return Undefined(why="Every labelled item is tied, not applicable or cannot tell.")
    rate = weighted_proportion(strata, sizes_sampled=design.sizes_sampled)
    if isinstance(rate, Undefined) or len(set(design.factors.values())) <= 1:
        return rate
    # From a stratified pool, the labels of one verdict weigh differently.
    cells = {item: (int(side == PASS),) for item, side in team.sides.items()}
    table = WeightedTable([tally(design, cells, (2,))], (2,))
    draws = table.draws(JEFFREYS)
    return from_draws(table.masses[1] / table.masses.sum(), draws[:, 1] / draws.sum(axis=1))


def _stratum_rate(count: StratumCount) -> StratumRate:
    return StratumRate(
        stratum=count.name,
        size=count.size,
        labelled=count.labelled,
        passed=count.hits,
        left_out=count.left_out,
        pass_rate=proportion(count.hits, count.labelled),
    )
