"""Whether reviewers favour the reply on one side of the card, or the longer one.

Each is an exact sign test. Sides are drawn for each label, so labels are counted for them. All the
reviewers of an item see the same lengths, so items are counted for those.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from curation.agreement.rates.proportions import proportion
from curation.agreement.rates.win_rate import FALSE_CLAIMS, chance_of_lead
from curation.agreement.reports import Leaning
from curation.agreement.wording import percent
from curation.model.comparison import SIDES
from curation.model.grouping import grouped
from curation.model.votes import Vote

# The team's side, the reviewers' own sides and the length share the chance of a false alarm.
_LEVEL = FALSE_CLAIMS / 3
_EVENS_OUT = "Sides are drawn at random, so this favours no system, but it can hide a difference."
_MAY_BE_RIGHT = "{} replies may really be better, so read a few to see whether length decided."


def side_leanings(labels: Iterable[Vote], key: str) -> list[Leaning]:
    """The whole team's leaning, clear or not, and that of each reviewer whose own is clear."""
    picks = grouped(
        (label.reviewer, label.answers[key] == label.shown_left)
        for label in labels
        if label.shown_left and label.status == "answered" and label.answers.get(key) in SIDES
    )
    if not picks:
        return []
    team = _leaning("left", None, [each for own in picks.values() for each in own], _LEVEL)
    each = (_leaning("left", who, own, _LEVEL / len(picks)) for who, own in sorted(picks.items()))
    return [team, *(one for one in each if one.clear and len(picks) > 1)]


def length_leanings(answers: Mapping[str, str], longer: Mapping[str, str]) -> list[Leaning]:
    """`longer` has the longer side of each item whose replies differ in length."""
    picks = [
        side == longer[item] for item, side in answers.items() if item in longer and side in SIDES
    ]
    return [_leaning("longer", None, picks, _LEVEL)] if picks else []


def _leaning(
    towards: Literal["left", "longer"], reviewer: str | None, picks: Sequence[bool], level: float
) -> Leaning:
    count, total = sum(picks), len(picks)
    most = max(count, total - count)
    clear = chance_of_lead(most, total - most) <= level
    other = {"left": "right", "longer": "shorter"}[towards]
    favoured = towards if count == most else other
    what = "picks" if towards == "left" else "items with a winner"
    figures = f"{most:,} of {total:,} {what}, or {percent(proportion(most, total))}"
    if clear:
        who = f"{reviewer} favours" if reviewer else "Reviewers favour"
        remark = _EVENS_OUT if towards == "left" else _MAY_BE_RIGHT.format(favoured.capitalize())
        text = f"{who} the {favoured} reply: {figures}. {remark * (not reviewer)}".strip()
    else:
        text = f"Reviewers chose the {favoured} reply in {figures}, which may be chance."
    return Leaning(
        towards=towards,
        reviewer=reviewer,
        count=count,
        of=total,
        share=proportion(count, total),
        clear=clear,
        text=text,
    )
