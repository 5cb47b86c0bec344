"""The catalog's conversations by period and model, and what moved between two periods."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.stats import hypergeom

from curation.model.traffic import AMOUNTS, Move, Period, Spread
from curation.sampling.catalog import connect
from curation.sampling.signals import BIT

# The chance that a steady period raises any alarm. A daily job sees one every hundred days.
FALSE_ALARMS = 0.01
MOST_MODELS = 20

_SECONDS = {"hour": 3_600, "day": 86_400, "week": 7 * 86_400}
_FIRST_MONDAY = 4 * 86_400
_QUANTILES: dict[Literal["p50", "p95"], float] = {"p50": 0.5, "p95": 0.95}
_ROWS = f"""
    select distinct on (key) model, signals, {", ".join(AMOUNTS)},
        floor((seconds - {_FIRST_MONDAY}) / $length) * $length + {_FIRST_MONDAY} as start
    from traffic
    where ($source = '' or source = $source)
        and ($since is null or seconds >= $since) and ($until is null or seconds < $until)
"""


def traffic_rows(
    traffic: pa.Table, period: Period, source: str, since: datetime | None, until: datetime | None
) -> pd.DataFrame:
    """A row for each conversation. `start` is its period's, in seconds, by the UTC calendar."""
    bounds = {"since": since and since.timestamp(), "until": until and until.timestamp()}
    with closing(connect()) as database:
        database.register("traffic", traffic)
        return database.execute(_ROWS, {"length": _SECONDS[period], "source": source} | bounds).df()


def signal_counts(rows: pd.DataFrame) -> dict[str, int]:
    signals = rows["signals"].to_numpy()
    return {name: int(np.count_nonzero(signals & bit)) for name, bit in BIT.items()}


def spreads(rows: pd.DataFrame) -> dict[str, Spread]:
    logged = {name: rows[name].dropna() for name in AMOUNTS}
    return {
        name: Spread(count=len(values), p50=values.quantile(0.5), p95=values.quantile(0.95))
        for name, values in logged.items()
        if len(values)
    }


def commonest_models(rows: pd.DataFrame) -> list[str]:
    counts = rows["model"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return [str(model) for model in counts.index[:MOST_MODELS]]


def moves_between(before: pd.DataFrame, after: pd.DataFrame) -> list[Move]:
    """Each measure is compared overall and for each model, under Holm's correction."""
    compared = list(_comparisons(before, after, None))
    for model in commonest_models(after):
        earlier, later = before[before["model"] == model], after[after["model"] == model]
        if len(earlier) and len(earlier) + len(later) < len(before) + len(after):
            compared += _comparisons(earlier, later, model)
    moves, adjusted = [], 0.0
    for place, move in enumerate(sorted(compared, key=lambda each: each.p_value)):
        adjusted = max(adjusted, move.p_value * (len(compared) - place))
        if adjusted <= FALSE_ALARMS and move.before != move.after:
            moves.append(move.model_copy(update={"p_value": adjusted}))
    return moves


def _comparisons(before: pd.DataFrame, after: pd.DataFrame, model: str | None) -> Iterator[Move]:
    earlier, later = signal_counts(before), signal_counts(after)
    for name in BIT:
        if earlier[name] or later[name]:
            yield Move(
                measure=name,
                model=model,
                before=earlier[name] / len(before),
                after=later[name] / len(after),
                p_value=_fisher(earlier[name], len(before), later[name], len(after)),
            )
    for name in AMOUNTS:
        yield from _quantile_comparisons(before[name].dropna(), after[name].dropna(), model)


def _quantile_comparisons(
    before: "pd.Series[float]", after: "pd.Series[float]", model: str | None
) -> Iterator[Move]:
    """Mood's test: do both periods have the same share above the quantile of the two together?"""
    for name, share in _QUANTILES.items() if len(before) and len(after) else ():
        pooled = pd.concat([before, after]).quantile(share)
        # Where many values equal the quantile, as at a time-out, the side they count for matters.
        sides = ((before > pooled, after > pooled), (before >= pooled, after >= pooled))
        chances = {_fisher(int(a.sum()), len(a), int(b.sum()), len(b)) for a, b in sides}
        yield Move(
            measure=str(before.name),
            quantile=name,
            model=model,
            before=before.quantile(share),
            after=after.quantile(share),
            p_value=min(1.0, len(chances) * min(chances)),
        )


def _fisher(hits: int, total: int, other_hits: int, other_total: int) -> float:
    """Fisher's exact test, two-sided by doubling the smaller tail."""
    urn = total + other_total, hits + other_hits, total
    return min(1.0, 2 * float(min(hypergeom.cdf(hits, *urn), hypergeom.sf(hits - 1, *urn))))
