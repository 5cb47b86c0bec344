"""How many random labels a label drawn by verdict is worth, on MTRAG faithfulness.

    python benchmarks/label_worth.py CORPUS/agreement/mtrag [--repeats 20000]

The truth is the majority's pass rate over all items. Each repeat draws a sample as `queue create
--by-verdict` would, and estimates the rate from it. Worth is the variance of the mean of as many
random labels, over the estimate's mean squared error. Exits with 1 if 100 labels are worth under
1.5 times as many, or show a bias.

Drawing 100 of 476 items without replacement flatters both ways of sampling, and the one that reads
most of a small stratum more. So the figure is also given for draws with replacement, which stand
for traffic far larger than the sample.
"""

import argparse
import sys
from functools import cache
from pathlib import Path

import numpy as np

from curation.agreement.majority import TeamAnswers
from curation.agreement.options import FAIL, PASS
from curation.agreement.rates.pass_rate import pass_rate
from curation.agreement.rates.sample_design import Design
from curation.agreement.tables.options import TableSettings
from curation.agreement.tables.questions import Tables
from curation.logs.answer_tables import read_answers
from curation.logs.files.locations import input_file
from curation.model.statistic import Estimate
from curation.sampling.strategies.allocation import allocate_by_verdict


def passes_by_verdict(folder: Path) -> dict[str, list[bool]]:
    labels, verdicts = (
        read_answers(input_file(folder / f"{n}.csv")).answered for n in ("humans", "judges")
    )
    settings = TableSettings.parse("1,2,3,4", "3,4", 0.5)
    [question] = Tables(labels, verdicts, settings).questions("faithfulness")
    judged, people = question.judges[0].verdicts, question.team.sides
    return {v: [people[i] == PASS for i in sorted(people) if judged[i] == v] for v in (FAIL, PASS)}


def measure(strata: dict[str, list[bool]], labels: int, repeats: int, *, replace: bool) -> bool:
    sizes = {verdict: len(passes) for verdict, passes in strata.items()}
    counts, total = allocate_by_verdict(sizes, labels), sum(sizes.values())
    truth = sum(map(sum, strata.values())) / total

    @cache
    def estimate(*passed: int) -> tuple[float, bool, int]:
        read = {f"{verdict}{n}": verdict for verdict in strata for n in range(counts[verdict])}
        passing = {f"{v}{n}" for v, hits in zip(strata, passed, strict=True) for n in range(hits)}
        team = TeamAnswers({item: PASS if item in passing else FAIL for item in read})
        found = pass_rate(Design(sizes, read, "judge"), team)
        rate = found.pass_rate
        assert isinstance(rate, Estimate)
        return rate.value, rate.low <= truth <= rate.high, found.worth or 0

    random = np.random.default_rng(0)
    draws = (
        [int(random.choice(strata[v], counts[v], replace=replace).sum()) for v in strata]
        for _ in range(repeats)
    )
    values, covered, claimed = np.array([estimate(*each) for each in draws]).T
    at_random = truth * (1 - truth) / labels * (1 if replace else (total - labels) / (total - 1))
    worth, bias = at_random / np.mean((values - truth) ** 2), values.mean() - truth
    noise = values.std() / np.sqrt(repeats)
    print(
        f"{labels} labels {counts}, {'with' if replace else 'without'} replacement: "
        f"worth {worth:.2f}x (`rate` says {np.median(claimed) / labels:.2f}x), "
        f"bias {100 * bias:+.2f} ± {100 * noise:.2f} points, coverage {covered.mean():.1%}"
    )
    return bool(worth >= 1.5 and abs(bias) < 3 * noise)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=20_000)
    arguments = parser.parse_args()
    strata = passes_by_verdict(arguments.folder)
    met = {
        (labels, replace): measure(strata, labels, arguments.repeats, replace=replace)
        for labels in (30, 100)
        for replace in (False, True)
    }
    return int(not (met[100, False] and met[100, True]))


if __name__ == "__main__":
    sys.exit(main())
