"""What a page was opened on, which a colleague's work must not replace under the reader."""

from typing import Any, TypeVar

import streamlit as st

from curation.model.digests import digest_of
from review_app.widgets.drafts import Draft
from review_app.widgets.literal_text import literal
from review_app.widgets.page_memory import sent_widgets

T = TypeVar("T")


def opened_on(*about: object, **now: object) -> Draft:
    """A draft whose `data` holds these values as they were when the page was first shown.

    They outlive a lost session. A reload, another page or `discard` starts afresh.
    """
    return Draft("opened on", *about, start=lambda: now)


def clicked_on(digest: str, label: str, key: str, **looks: Any) -> str | None:
    """A button that acts on what the page shows, which `digest` identifies.

    A click gives the digest that the page had then. It differs if a colleague came in between.
    """
    clicked = [shown for shown, each in sent_widgets(f"{key}:") if each.trigger_value]
    st.button(label, f"{key}:{digest}", **looks)
    return next(iter(clicked), None)


def replacing(draft: Draft, field: str, now: T, news: str) -> T:
    """The setting that a save may replace, which is the one that the form was opened on.

    That is in the draft's data under `field`. If it is another `now`, this shows the `news`, and
    the person may agree to replace that one. Call it outside `st.form`.
    """
    opened: T = draft.data[field]
    # The place is always there, so that the fields below it keep what is being typed.
    with st.container():
        if opened == now:
            return opened
        st.warning(literal(f"Someone changed this since you opened it. {news}"))
        label, key = "Replace their change with this form", draft.control(field, digest_of(now))
        return now if st.checkbox(label, key=key) else opened
