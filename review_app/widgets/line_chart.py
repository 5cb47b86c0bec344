"""A line chart over time, with a confidence interval as a band.

It is a few lines of SVG and not an Altair chart, because loading Vega takes longer than opening all
the rest of a screen.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from curation.agreement.wording import percent
from curation.model.digests import digest_of
from curation.model.statistic import Estimate
from review_app.widgets.custom_components import component

_MOST_STEPS = 4


@dataclass(frozen=True)
class Point:
    """`when` names the time on the axis, and `said` is the point in words.

    A point with no value sits on the axis, apart from the line. `symbol` is a character and its
    colour, in place of the dot. `mark` labels a dashed line at this time.
    """

    time: datetime
    when: str
    said: str
    value: float | None
    band: tuple[float, float] | None = None
    symbol: tuple[str, str] | None = None
    mark: str = ""


def share_point(time: datetime, when: str, share: Estimate, counts: str) -> Point:
    return Point(time, when, f"{percent(share)}, {counts}", share.value, (share.low, share.high))


def show_shares(title: str, points: Sequence[Point]) -> None:
    lines = {"Share, with its 95% confidence interval": points}
    show_lines(title, lines, lambda share: f"{100 * share:.3g}%")


def show_lines(
    title: str, lines: Mapping[str, Sequence[Point]], written: Callable[[float], str]
) -> None:
    """Show up to two named lines, each in order of time, on an axis from zero."""
    points = [point for line in lines.values() for point in line]
    if not points:
        return
    times = sorted({point.time: point.when for point in points}.items())
    first, span = times[0][0], (times[-1][0] - times[0][0]).total_seconds() or 1
    ticks = _round_steps(max(max(point.band or [point.value or 0]) for point in points))

    def placed(point: Point) -> dict[str, object]:
        return {
            "x": (point.time - first).total_seconds() / span,
            "y": None if point.value is None else point.value / ticks[-1],
            "symbol": point.symbol,
            "mark": point.mark,
            "band": point.band and [end / ticks[-1] for end in point.band],
            "said": f"{point.when}: {point.said}",
        }

    data = {
        "title": title,
        "lines": [{"name": name, "points": [*map(placed, own)]} for name, own in lines.items()],
        "levels": [[tick / ticks[-1], written(tick)] for tick in ticks],
        "ends": [times[0][1], times[-1][1]],
    }
    component("line_chart.js", "line_chart.css")(key=f"lines-{digest_of(title)}", data=data)


def _round_steps(highest: float) -> list[float]:
    """Round values from zero, in equal steps, of which the last is at least `highest`."""
    least = (highest if highest > 0 else 1) / _MOST_STEPS
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(each * unit for each in (1, 2, 2.5, 5, 10) if each * unit >= least)
    return [step * number for number in range(max(math.ceil(highest / step), 1) + 1)]
