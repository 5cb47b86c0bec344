"""What each item weighs in a mean over a population, or over a part that cuts across its strata."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

from curation.agreement.majority import TeamAnswers
from curation.agreement.rates.proportions import NOTHING_LABELLED, why_unread
from curation.agreement.rates.sample_design import Design
from curation.agreement.rates.weighting import as_effective, item_weights


@dataclass(frozen=True)
class WeightedItems:
    """`known` weighs the items that have an answer, and `read` also those whose answer is unknown.

    Each adds up to its effective sample size. `blocked` is why they stand for no population.
    """

    known: dict[str, float] = field(default_factory=dict)
    read: dict[str, float] = field(default_factory=dict)
    blocked: str | None = None

    @classmethod
    def of(cls, design: Design, team: TeamAnswers, blocked: str | None = None) -> Self:
        if blocked or not team.sides:
            return cls(blocked=blocked)
        answered = {design.read[item] for item in team.sides}
        settled = Counter(design.read.values())
        unread = (s for s, size in design.sizes.items() if s not in answered and settled[s] < size)
        if names := sorted(unread):
            return cls(blocked=why_unread(names))
        unknown = team.read - team.settled
        read = item_weights(design.with_read(unknown), unknown.union(team.sides))
        return cls(item_weights(design, team.sides), read)

    @property
    def unknown(self) -> int:
        return len(self.read) - len(self.known)

    def why_undefined(self, *, any_read: bool) -> str | None:
        if self.blocked or self.known:
            return self.blocked
        if any_read:
            return "Every item that was read is disputed, skipped, not applicable or cannot tell."
        return NOTHING_LABELLED

    def within(self, items: Collection[str]) -> Self:
        known, read = (
            as_effective({item: weights[item] for item in sorted(items) if item in weights})
            for weights in (self.known, self.read)
        )
        return type(self)(known, read, self.blocked)
