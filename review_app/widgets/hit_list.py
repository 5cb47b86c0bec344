"""A list of conversations, each a link that starts with the user's first words."""

from collections.abc import Mapping, Sequence

from review_app.widgets.custom_components import component


def show_hit_list(rows: Sequence[Mapping[str, object]]) -> str | None:
    """Show the rows, and return the `id` of the one that was just clicked.

    A row has `id`, `url`, `opening` and a short `fact`, and may have `labelled` and `excerpt`.
    """
    listing = component("hit_list.js", "hit_list.css", "conversation/text.css")
    result = listing(key="hits", data={"hits": rows}, on_opened_change=lambda: None)
    opened: str | None = result.get("opened")
    return opened
