"""Telling a fall from noise. Three tests share the 5% of false alarms that the gate allows itself.

The first asks whether the pass rate dropped, and has the tolerance. The other two find broken
cases, which no tolerance covers: one tests each case by itself, and one counts the cases that went
from always passing to never passing.
"""

from bisect import bisect_right
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from curation.gate.exact_tests import (
    Table,
    case_p_value,
    detectable_drop,
    drop_p_value,
    flips_p_value,
    least_p_value,
)
from curation.model.run_report import Comparison, Fall, Tally

LEVEL = 0.05
DROP_LEVEL = 0.04
BROKEN_LEVEL = 0.005
# Ten passes and then ten fails have a chance of 1 in 184,756, so they count in a set of any size.
ALWAYS_BROKEN = 1e-5
# A case that fell is tried until it has this many attempts, while it might prove broken.
MOST_ATTEMPTS = 30
# Fewer passes in the baseline may have been the luck of a case that seldom passes.
FEWEST_PASSES = 3
# Among more flaky cases than this, one that flips in three attempts is too often chance.
FEW_FLAKY = 10
# Small runs cannot show even a fall of this size, and it is too large to wave through.
LARGE_FALL = 0.4
FEWEST_ATTEMPTS = 5


class Evidence(NamedTuple):
    """One case, with a score in both runs. `retried` is the further attempts after it fell.

    `fails_more` is whether a case that never passed now fails a check that it did not fail before.
    """

    before: Tally
    after: Tally
    retried: Tally | None = None
    fails_more: bool = False

    @property
    def planned(self) -> Table:
        """Further attempts go only to cases that fell, so they would bias a test of all cases."""
        return Table(self.before.passes, self.before.fails, self.after.passes, self.after.fails)

    @property
    def whole(self) -> Table:
        table, more = self.planned, self.retried
        if more is None:
            return table
        return table._replace(passed=table.passed + more.passes, failed=table.failed + more.fails)


def weigh(
    cases: Sequence[Evidence], *, noisy: bool, tolerance: float
) -> tuple[Comparison, dict[int, Fall]]:
    """Whether the pass rate dropped, and which cases, by their places, are or may be broken."""
    repeated = sum(each.before.attempts > 1 or each.after.attempts > 1 for each in cases)
    # A stray extra line must not turn cases that newly fail into noise.
    is_stray = repeated * 2 < len(cases) and any(each.planned.is_flipped for each in cases)
    noisy = noisy or (repeated > 0 and not is_stray)
    if not cases:
        return Comparison(compared=0, noisy=noisy), {}
    tables = [each.planned for each in cases]
    before = fmean(each.before.pass_share for each in cases)
    after = fmean(each.after.pass_share for each in cases)
    found = Comparison(compared=len(cases), noisy=noisy, before=before, after=after)
    if not noisy:
        dropped = any(each.is_flipped for each in tables)
        found = found.model_copy(update={"dropped": dropped, "detectable_drop": 1 / len(cases)})
        return found, dict.fromkeys(_failing_more(cases), "broken")
    # With one attempt each, no single case can be shown broken, so the drop has the whole level.
    level = DROP_LEVEL if repeated else LEVEL
    p_value, filled = drop_p_value(tables), _with_gaps_as_fails(cases)
    dropped = _fall(tables) > tolerance and p_value <= level
    tested = {
        "dropped": dropped,
        "drop_in_doubt": not dropped and _is_in_doubt(tables, filled, tolerance, level),
        "tolerance": tolerance,
        "p_value": p_value,
        "level": level,
        "detectable_drop": detectable_drop(tables, tolerance, level),
    }
    return found.model_copy(update=tested), _falls(cases, filled)


def may_prove_broken(case: Evidence, among: int) -> bool:
    """Whether more attempts could show that this case, one of `among`, is broken."""
    table = case.whole
    if table.tried >= MOST_ATTEMPTS or case_p_value(table) <= ALWAYS_BROKEN:
        return False
    if_all_fail = table._replace(failed=MOST_ATTEMPTS - table.passed)
    is_halved = table.passed * table.tried_before * 2 < table.passed_before * table.tried
    return table.is_flipped or (is_halved and _is_broken_at_last(if_all_fail, among))


def _is_broken_at_last(table: Table, among: int) -> bool:
    """The test of a case that has had all its attempts, with Bonferroni's correction.

    A short baseline allows no small p-value, so one lucky pass would clear a case in a large set.
    """
    if table.tried_before < FEWEST_PASSES:
        return False
    is_all_but_flipped = not table.failed_before and table.passed <= 1
    level = max(ALWAYS_BROKEN, min(BROKEN_LEVEL, LEVEL / among))
    return is_all_but_flipped or case_p_value(table) <= level


