"""Conversations: search and filter what is stored, or read one by its address."""

import math

import streamlit as st

from curation.model.plurals import counted
from curation.model.search import Hits, Search
from curation.workspace.conversations import search_conversations
from curation.workspace.core import Context
from review_app.screens.conversations.detail import show_conversation_page
from review_app.screens.conversations.filters import (
    ask_for_search,
    filters_in_address,
    offer_pages,
    page_number,
)
from review_app.widgets.drafts import Draft
from review_app.widgets.hit_list import show_hit_list
from review_app.widgets.page import current_context, go_to, link_to, screen_url

PAGE_SIZE = 20


def show_results(context: Context, draft: Draft, search: Search) -> None:
    hits = search_conversations(context, search, page_number(), PAGE_SIZE)
    if not hits.matches:
        show_nothing_found(search)
        return
    st.caption(f"{'Over ' * hits.more}{counted(hits.matches, 'conversation')}, last stored first.")
    if opened := show_hits(hits):
        go_to("conversations", **filters_in_address(), id=opened)
    offer_pages(draft, math.ceil(hits.matches / PAGE_SIZE))


def show_hits(hits: Hits) -> str | None:
    """Show the results, and return the id of the conversation that was just clicked."""
    rows = [
        hit.model_dump(include={"id", "opening", "excerpt", "labelled"})
        | {
            "url": screen_url("conversations", **filters_in_address(), id=hit.id),
            "fact": hit.timestamp and f"{hit.timestamp:%Y-%m-%d %H:%M}",
        }
        for hit in hits.conversations
    ]
    return show_hit_list(rows)


def show_nothing_found(search: Search) -> None:
    if search != Search():
        st.info("No conversation matches. Try fewer words or filters.")
        return
    st.info("No conversation is stored yet.")
    link_to("add_logs", "Add logs")


context = current_context()
# It is made on a result's page too, so that the words are still there on the way back.
draft = Draft("search", private=True)
if conversation_id := st.query_params.get("id"):
    show_conversation_page(context, conversation_id)
else:
    st.title("Conversations", anchor=False)
    show_results(context, draft, ask_for_search(context, draft))
