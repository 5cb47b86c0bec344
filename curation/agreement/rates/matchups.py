"""A preference's result in a queue and in its groups, for each pair of systems that met there."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from curation.agreement.majority import TeamAnswers
from curation.agreement.rates.weighted_items import WeightedItems
from curation.agreement.rates.win_rate import Conclusion, conclude, from_other_side, win_rate
from curation.agreement.reports import Comparison, QuestionRate, WinRate
from curation.model.comparison import systems_of
from curation.model.grouping import grouped
from curation.model.plurals import counted
from curation.model.question_kinds.preference import TIE
from curation.model.statistic import Estimate, Undefined

# The systems behind sides a and b.
Pair = tuple[str, str]
UNNAMED: Pair = (systems_of({})["a"], systems_of({})["b"])
_NO_PASS = Undefined(why="Neither side of a comparison passes or fails. It has a win rate.")


@dataclass(frozen=True)
class Preferences:
    """The team's preferences. `systems` has each item of the queue whose systems are known."""

    team: TeamAnswers
    weights: WeightedItems
    systems: Mapping[str, Pair]

    def rate(self, groups: Mapping[str, Collection[str]] | None = None) -> QuestionRate:
        [whole] = self._compared({None: self.team.read.union(self.systems)})
        rate = whole.win_rate
        return QuestionRate(
            labelled=whole.labelled,
            pass_rate=_NO_PASS,
            worth=round(sum(self.weights.known.values())) if isinstance(rate, Estimate) else None,
            ties=whole.no_majority,
            undecided=whole.undecided,
            strata=[],
            win_rate=rate,
            comparison=whole,
            groups=None if groups is None else self._compared(dict(groups.items())),
        )

    @cached_property
    def _usual_order(self) -> dict[Pair, Pair]:
        """Each pair in the order that it most often has, so that (x, y) is pooled with (y, x)."""
        times = Counter(self.systems.values())
        return {
            pair: min(pair, (pair[1], pair[0]), key=lambda order: (-times[order], order))
            for pair in times
        }

    def _compared(self, groups: Mapping[str | None, Collection[str]]) -> list[Comparison]:
        met = {name: self._matchups(items) for name, items in groups.items()}
        splits = max(sum(map(len, met.values())), 1)
        return [self._comparison(name, groups[name], met[name], splits) for name in groups]

    def _matchups(self, items: Collection[str]) -> dict[Pair, list[str]]:
        read = sorted(self.team.read.intersection(items))
        if not self.systems:
            return {UNNAMED: read} if read else {}
        named = (item for item in read if item in self.systems)
        return grouped((self._usual_order[self.systems[item]], item) for item in named)

    def _comparison(
        self, group: str | None, items: Collection[str], met: dict[Pair, list[str]], splits: int
    ) -> Comparison:
        pairs = {self.systems.get(item) for item in items} if self.systems else {UNNAMED}
        if len(pairs) == 1 and (pair := next(iter(pairs))):
            result = self._result(items, self.team.sides, pair, splits)
            return Comparison(**dict(result), matchups=[], group=group)
        matchups = [
            self._result(own, self._answers_as(pair, own), pair, splits)
            for pair, own in sorted(met.items())
        ]
        result = self._result(items, self.team.sides, None, splits)
        orders = {self._usual_order[pair] for pair in pairs if pair}
        if len(orders) == len(matchups) == 1:
            conclusion = Conclusion(*(getattr(matchups[0], name) for name in Conclusion._fields))
            result = result.model_copy(update=conclusion._asdict())
        elif isinstance(result.win_rate, Estimate):
            text = (
                f"The items compare {counted(len(orders), 'pair')} of systems, so each matchup "
                "has its own result."
                if orders
                else "Nothing says which systems these items compare."
            )
            result = result.model_copy(update={"text": text})
        return Comparison(**dict(result), matchups=matchups, group=group)

    def _answers_as(self, pair: Pair, items: Collection[str]) -> dict[str, str]:
        """These items' answers as if the pair's first system were always side a."""
        given = {item: self.team.sides[item] for item in items if item in self.team.sides}
        return given | from_other_side({k: v for k, v in given.items() if self.systems[k] != pair})

    def _result(
        self, items: Collection[str], answers: Mapping[str, str], pair: Pair | None, splits: int
    ) -> WinRate:
        read = self.team.read.intersection(items)
        weights, counts = self.weights.within(read), Counter(map(answers.get, read))
        rate = win_rate(weights, answers, read)
        conclusion = Conclusion(rate.why if isinstance(rate, Undefined) else "")
        if pair:
            conclusion = conclude(rate, weights, answers, pair, splits)
        if pair and (left_out := len(read) - len(weights.read)) and isinstance(rate, Estimate):
            rest = f" That leaves out the {left_out:,} of {len(read):,} where it did not apply."
            conclusion = conclusion._replace(text=conclusion.text + rest)
        return WinRate(
            a=pair and pair[0],
            b=pair and pair[1],
            labelled=len(read) - counts[None],
            wins=counts["a"],
            losses=counts["b"],
            ties=counts[TIE],
            no_majority=len(read & self.team.tied),
            undecided=len(read & self.team.undecided),
            win_rate=rate,
            **conclusion._asdict(),
        )
