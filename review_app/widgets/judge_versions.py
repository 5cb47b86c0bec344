"""Choosing which version of each judge a queue's figures show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import streamlit as st

from review_app.widgets.page import literal


def chosen_versions(queue: str) -> dict[str | None, int]:
    """By judge. It is read before the boxes are drawn, since the figures come first."""
    prefix = _key(queue, "")
    return {
        key.removeprefix(prefix): number
        for key, number in st.session_state.items()
        if isinstance(key, str) and key.startswith(prefix) and number
    }


def offer_versions(queue: str, judges: Iterable[tuple[str, Sequence[int]]]) -> None:
    """A box for each judge of which several versions have answered."""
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
                    placeholder="The last to get through this queue",
                    key=_key(queue, judge),
                    width=320,
                )


def _key(queue: str, judge: str) -> str:
    return f"judge-version:{queue}\n{judge}"
