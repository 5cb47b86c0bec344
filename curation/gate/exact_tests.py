"""Exact one-sided tests of whether attempts pass less often than they did in the baseline.

If nothing changed, a case's passes were as likely to fall on any of its attempts in the two runs.
So the number that fall in the later run is hypergeometric, as in Fisher's exact test (1935).
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    """The chance of each number of passes in the later run, from the fewest upwards."""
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
    """Each part gives the chances of 0, 1, 2 and so on. Their sum is built one part at a time."""
    chances, lowest = np.ones(1), 0
    for part in (each for each in parts if len(each) > 1):
        chances = np.convolve(chances, part)
        # Without its far tails the distribution stays short, however many cases there are.
        if len(chances) > 200:
            kept = np.flatnonzero(chances > _NEGLIGIBLE)
            chances, lowest = chances[kept[0] : kept[-1] + 1], lowest + int(kept[0])
    return min(1.0, float(chances[: max(0, most - lowest + 1)].sum()))


def detectable_drop(tables: Sequence[Table], tolerance: float, level: float) -> float | None:
    """The smallest drop, spread evenly, that would be called a drop four times in five.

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
