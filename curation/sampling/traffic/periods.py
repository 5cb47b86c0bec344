"""The catalog's conversations by period and model."""

from contextlib import closing
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from curation.model.pseudonyms import is_lost
from curation.sampling.catalog.database import connect
from curation.sampling.catalog.signals import BIT, COMPARED, UNREAD
from curation.sampling.traffic.reports import AMOUNTS, Period, Spread

MAX_MODELS = 20

SECONDS = {"hour": 3_600, "day": 86_400, "week": 7 * 86_400}
_FIRST_MONDAY = 4 * 86_400
_ROWS = f"""
    select distinct on (key) model, signals, {", ".join(AMOUNTS)},
        floor((seconds - {_FIRST_MONDAY}) / $length) * $length + {_FIRST_MONDAY} as start
    from traffic
    -- A record that was rejected may have been read since, with another --map.
    where not (signals = {UNREAD} and exists (
            from traffic as later where later.signals <> {UNREAD}
                and later.id_hash = traffic.id_hash and later.seconds = traffic.seconds
        ))
        and signals & {COMPARED} = 0
        and ($source = '' or source = $source)
        and ($since is null or seconds >= $since) and ($until is null or seconds < $until)
"""


def traffic_rows(
    traffic: pa.Table, period: Period, source: str, since: datetime | None, until: datetime | None
) -> pd.DataFrame:
    """Return a row for each request, read or not. `start` is its period's start in seconds."""
    bounds = {"since": since and since.timestamp(), "until": until and until.timestamp()}
    with closing(connect()) as database:
        database.register("traffic", traffic)
        return database.execute(_ROWS, {"length": SECONDS[period], "source": source} | bounds).df()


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
    """List the most common models, except numbered placeholders, which several may share."""
    counts = rows["model"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return [model for model in map(str, counts.index) if not is_lost(model)][:MAX_MODELS]
