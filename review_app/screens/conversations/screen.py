"""Conversations: search and filter what is stored, or read one by its address."""

import streamlit as st

from curation.model.digests import digest_of
from curation.model.plurals import counted
from curation.model.search import Hits, Search
from curation.workspace.conversations import metadata_choices, search_conversations
from curation.workspace.core import Context
from curation.workspace.review import queue_names
from review_app.screens.conversations.detail import show_conversation_page
from review_app.widgets.custom_components import component
from review_app.widgets.page import current_context, go_to, link_to, screen_url
from review_app.widgets.pagination import Pages

PAGE_SIZE = 20
LABELLED = {"Labelled": True, "Not labelled": False}


def ask_for_search(context: Context) -> Search:
    """Show the search form. Its choices last for the session, so they survive opening a result."""
    text = st.text_input(
        "Search",
        placeholder='Words, a "whole phrase" or an id',
        icon=":material/search:",
        max_chars=500,
        key="search:text",
        persist_state="session",
        label_visibility="collapsed",
    )
    days, queue, labelled, split, key, value = st.columns([4, 3, 3, 2, 3, 3], gap="xsmall")
    period = days.date_input("Days (UTC)", [], key="search:days", persist_state="session")
    metadata = metadata_choices(context)
    with queue:
        chosen_queue = choose("Queue", queue_names(context))
    with labelled:
        chosen_state = LABELLED.get(choose("Labels", list(LABELLED)) or "")
    with split:
        chosen_split = choose("Split", ["dev", "test"])
    with key:
        chosen_key = choose("Metadata", list(metadata))
    with value:
        chosen_value = chosen_key and choose("Value", metadata[chosen_key], of=chosen_key)
    fields = dict(zip(("since", "until"), period, strict=False)) | {
        "text": text,
        "queue": chosen_queue,
        "labelled": chosen_state,
        "split": chosen_split,
        "metadata": {chosen_key: chosen_value} if chosen_value else {},
    }
    return Search.checked(fields, where="The search")


def choose(label: str, options: list[str], of: str = "") -> str | None:
    return st.selectbox(
        label,
        options,
        index=None,
        placeholder="Any",
        accept_new_options=bool(of),
        key=f"search:{label}:{of}",
        persist_state="session",
    )


def show_results(context: Context, search: Search) -> None:
    pages = Pages(f"search:page:{digest_of(search.model_dump(mode='json'))}", PAGE_SIZE)
    hits = search_conversations(context, search, pages.number, pages.size)
    if not hits.matches:
        show_nothing_found(search)
        return
    st.caption(f"{'Over ' * hits.more}{counted(hits.matches, 'conversation')}, last stored first.")
    if opened := show_hits(hits):
        go_to("conversations", id=opened)
    pages.show(hits.matches, persist_state="session")


def show_hits(hits: Hits) -> str | None:
    """Show the results, and return the id of the conversation that was just clicked."""
    rows = [
        hit.model_dump(include={"id", "opening", "excerpt", "labelled"})
        | {
            "url": screen_url("conversations", id=hit.id),
            "time": hit.timestamp and f"{hit.timestamp:%Y-%m-%d %H:%M}",
        }
        for hit in hits.conversations
    ]
    listing = component("hit_list.js", "hit_list.css", "conversation/text.css")
    result = listing(key="hits", data={"hits": rows}, on_opened_change=lambda: None)
    opened: str | None = result.get("opened")
    return opened


def show_nothing_found(search: Search) -> None:
    if search != Search():
        st.info("No conversation matches. Try fewer words or filters.")
        return
    st.info("No conversation is stored yet.")
    link_to("add_logs", "Add logs")


context = current_context()
if conversation_id := st.query_params.get("id"):
    show_conversation_page(context, conversation_id)
else:
    st.title("Conversations", anchor=False)
    show_results(context, ask_for_search(context))
