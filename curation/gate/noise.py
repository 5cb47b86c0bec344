"""Tells a real regression from noise, with three exact one-sided tests that share a 5% level.

The first asks whether the pass rate dropped by more than the tolerance. The other two find broken
cases, which no tolerance covers: one tests each case by itself, and one counts the cases that went
from always passing to never passing.

If nothing changed, a case's passes were as likely to fall on any of its attempts in the two runs.
So the number that fall in the later run is hypergeometric, as in Fisher's exact test (1935).
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curation.model.run_report import Comparison, Fall, Tally

POWER = 0.8

_NEGLIGIBLE = 1e-18
_NORMAL = NormalDist()


class Table(NamedTuple):
    """One case's attempts that passed and failed, in the baseline and now."""

    passed_before: int
    failed_before: int
    passed: int
    failed: int

    @property
    def tried_before(self) -> int:
        return self.passed_before + self.failed_before

    @property
    def tried(self) -> int:
        return self.passed + self.failed

    @property
    def change(self) -> float:
        return self.passed / self.tried - self.passed_before / self.tried_before

    @property
    def is_flipped(self) -> bool:
        """Whether it always passed, and now never does."""
        return not self.failed_before and not self.passed

    @property
    def is_flaky(self) -> bool:
        """Whether it both passed and failed within one run."""
        return bool((self.passed and self.failed) or (self.passed_before and self.failed_before))

    @property
    def fewest_passes(self) -> int:
        """The fewest passes that the later run could have had, given the case's total."""
        return max(0, self.passed - self.failed_before)


@lru_cache(maxsize=4096)
def _chances(table: Table) -> NDArray[np.float64]:
    """The probability of each number of passes in the later run, from the fewest upwards."""
    passes, fails = table.passed_before + table.passed, table.failed_before + table.failed
    possible = range(table.fewest_passes, min(passes, table.tried) + 1)
    ways = math.comb(passes + fails, table.tried)
    return np.array(
        [math.comb(passes, n) * math.comb(fails, table.tried - n) / ways for n in possible]
    )


@lru_cache(maxsize=4096)
def case_p_value(table: Table) -> float:
    """Fisher's test of one case: the chance of this few passes or fewer."""
    return min(1.0, float(_chances(table)[: table.passed - table.fewest_passes + 1].sum()))


@lru_cache(maxsize=4096)
def least_p_value(table: Table) -> float:
    """The lowest p-value that a case with this many passes in all could have had."""
    return float(_chances(table)[0])


def drop_p_value(tables: Sequence[Table]) -> float:
    """The chance of this few passes in all: the exact test stratified by case (Birch, 1964)."""
    above_fewest = sum(each.passed - each.fewest_passes for each in tables)
    return _chance_of_at_most(above_fewest, map(_chances, tables))


def flips_p_value(tables: Sequence[Table]) -> float:
    """The chance that this many cases go from always passing to never passing."""
    # Only a case with just as many passes in all as the baseline had attempts could do so.
    possible = [each for each in tables if each.passed_before + each.passed == each.tried_before]
    chances = (np.array([chance, 1 - chance]) for chance in map(least_p_value, possible))
    return _chance_of_at_most(sum(not each.is_flipped for each in possible), chances)


def _chance_of_at_most(most: int, parts: Iterable[NDArray[np.float64]]) -> float:
    """The probability that a sum of counts is at most `most`. Each part is a distribution."""
    chances, lowest = np.ones(1), 0
    for part in (each for each in parts if len(each) > 1):
        chances = np.convolve(chances, part)
        # Without its far tails the distribution stays short, however many cases there are.
        if len(chances) > 200:
            kept = np.flatnonzero(chances > _NEGLIGIBLE)
            chances, lowest = chances[kept[0] : kept[-1] + 1], lowest + int(kept[0])
    return min(1.0, float(chances[: max(0, most - lowest + 1)].sum()))


def detectable_drop(tables: Sequence[Table], tolerance: float, level: float) -> float | None:
    """The smallest drop, spread evenly over the cases, that is detected with 80% power.

    It is a normal approximation. Attempts vary as they did in these two runs, plus what the drop's
    own failures add. None if no drop from the baseline's pass rate would do.
    """
    cases = len(tables)
    before = fmean(each.passed_before / each.tried_before for each in tables)
    noise = fmean(map(_variance_of_change, tables))
    share_of_one = fmean(1 / each.tried for each in tables)
    for_level, for_power = _NORMAL.inv_cdf(1 - level), _NORMAL.inv_cdf(POWER)
    for drop in (step / 1000 for step in range(1, int(before * 1000) + 1)):
        if_unchanged = noise + drop * share_of_one
        if_dropped = noise + drop * (1 - drop) * share_of_one
        # Half an attempt is the continuity correction.
        significant = for_level * math.sqrt(if_unchanged / cases) + share_of_one / cases / 2
        if drop >= max(significant, tolerance) + for_power * math.sqrt(if_dropped / cases):
            return drop
    return None


