"""The share of conversations with a failure, weighted where the queue stands for a population."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from curation.agreement.intervals import around
from curation.agreement.proportions import (
    StratumCount,
    jeffreys_bounds,
    proportion,
    weighted_proportion,
)
from curation.model.failures import Share
from curation.model.queue import Draw, Item
from curation.model.statistic import Statistic, Undefined
from curation.review.failing import Finding, Reading

Found = Callable[[Reading], Finding]

_NO_ANSWER = "No conversation has a pass or a fail for this."
_OF_THE_REVIEWED = "These shares describe the reviewed items, not your traffic."


@dataclass(frozen=True)
class Weighing:
    """`sizes` has each stratum's size in the population, and is empty when there is a `caveat`."""

    sizes: dict[str, float]
    reviewed: Counter[str]
    from_pool: bool = False
    caveat: str | None = None

    def share(self, readings: Sequence[Reading], found: Found) -> Share:
        """For the whole queue."""
        hits, total = _counted(readings, found)
        if not total or not self.sizes:
            return Share(count=hits, of=total, share=proportion(hits, total, if_empty=_NO_ANSWER))
        strata = [self._stratum(name, readings, found) for name in self.sizes]
        share = weighted_proportion(strata, sizes_sampled=self.from_pool)
        return Share(count=hits, of=total, share=share)

    def share_within(self, group: Sequence[Reading], found: Found) -> Share:
        """For a part of the queue, which may cut across its strata."""
        hits, total = _counted(group, found)
        return Share(count=hits, of=total, share=self._ratio(group, found))

    def _stratum(self, name: str, readings: Sequence[Reading], found: Found) -> StratumCount:
        hits, total = _counted([each for each in readings if each.item.stratum == name], found)
        return StratumCount(name, self.sizes[name], total, hits, self.reviewed[name] - total)

    def _ratio(self, group: Sequence[Reading], found: Found) -> Statistic:
        """A Jeffreys interval at the effective size of the weighted labels (Kish, 1965)."""
        answered = [each for each in group if found(each) in ("failed", "passed")]
        if not answered:
            return Undefined(why=_NO_ANSWER)
        total = sum(map(self._weight, answered))
        share = sum(self._weight(each) for each in answered if found(each) == "failed") / total
        effective = total**2 / sum(self._weight(each) ** 2 for each in answered)
        return around(share, *jeffreys_bounds(share * effective, effective))

    def _weight(self, reading: Reading) -> float:
        stratum = reading.item.stratum
        return self.sizes[stratum] / self.reviewed[stratum] if self.sizes else 1


def weighing_for(draw: Draw | None, items: Sequence[Item], readings: Sequence[Reading]) -> Weighing:
    reviewed = Counter(reading.item.stratum for reading in readings)
    if not draw or not draw.representative or not all(item.probability for item in items):
        return Weighing({}, reviewed, caveat=f"This is not a random sample. {_OF_THE_REVIEWED}")
    sizes: dict[str, float] = defaultdict(float)
    for item in items:
        sizes[item.stratum] += 1 / (item.probability or 1)
    if unread := (sizes.keys() | {name for name, size in draw.strata.items() if size}) - {
        *reviewed
    }:
        gap = f"No item is reviewed yet in {len(unread)} of the groups that were sampled."
        return Weighing({}, reviewed, caveat=f"{gap} {_OF_THE_REVIEWED}")
    return Weighing(sizes, reviewed, any((item.pool_probability or 1) < 1 for item in items))


def _counted(readings: Sequence[Reading], found: Found) -> tuple[int, int]:
    findings = Counter(map(found, readings))
    return findings["failed"], findings["failed"] + findings["passed"]
