"""How often a judge's preference changes with the order of the replies, and towards which."""

from collections.abc import Sequence

from curation.agreement.calibration.reports import Flips
from curation.agreement.rates.proportions import proportion
from curation.agreement.rates.win_rate import FALSE_CLAIMS, chance_of_lead
from curation.agreement.wording import percent
from curation.model.judge import FIRST, SECOND
from curation.model.label import Flip
from curation.model.plurals import counted


def flips_among(verdicts: Sequence[Flip]) -> Flips | None:
    if not verdicts:
        return None
    first, second = verdicts.count(FIRST), verdicts.count(SECOND)
    flipped = first + second
    rate = proportion(flipped, len(verdicts))
    text = (
        f"Asked in both orders, it flips on {flipped:,} of {counted(len(verdicts), 'comparison')}, "
        f"or {percent(rate)}. A flip counts as a tie."
    )
    favours = None
    if flipped:
        # A sign test, since a handful of flips often all fall one way.
        if chance_of_lead(max(first, second), min(first, second)) <= FALSE_CLAIMS:
            favours = FIRST if first > second else SECOND
        split = f"{first:,} went to the reply that came first and {second:,} to the second"
        text += (
            f" It favours the {favours} position: {split}."
            if favours
            else f" It shows no clear leaning to a position: {split}."
        )
    return Flips(
        asked=len(verdicts),
        flipped=flipped,
        rate=rate,
        to_first=first,
        to_second=second,
        favours=favours,
        text=text,
    )