def _variance_of_change(table: Table) -> float:
    passes, fails = table.passed_before + table.passed, table.failed_before + table.failed
    return passes * fails / (passes + fails - 1) / (table.tried_before * table.tried)


LEVEL = 0.05
DROP_LEVEL = 0.04
BROKEN_LEVEL = 0.005
# Ten passes and then ten fails have a chance of 1 in 184,756, so they count in a set of any size.
ALWAYS_BROKEN = 1e-5
# A case that fell is tried until it has this many attempts, while it might prove broken.
MAX_ATTEMPTS = 30
# With fewer attempts than this, a case may have passed in the baseline by luck.
FEWEST_PASSES = 3
# Among more flaky cases than this, one that flips in three attempts is too often chance.
FEW_FLAKY = 10
# A fall this large gives "cannot tell" even if the run is too small to prove it.
LARGE_FALL = 0.4
FEWEST_ATTEMPTS = 5


class CaseAttempts(NamedTuple):
    """One case's attempts in both runs. `retried` holds the extra attempts after it fell.

    `fails_more` is whether a case that never passed now fails a check that it did not fail before.
    """

    before: Tally
    after: Tally
    retried: Tally | None = None
    fails_more: bool = False

    @property
    def planned(self) -> Table:
        """The table without retries. Only cases that fell get them, which would bias a test."""
        return Table(self.before.passes, self.before.fails, self.after.passes, self.after.fails)

    @property
    def whole(self) -> Table:
        table, more = self.planned, self.retried
        if more is None:
            return table
        return table._replace(passed=table.passed + more.passes, failed=table.failed + more.fails)


def compare_attempts(
    cases: Sequence[CaseAttempts], *, noisy: bool, tolerance: float
) -> tuple[Comparison, dict[int, Fall]]:
    """Test whether the pass rate dropped, and find the broken or suspect cases by index."""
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


def may_prove_broken(case: CaseAttempts, among: int) -> bool:
    """Whether more attempts could show that this case, one of `among`, is broken."""
    table = case.whole
    if table.tried >= MAX_ATTEMPTS or case_p_value(table) <= ALWAYS_BROKEN:
        return False
    if_all_fail = table._replace(failed=MAX_ATTEMPTS - table.passed)
    is_halved = table.passed * table.tried_before * 2 < table.passed_before * table.tried
    return table.is_flipped or (is_halved and _is_broken_at_last(if_all_fail, among))


def _is_broken_at_last(table: Table, among: int) -> bool:
    """Whether a case is broken after all its attempts, with Bonferroni's correction.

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


def _falls(cases: Sequence[CaseAttempts], filled: Sequence[Table]) -> dict[int, Fall]:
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


def _after_retries(case: CaseAttempts, among: int) -> Fall | None:
    table = case.whole
    if case_p_value(table) <= ALWAYS_BROKEN:
        return "broken"
    if table.tried >= MAX_ATTEMPTS and _is_broken_at_last(table, among):
        return "broken"
    return "unsettled" if table.is_flipped or may_prove_broken(case, among) else None


def _failing_more(cases: Sequence[CaseAttempts]) -> set[int]:
    return {place for place, each in enumerate(cases) if each.fails_more}


def _significant(tables: Sequence[Table]) -> set[int]:
    """The indexes of the cases that fell by more than chance explains, alone or together."""
    least = sorted(map(least_p_value, tables))
    found = set()
    for place, p_value in enumerate(map(case_p_value, tables)):
        # Only the cases that could have had so low a p-value are corrected for (Tarone, 1990).
        rivals = bisect_right(least, p_value * (1 + 1e-9))
        if p_value <= ALWAYS_BROKEN or p_value * rivals <= BROKEN_LEVEL:
            found.add(place)
    # Leave out the cases already shown broken, or they would make a chance flip look significant.
    rest = [each for place, each in enumerate(tables) if place not in found]
    return found | (_flipped(tables) if flips_p_value(rest) <= BROKEN_LEVEL else set())


def _unexplained(tables: Sequence[Table]) -> set[int]:
    """The indexes of the flipped cases, if the other cases are too steady to blame noise."""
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


def _with_gaps_as_fails(cases: Sequence[CaseAttempts]) -> list[Table]:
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
