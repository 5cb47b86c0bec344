"""A line chart of a share over time, with its confidence interval as a band."""

from typing import Any

import altair as alt
import pandas as pd


def time_axis(labels: str, periods: int) -> alt.X:
    axis = alt.Axis(format=labels, tickCount=min(8, periods - 1), grid=False)
    return alt.X("From:T", title=None, scale=alt.Scale(type="utc"), axis=axis)


def share_chart(points: list[dict[str, Any]], time: alt.X, colour: str = "") -> alt.LayerChart:
    """Each point has `From`, `Conversations`, and an estimate's `value`, `low` and `high`."""
    base = alt.Chart(pd.DataFrame(points), height=250).encode(time)
    base = base.encode(color=alt.value(colour)) if colour else base
    share = alt.Y("value:Q", title="Share (95% confidence interval)", axis=alt.Axis(format="%"))
    tooltip = [alt.Tooltip("value:Q", title="Share", format=".1%"), alt.Tooltip("Conversations:N")]
    band = base.mark_area(opacity=0.15).encode(alt.Y("low:Q"), alt.Y2("high:Q"))
    return alt.LayerChart(layer=[band, base.mark_line(point=True).encode(share, tooltip=tooltip)])
