"""The keyboard-driven desk at which disagreements are settled."""

from collections.abc import Sequence

from curation.model.digests import digest_of
from curation.workspace.core import Context
from review_app.current_user import storage_owner
from review_app.widgets.conversation import CONVERSATION_STYLES
from review_app.widgets.custom_components import component
from review_app.widgets.page import screen_url


def show_resolve_card(context: Context, queue: str, ids: Sequence[str], start: str) -> None:
    """It walks through `ids` from `start`, and fetches and saves each over REST."""
    data = {
        "queue": queue,
        "ids": list(ids) if start in ids else [start, *ids],
        "start": start,
        "owner": storage_owner(context),
        "overview": screen_url("resolve", queue=queue),
        "propose": screen_url("propose", queue=queue),
    }
    desk = component("resolve/desk.js", *CONVERSATION_STYLES, "resolve/desk.css")
    desk(key=f"resolve-{digest_of(queue)}", data=data)
