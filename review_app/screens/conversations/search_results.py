"""A page of search results."""

from collections.abc import Sequence

from curation.model.search import Hit
from review_app.widgets.custom_components import component
from review_app.widgets.page import screen_url


def show_hits(hits: Sequence[Hit]) -> str | None:
    """Show the results, and return the id of the conversation that was just clicked."""
    rows = [
        hit.model_dump(include={"id", "opening", "excerpt", "labelled"})
        | {
            "url": screen_url("conversations", id=hit.id),
            "time": hit.timestamp and f"{hit.timestamp:%Y-%m-%d %H:%M}",
        }
        for hit in hits
    ]
    listing = component("hit_list.js", "hit_list.css", "conversation/text.css")
    result = listing(key="hits", data={"hits": rows}, on_opened_change=lambda: None)
    opened: str | None = result.get("opened")
    return opened
