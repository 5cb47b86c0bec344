"""Queues: every queue, how far it has come, and what to do next."""

from collections.abc import Iterator
from typing import NamedTuple

import streamlit as st

from curation.model.plurals import counted
from curation.workspace.core import Context
from curation.workspace.queues import QueueSummary, list_queues
from curation.workspace.review import disagreement_counts
from review_app.screens.queues.settings import progress_of, show_queue_settings
from review_app.widgets.custom_components import component
from review_app.widgets.notices import show_notice
from review_app.widgets.page import current_context, go_to, link_to, literal, screen_url
from review_app.widgets.pagination import Pages

QUEUES_A_PAGE = 8


class Step(NamedTuple):
    label: str
    screen: str
    parameters: dict[str, str]

    @property
    def address(self) -> str:
        return screen_url(self.screen, **self.parameters)


def show_queues(context: Context, queues: list[QueueSummary]) -> None:
    """The cards are one component. As a hundred of Streamlit's elements they were slow to draw."""
    leads, pages = context.actor.holds("curator"), Pages("queues:page", QUEUES_A_PAGE)
    queues = sorted(queues, key=lambda queue: (queue.closed, queue.kind == "practice"))
    disputed = disagreement_counts(context) if leads else {}
    cards, offered = [], dict[str, Step]()
    for queue in queues[pages.skipped :][: pages.size]:
        to_resolve, (share, progress) = disputed.get(queue.name, 0), progress_of(queue)
        steps = list(next_steps(queue, to_resolve, leads))
        offered |= {step.address: step for step in steps}
        cards.append(
            {
                "name": queue.name,
                "badges": badges(queue),
                "share": share,
                "progress": progress,
                "advice": advice(queue, to_resolve, leads),
                "steps": [{"label": step.label, "address": step.address} for step in steps],
            }
        )
    listing = component("queue_list.js", "queue_list.css")
    result = listing(key="queues", data={"queues": cards}, on_followed_change=lambda: None)
    if step := offered.get(result.get("followed", "")):
        go_to(step.screen, **step.parameters)
    pages.show(len(queues))


def badges(queue: QueueSummary) -> list[str]:
    marks = {
        "Practice": queue.kind == "practice",
        "Closed": queue.closed,
        "Simulated reviewers": queue.has_simulated_reviews,
    }
    return [mark for mark, applies in marks.items() if applies]


def next_steps(queue: QueueSummary, disputed: int, leads: bool) -> Iterator[Step]:
    named = {"queue": queue.name}
    if queue.left_for_me or queue.done_by_me or (queue.stuck and queue.left_for_me == 0):
        yield Step("Review" if queue.left_for_me else "Your labels", "review", named)
    if disputed:
        yield Step("Resolve", "resolve", named)
    if leads and queue.kind != "practice" and queue.reviews_given:
        yield Step("Failures", "failures", named)
    if leads:
        yield Step("Manage", "queues", {"manage": queue.name})


def advice(queue: QueueSummary, disputed: int, leads: bool) -> str:
    if queue.kind == "practice":
        return f"It replays items of {queue.replays}, and shows the team's answers."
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
