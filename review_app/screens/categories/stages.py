"""Asking where in the application a kind of failure arises."""

from typing import get_args

import streamlit as st

from curation.model.label import Stage
from review_app.widgets.drafts import Draft

STAGES: tuple[Stage, ...] = get_args(Stage)


def ask_stage(draft: Draft, present: Stage, width: int | None = None) -> Stage:
    index, key = STAGES.index(present), draft.key("stage")
    return st.selectbox(
        "Where it broke", STAGES, index, str.capitalize, key, width=width or "stretch"
    )
