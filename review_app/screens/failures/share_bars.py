"""Shares as a table of bars, each with its count and interval."""

from collections.abc import Iterable

from curation.agreement.wording import percent
from curation.review.failure_reports import Share
from review_app.widgets.custom_components import component


def show_share_bars(title: str, rows: Iterable[tuple[str, str, Share]], *, key: str) -> None:
    """Each row is a name, a line beneath it, and its share."""
    drawn = [
        {
            "name": name,
            "aside": aside,
            "share": share.share.model_dump(),
            "wording": percent(share.share),
            "counts": f"{share.count:,} of {share.of:,}",
        }
        for name, aside, share in rows
    ]
    component("share_bars.js", "share_bars.css")(key=key, data={"title": title, "rows": drawn})
