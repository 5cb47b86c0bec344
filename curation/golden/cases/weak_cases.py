"""The cases of a set that pass a bad output or fail their good one."""

from collections.abc import Iterable, Sequence

from curation.checks.attempt import EMPTY_CONTEXT, CheckContext
from curation.checks.base import Check
from curation.golden.case import Case
from curation.golden.cases.probes import ProbeName
from curation.golden.cases.trial import WEAKNESSES, Trial, try_checks
from curation.model.plurals import counted
from curation.model.record import Record

# A model takes a hundred times as long for a case as all the other checks do.
MAX_TRIED_WITH_MODELS = 100


class WeakCase(Record):
    id: str
    weak: tuple[ProbeName, ...]

    @property
    def in_words(self) -> str:
        return "; ".join(WEAKNESSES[each] for each in self.weak)


class WeakCases(Record):
    """`partly_tried` cases showed no weakness, but have a check that was not run."""

    cases: tuple[WeakCase, ...]
    partly_tried: int

    def after(self, trials: Iterable[Trial], untried: Sequence[str]) -> "WeakCases":
        """The list, with these later trials of some of its cases in place of the first.

        The `untried` cases needed a later trial too, so they are not known to be weak.
        """
        later = {each.case_id: each for each in trials}
        weak = {each.id: each.weak for each in self.cases}
        weak |= {name: tuple(each.weaknesses) for name, each in later.items()}
        weak |= dict.fromkeys(untried, ())
        partial = len(untried) + sum(
            _is_partial(each) for each in later.values() if not each.weaknesses
        )
        cases = tuple(WeakCase(id=name, weak=found) for name, found in weak.items() if found)
        return WeakCases(cases=cases, partly_tried=self.partly_tried + partial)

    def caveat(self) -> str:
        if not self.partly_tried:
            return ""
        return (
            f"{counted(self.partly_tried, 'more case')} could be tried only in part. Judges and "
            "functions are not run here, and the local model and the grader's answers are used for "
            f"{MAX_TRIED_WITH_MODELS} cases at most."
        )


def weak_among(cases: Iterable[Case], shared: tuple[Check, ...], models: CheckContext) -> WeakCases:
    """Try every case without `models`, and the first that need them again with them."""
    found, partly_tried, tries_left = [], 0, MAX_TRIED_WITH_MODELS
    for case in cases:
        trial = try_checks(case, shared, EMPTY_CONTEXT)
        if (
            tries_left
            and _is_partial(trial)
            and any(c.needs_model for c in case.all_checks(shared))
        ):
            trial, tries_left = try_checks(case, shared, models), tries_left - 1
        if weak := trial.weaknesses:
            found.append(WeakCase(id=case.id, weak=tuple(weak)))
        else:
            partly_tried += _is_partial(trial)
    return WeakCases(cases=tuple(found), partly_tried=partly_tried)


def _is_partial(trial: Trial) -> bool:
    rows = (row for row in trial.rows if row.outcome == "not_tried" and row.should != "either")
    return any(result.outcome == "error" for row in rows for result in row.counted)
