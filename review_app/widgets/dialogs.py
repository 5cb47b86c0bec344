"""Dialogs that stay open, with what was typed in them, when the session is lost."""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from curation.model.digests import digest_of
from review_app.widgets.drafts import Draft
from review_app.widgets.page import errors_shown_inline
from review_app.widgets.page_memory import session


def dialog(
    title: str,
    *about: object,
    opens: bool,
    show: Callable[[Draft], None],
    start: Callable[[], dict[str, Any]] = dict,
    width: Literal["small", "medium"] = "small",
) -> None:
    """Call this on every run, with the state of the button that `opens` it.

    `about` tells the dialogs of a list's rows apart. `show` fills it, with a draft for its fields
    whose first data `start` gives. It closes when it is dismissed, and with `done`.
    """
    memory, name = session().memory, ":".join(map(str, (title, *about)))
    if opens and memory.dialog != name:
        close_dialog()
        memory.dialog = name
    if memory.dialog != name:
        return

    @st.dialog(title, width=width, on_dismiss=close_dialog)
    def filled() -> None:
        draft = Draft(title, *about, start=start, private=True)
        before = digest_of(draft.data)
        with errors_shown_inline():
            show(draft)
        # A dialog reruns by itself, and only a run of the whole screen sends data to the browser.
        if digest_of(draft.data) != before:
            st.rerun()

    filled()


def open_about(title: str) -> str | None:
    """What the open dialog of this title is about, which may have left its list since."""
    name = session().memory.dialog or ""
    return name.removeprefix(f"{title}:") if name.startswith(f"{title}:") else None


def close_dialog() -> None:
    memory = session().memory
    if memory.dialog:
        memory.discard(memory.dialog)
    memory.dialog = None
