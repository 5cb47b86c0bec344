"""Choosing which version of each judge a queue's figures show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import streamlit as st

from review_app.widgets.address import Choice
from review_app.widgets.page import literal

_PREFIX = "version-of-"


def chosen_versions() -> dict[str | None, int]:
    """The chosen version of each judge. The figures need it before the select boxes are shown."""
    asked = {name: Choice(name).number for name in st.query_params if name.startswith(_PREFIX)}
    return {name.removeprefix(_PREFIX): number for name, number in asked.items() if number}


def offer_versions(judges: Iterable[tuple[str, Sequence[int]]]) -> None:
    """Show a select box for each judge that has verdicts from several versions."""
    ran = defaultdict[str, set[int]](set)
    for judge, versions in judges:
        ran[judge].update(versions)
    if not (several := {judge: numbers for judge, numbers in ran.items() if len(numbers) > 1}):
        return
    with st.container(horizontal=True):
        for judge, numbers in several.items():
            choice = Choice(_PREFIX + judge)
            st.selectbox(
                f"Version of {literal(judge)}",
                sorted(numbers, reverse=True),
                index=None,
                placeholder="The latest that finished this queue",
                width=320,
                **choice.control(choice.among(numbers, None)),
            )
