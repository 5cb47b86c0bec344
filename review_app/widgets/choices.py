"""A form's choice among things that a colleague may rename or remove meanwhile.

Streamlit's own select box falls back to its default when its value has left the options, so the
click that follows would act on something that nobody chose.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from curation.errors import Conflict
from review_app.widgets.drafts import Draft
from review_app.widgets.literal_text import literal
from review_app.widgets.page_memory import sent_widgets


@dataclass(frozen=True)
class Chosen:
    """`shown` is what the box shows. Act only on `value`, which is empty if nothing is chosen."""

    shown: str
    is_gone: bool = False

    @property
    def value(self) -> str:
        if self.is_gone:
            raise Conflict(f"'{self.shown}' is no longer among the choices. Choose again.")
        return self.shown


def choose(
    draft: Draft,
    label: str,
    options: Sequence[str],
    index: int | None = 0,
    *,
    now_called: Callable[[str], str | None] = lambda gone: None,
    **looks: Any,
) -> Chosen:
    """A select box that keeps a choice which has left its options, and marks it as gone.

    `now_called` finds such a choice's present name, if it was only renamed.
    """
    key = draft.key(label)
    before = st.session_state[key] if key in st.session_state else _sent(key)
    gone = [before] if before and before not in options else []
    if gone and (renamed := now_called(before)) in options:
        st.session_state[key], gone = renamed, []
    with st.container(width=looks.pop("width", "stretch"), gap="xxsmall"):
        shown = st.selectbox(literal(label), [*options, *gone], index, key=key, **looks) or ""
        if is_gone := shown in gone:
            st.caption(":orange[This is no longer among the choices.]")
    return Chosen(shown, is_gone)


def _sent(key: str) -> str:
    """A new session does not know the box yet."""
    return next((widget.string_value for _, widget in sent_widgets(key)), "")
