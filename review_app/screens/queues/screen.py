"""Queues: every queue, how far it has come, and what to do next."""

import streamlit as st

from curation.model.plurals import counted
from curation.workspace.core import Context
from curation.workspace.queues import QueueSummary, list_queues
from curation.workspace.review import disagreement_counts
from review_app.screens.queues.settings import show_progress, show_queue_settings
from review_app.widgets.notices import show_notice
from review_app.widgets.page import current_context, go_to, link_to, literal
from review_app.widgets.pagination import Pages

QUEUES_A_PAGE = 8


def show_queues(context: Context, queues: list[QueueSummary]) -> None:
    queues = sorted(queues, key=lambda queue: (queue.closed, queue.kind == "practice"))
    disputed = disagreement_counts(context) if context.actor.holds("curator") else {}
    pages = Pages("queues:page", QUEUES_A_PAGE)
    for queue in queues[pages.skipped :][: pages.size]:
        with st.container(border=True, gap="xsmall"):
            about, progress = st.columns([3, 2], vertical_alignment="center")
            about.header(literal(queue.name) + badges(queue), anchor=False)
            with progress:
                show_progress(queue)
            with st.container(horizontal=True, vertical_alignment="center"):
                show_next_steps(context, queue, disputed.get(queue.name, 0))
    pages.show(len(queues))


def badges(queue: QueueSummary) -> str:
    marks = {
        "Practice": queue.kind == "practice",
        "Closed": queue.closed,
        "Simulated reviewers": queue.has_simulated_reviews,
    }
    return "".join(f" :gray-badge[{mark}]" for mark, applies in marks.items() if applies)


def show_next_steps(context: Context, queue: QueueSummary, disputed: int) -> None:
    leads = context.actor.holds("curator")
    st.caption(advice(queue, disputed, leads), width="stretch")
    if queue.left_for_me or queue.done_by_me or (queue.stuck and queue.left_for_me == 0):
        label = "Review" if queue.left_for_me else "Your labels"
        link_to("review", label, queue=queue.name)
    if disputed:
        link_to("resolve", "Resolve", queue=queue.name)
    if leads and queue.kind != "practice" and queue.reviews_given:
        link_to("failures", "Failures", queue=queue.name)
    # This is a button, because a link to the open screen would be shown as selected.
    if leads and st.button(
        "Manage", icon=":material/tune:", type="tertiary", key=f"manage:{queue.name}"
    ):
        go_to("queues", manage=queue.name)


def advice(queue: QueueSummary, disputed: int, leads: bool) -> str:
    if queue.kind == "practice":
        return f"It replays items of {literal(queue.replays)}, and shows the team's answers."
    if queue.left_for_me:
        return f"Next: review. You have {counted(queue.left_for_me, 'item')} left."
    resolve = f"Next: resolve the disagreements on {counted(disputed, 'item')}." * bool(disputed)
    if resolve or queue.stuck:
        return f"{resolve} {queue.stuck or ''}".strip()
    if queue.complete < queue.size and not queue.closed:
        return "Nothing is left for you. It waits for other reviewers."
    if leads and queue.reviews_given:
        return "Next: see what failed, and propose golden cases."
    return "Nothing is left to review."


def show_archived(queues: list[QueueSummary]) -> None:
    archived = st.expander(f"Archived: {len(queues):,}", key="archived", on_change="rerun")
    if archived.open:
        for queue in queues:
            if archived.button(literal(queue.name), f"manage:{queue.name}", type="tertiary"):
                go_to("queues", manage=queue.name)


def show_list(context: Context) -> None:
    leads, everything = context.actor.holds("curator"), list_queues(context, archived_too=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Queues", anchor=False, width="stretch")
        if leads:
            link_to("add_logs", "New queue", icon=":material/add:")
    show_notice()
    if listed := [each for each in everything if not each.archived]:
        show_queues(context, listed)
    elif leads:
        st.info("No queue is in use. A queue is a sample of your logs for people to review.")
    else:
        st.info("There is nothing for you to review yet. Ask whoever leads the review for a queue.")
    if archived := [each for each in everything if each.archived]:
        show_archived(archived)


if managed := st.query_params.get("manage"):
    show_queue_settings(current_context(), managed)
else:
    show_list(current_context())