def _fall(tables: Sequence[Table]) -> float:
    return round(-fmean(each.change for each in tables), 9)


def _is_in_doubt(
    tables: Sequence[Table], filled: Sequence[Table], tolerance: float, level: float
) -> bool:
    is_tiny = sum(each.tried for each in tables) < FEWEST_ATTEMPTS
    if _fall(tables) > (tolerance if is_tiny else max(tolerance, LARGE_FALL)):
        return True
    return filled != tables and _fall(filled) > tolerance and drop_p_value(filled) <= level


def _falls(cases: Sequence[Evidence], filled: Sequence[Table]) -> dict[int, Fall]:
    tables = [each.planned for each in cases]
    shown = _significant(tables)
    suspects = _unexplained(tables)
    if filled != tables:
        suspects |= _significant(filled) | _unexplained(filled)
    if _is_steady(tables):
        suspects |= _failing_more(cases)
    falls: dict[int, Fall] = dict.fromkeys(suspects, "unsettled")
    for place in shown:
        # One fail of each may be a small drop spread over all cases, which the tolerance allows.
        falls[place] = "broken" if tables[place].tried > 1 else "unsettled"
    for place, case in enumerate(cases):
        if case.retried:
            falls.pop(place, None)
            if fall := _after_retries(case, len(cases)):
                falls[place] = fall
    return falls


def _after_retries(case: Evidence, among: int) -> Fall | None:
    table = case.whole
    if case_p_value(table) <= ALWAYS_BROKEN:
        return "broken"
    if table.tried >= MOST_ATTEMPTS and _is_broken_at_last(table, among):
        return "broken"
    return "unsettled" if table.is_flipped or may_prove_broken(case, among) else None


def _failing_more(cases: Sequence[Evidence]) -> set[int]:
    return {place for place, each in enumerate(cases) if each.fails_more}


def _significant(tables: Sequence[Table]) -> set[int]:
    """The places of the cases that fell by more than chance, alone or together."""
    least = sorted(map(least_p_value, tables))
    found = set()
    for place, p_value in enumerate(map(case_p_value, tables)):
        # Only the cases that could have had so low a p-value are corrected for (Tarone, 1990).
        rivals = bisect_right(least, p_value * (1 + 1e-9))
        if p_value <= ALWAYS_BROKEN or p_value * rivals <= BROKEN_LEVEL:
            found.add(place)
    # The cases that are broken by themselves must not lend their weight to a chance flip.
    rest = [each for place, each in enumerate(tables) if place not in found]
    return found | (_flipped(tables) if flips_p_value(rest) <= BROKEN_LEVEL else set())


def _unexplained(tables: Sequence[Table]) -> set[int]:
    """The flipped cases, if the other cases show too little noise to blame."""
    flaky = [each for each in tables if each.is_flaky]
    flipped = [each for each in tables if each.is_flipped]
    is_unlikely = len(flaky) <= FEW_FLAKY and flips_p_value(flaky + flipped) <= LEVEL + 1e-9
    is_repeated = any(each.tried_before > 1 or each.tried > 1 for each in tables)
    return _flipped(tables) if is_unlikely or (is_repeated and len(flaky) <= 1) else set()


def _flipped(tables: Sequence[Table]) -> set[int]:
    return {place for place, each in enumerate(tables) if each.is_flipped}


def _is_steady(tables: Sequence[Table]) -> bool:
    """Whether the baseline has repeats, and every case gave one result in each run."""
    is_repeated = any(each.tried_before > 1 for each in tables)
    return is_repeated and not any(each.is_flaky for each in tables)


def _with_gaps_as_fails(cases: Sequence[Evidence]) -> list[Table]:
    """The tables if a case that never passed had also failed its errored and missing attempts.

    A run with fewer attempts than the baseline throughout was probably meant so. Its attempts
    count as missing only where the baseline gives no reason to expect a fail.
    """
    tables = [each.planned for each in cases]
    most, is_steady = max(each.after.attempts for each in cases), _is_steady(tables)
    filled = []
    for case, table in zip(cases, tables, strict=True):
        if not case.whole.passed:
            as_baseline = table._replace(failed=table.tried_before)
            is_due = is_steady or case_p_value(as_baseline) <= ALWAYS_BROKEN
            due = table.tried_before if is_due else min(table.tried_before, most)
            table = table._replace(failed=max(due, case.after.attempts))
        if not table.passed_before:
            # The baseline's errors are counted alike, or an unchanged application would seem worse.
            table = table._replace(failed_before=case.before.attempts)
        filled.append(table)
    return filled
