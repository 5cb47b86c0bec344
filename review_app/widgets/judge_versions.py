"""Choosing which version of each judge a queue's figures show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import streamlit as st

from review_app.widgets.page import literal


def chosen_versions(queue: str) -> dict[str | None, int]:
    """The chosen version of each judge. The figures need it before the select boxes are shown."""
    prefix = _key(queue, "")
    return {
        key.removeprefix(prefix): number
        for key, number in st.session_state.items()
        if isinstance(key, str) and key.startswith(prefix) and number
    }


def offer_versions(queue: str, judges: Iterable[tuple[str, Sequence[int]]]) -> None:
    """Show a select box for each judge that has verdicts from several versions."""
    ran = defaultdict[str, set[int]](set)
    for judge, versions in judges:
        ran[judge].update(versions)
    with st.container(horizontal=True):
        for judge, numbers in ran.items():
            if len(numbers) > 1:
                st.selectbox(
                    f"Version of {literal(judge)}",
                    sorted(numbers, reverse=True),
                    index=None,
                    placeholder="The latest that finished this queue",
                    key=_key(queue, judge),
                    width=320,
                )


def _key(queue: str, judge: str) -> str:
    return f"judge-version:{queue}\n{judge}"
