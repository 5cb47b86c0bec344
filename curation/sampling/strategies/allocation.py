"""How many items each stratum gets. Where two strata tie, the one listed first wins."""

import heapq
from collections.abc import Mapping
from typing import TypeVar

from curation.errors import BadInput

Stratum = TypeVar("Stratum")

USUAL_FLOOR = 5
SHARE_FOR_FAILS = 0.3


def allocate(
    sizes: Mapping[Stratum, int], size: int, floor: int | None = None
) -> dict[Stratum, int]:
    """Give each stratum its floor, and share the rest in proportion to the strata's sizes.

    The usual floor is lowered until floors take at most half of the sample. It is never below one,
    because a stratum with no item would leave every rate undefined.
    """
    size = min(size, sum(sizes.values()))
    floor = floor or max(1, min(USUAL_FLOOR, size // (2 * len(sizes))))
    counts = {stratum: min(floor, members) for stratum, members in sizes.items()}
    if (needed := sum(counts.values())) > size:
        raise BadInput(
            f"{len(sizes)} strata with at least {floor} each need a size of {needed}. "
            f"Raise the size{', or lower the floor' if floor > 1 else ''}."
        )
    return extend(counts, sizes, size - needed)


def allocate_by_verdict(sizes: Mapping[str, int], size: int) -> dict[str, int]:
    """Give 30% of the items to the stratum `fail`, or its proportional share if that is more.

    A judge fails few conversations and is often wrong about them, so labels tell most there.
    """
    counts = allocate(sizes, size, floor=1)
    size, fails = sum(counts.values()), sizes.get("fail", 0)
    others = {stratum: members for stratum, members in sizes.items() if stratum != "fail"}
    room = size - sum(members > 0 for members in others.values())
    wanted = min(round(SHARE_FOR_FAILS * size), fails, room)
    if wanted <= counts.get("fail", 0):
        return counts
    return {"fail": wanted} | allocate(others, size - wanted, floor=1)


def extend(
    counts: Mapping[Stratum, int], sizes: Mapping[Stratum, int], more: int
) -> dict[Stratum, int]:
    """Add items one at a time, each to the stratum furthest below its share (Sainte-Laguë)."""
    strata, counts = list(sizes), dict(counts)

    def claim(place: int) -> tuple[float, int]:
        return (counts[strata[place]] + 0.5) / sizes[strata[place]], place

    claims = sorted(claim(place) for place, each in enumerate(strata) if counts[each] < sizes[each])
    while claims and more > 0:
        _, place = heapq.heappop(claims)
        counts[strata[place]] += 1
        more -= 1
        if counts[strata[place]] < sizes[strata[place]]:
            heapq.heappush(claims, claim(place))
    return counts
