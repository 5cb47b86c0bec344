"""Formatting statistics, each with its confidence interval."""

from collections.abc import Mapping
from math import floor, log10

from curation.agreement.reports import Comparison, TrustStatus, WinRate
from curation.model.plurals import counted
from curation.model.statistic import Estimate, Statistic

UNDEFINED = "undefined"
TRUST_STATUS_WORDS: dict[TrustStatus, str] = {
    "trusted": "Trusted",
    "not_trusted": "Not trusted",
    "not_enough_evidence": "Not enough evidence",
}


def percent(statistic: Statistic) -> str:
    """Format a share, as in `84% (77 to 90%)`."""
    if not isinstance(statistic, Estimate):
        return UNDEFINED
    value, low, high = map(whole_percent, (statistic.value, statistic.low, statistic.high))
    return f"{value}% ({low} to {high}%)"


def whole_percent(share: float) -> str:
    """Format a percentage. A share close to 0 or 100% keeps a decimal, so as not to round to it."""
    if share in (0, 1) or 0.005 < share < 0.995:
        return f"{100 * share:.0f}"
    return f"{min(max(100 * share, 0.1), 99.9):.1f}"


def decimal(statistic: Statistic) -> str:
    """Format a coefficient, as in `0.71 (0.52 to 0.84)`."""
    if not isinstance(statistic, Estimate):
        return UNDEFINED
    return f"{statistic.value:z.2f} ({statistic.low:z.2f} to {statistic.high:z.2f})"


def points(statistic: Statistic) -> str:
    """Format a difference of two shares, as in `+4 points (-2 to +11)`."""
    if not isinstance(statistic, Estimate):
        return UNDEFINED
    value, low, high = (100 * each for each in (statistic.value, statistic.low, statistic.high))
    return f"{value:+z.0f} points ({low:+z.0f} to {high:+z.0f})"


def amount(statistic: Statistic) -> str:
    """Format a mean, as in `3.4 (2.9 to 3.9)`, with enough decimals to show its interval."""
    if not isinstance(statistic, Estimate):
        return UNDEFINED
    places = max(1 - floor(log10(statistic.high - statistic.low or 1)), 0)
    value, low, high = (
        f"{x:z,.{places}f}" for x in (statistic.value, statistic.low, statistic.high)
    )
    return f"{value} ({low} to {high})"


def named_results(comparison: Comparison) -> list[tuple[str, WinRate]]:
    """The results worth showing, each with whose win rate it is."""
    results = comparison.matchups or [comparison]
    return [(f"{x.a} against {x.b}" if x.a else "Side a against side b", x) for x in results]


def outcomes(result: WinRate) -> str:
    """The counts behind a win rate, as in `12 wins, 1 tie, 7 losses`."""
    counts = (
        counted(result.wins, "win"),
        counted(result.ties, "tie"),
        counted(result.losses, "loss", "losses"),
        listed({"with no majority": result.no_majority, "undecided": result.undecided}),
    )
    return ", ".join(filter(None, counts))


def listed(counts: Mapping[str, int]) -> str:
    """List the counts that are not zero, as in `3 errored, 1 tied`."""
    return ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counts.items() if n)


def roughly(number: float) -> int:
    """Round up to a figure that claims no precision, such as 7, 25 or 140."""
    step = 1 if number <= 10 else 5 if number <= 100 else 10
    return max(1, int(-(-number // step)) * step)
