"""The way from a pool, which only a judge has read, to the queues that people review instead."""

import streamlit as st

from curation.workspace.core import Context
from curation.workspace.metrics import queues_sampled_from
from review_app.widgets.page import link_to


def lead_to_samples(context: Context, pool: str, screen: str, figures: str) -> bool:
    """Link to this screen for each queue that was sampled from the pool. Say if there is any."""
    if samples := queues_sampled_from(context, pool):
        st.info(
            "This queue is a pool. A judge has read it, and people review a sample of it, whose "
            f"{figures} stand for the whole pool."
        )
    for name in samples:
        link_to(screen, f"See the {figures} in {name}", queue=name)
    return bool(samples)
