"""The form for a new queue: how it is sampled, from what, and how it is reviewed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import streamlit as st

from curation.errors import BadInput
from curation.model.queue import MAX_SHOWN_FIELDS, QueuePlan
from curation.model.rubric import COMPARISON_RUBRIC
from curation.model.sampling import ANY_QUESTION, LARGEST_SEED, Filters, SamplePlan, Size
from curation.sampling.catalog.filters import parse_condition
from curation.sampling.catalog.signals import SIGNALS
from curation.sampling.traffic.wording import MEASURE_NAMES
from curation.workspace.core import Context
from curation.workspace.queues import distinct_names, distinct_paths
from review_app.widgets.choices import Chosen, choose
from review_app.widgets.drafts import Draft
from review_app.widgets.page import rubric_choices

_FAIR = "It gives the pass rate of what it is sampled from."
_UNFAIR = "It is not a representative sample, so it gives no pass rate."
_STRATEGIES = {
    "random": ("At random", f"Every conversation has the same chance. {_FAIR}"),
    "stratified": ("At random within groups", f"Even a rare group gets a few items. {_FAIR}"),
    "likely-failures": ("Likely failures", f"Errors, thumbs down and the like first. {_UNFAIR}"),
    "learnt": ("Like the failures found so far", f"Learnt from your team's labels. {_UNFAIR}"),
    "varied": ("As varied as possible", f"One typical conversation of each topic. {_UNFAIR}"),
}
_SCOPES = {"conversation": "The whole conversation", "last_reply": "The last reply"}


class SampleForm:
    """Shows the form when it is created. `plans` then checks what was filled in."""

    def __init__(
        self,
        context: Context,
        draft: Draft,
        fields: Sequence[str],
        like: str | None,
        *,
        compares: bool,
    ) -> None:
        self._context = context
        with st.container(horizontal=True):
            self._name = st.text_input(
                "Name", placeholder="Such as week 12", max_chars=80, key=draft.key("name")
            )
            self._size = ask_size(draft, "50")
        self._sampling = (
            {"strategy": "like", "like": like} if like else _ask_strategy(draft, fields)
        )
        usual = next(iter(rubric_choices(context)), "")
        self._review: dict[str, Any] = {"reviewers": ()}
        # Where no rubric is named, sampling chooses the one that suits what it finds.
        if usual != QueuePlan.model_fields["rubric"].default and not compares:
            self._review["rubric"] = Chosen(usual)
        with _fold(draft, "Who reviews, and what they are asked", "reviews") as is_used:
            if is_used:
                self._review = _ask_review(context, draft, fields, compares=compares)
        self._where, self._filters = list[str](), dict[str, Any]()
        with _fold(draft, "Only some conversations", "signals") as is_used:
            if is_used:
                self._where, self._filters = _ask_filters(draft, fields)
                largest, hint = min(LARGEST_SEED, 2**53 - 1), "Repeats an earlier sample."
                seed = st.number_input("Seed", 0, largest, None, key=draft.key("seed"), help=hint)
                self._sampling |= {"seed": seed}

    def plans(self) -> tuple[QueuePlan, SamplePlan]:
        if not self._name.strip():
            raise BadInput("Give the queue a name.")
        if self._sampling.get("by") == (None,):
            raise BadInput("Choose the field to group by.")
        where = [parse_condition(self._context.key, line) for line in self._where]
        filters = Filters(where=where, **self._filters)
        review = self._review | {"reviewers": distinct_names(self._review["reviewers"])}
        if rubric := self._review.get("rubric"):
            review["rubric"] = rubric.value
        return (
            QueuePlan.checked({"name": self._name.strip()} | review, where="The queue"),
            SamplePlan(size=Size.parse(self._size), filters=filters, **self._sampling),
        )


@contextmanager
def _fold(draft: Draft, label: str, field: str) -> Iterator[bool]:
    """An expander, and whether it has ever been opened. Until then its fields are not drawn.

    The browser would draw them while they are hidden, which takes as long as the rest of the
    screen. `field` is one of them that always has a value once it has been shown. A restored
    draft has only its edited values, so its expanders start open.
    """
    key = draft.control("fold", field)
    with (fold := st.expander(label, draft.is_restored, key=key, on_change="rerun")):
        yield bool(fold.open) or draft.is_restored or draft.value(field) is not None


def ask_size(draft: Draft, usual: str) -> str:
    hint = "A count, or a share such as 5%."
    return st.text_input("How many", usual, key=draft.key("size"), help=hint, width=130)


def _ask_strategy(draft: Draft, fields: Sequence[str]) -> dict[str, Any]:
    ways, asked = list(_STRATEGIES), st.query_params.get("way")
    first = ways.index(asked) if asked in ways else 0
    way = st.selectbox(
        "How to choose them", ways, first, lambda each: _STRATEGIES[each][0], draft.key("way")
    )
    st.caption(_STRATEGIES[way][1])
    if way == "learnt":
        return {"strategy": "likely-failures", "question": ANY_QUESTION}
    return {"strategy": way} | (
        {"by": (_ask_field(draft, "Group by", fields),)} if way == "stratified" else {}
    )


def _ask_field(
    draft: Draft, label: str, fields: Sequence[str], hint: str | None = None
) -> str | None:
    return st.selectbox(
        label,
        fields,
        None,
        key=draft.private_key(label),
        placeholder="Choose a field",
        help=hint,
        accept_new_options=True,
    )


def _ask_review(
    context: Context, draft: Draft, fields: Sequence[str], *, compares: bool
) -> dict[str, Any]:
    rubrics, scope = rubric_choices(context), "conversation"
    with st.container(horizontal=True):
        if compares:
            rubrics.sort(key=lambda name: name != COMPARISON_RUBRIC)
            rubric = choose(draft.part("comparisons"), "Rubric", rubrics)
        else:
            rubric = choose(draft, "Rubric", rubrics)
            scope = st.selectbox(
                "It asks about", _SCOPES, format_func=_SCOPES.__getitem__, key=draft.key("scope")
            )
    shown = st.multiselect(
        "Show on the card",
        fields,
        key=draft.private_key("Show on the card"),
        help="Metadata that reviewers need, such as the expected outcome. Scores stay hidden.",
        max_selections=MAX_SHOWN_FIELDS,
        placeholder="No metadata",
        accept_new_options=True,
    )
    with st.container(horizontal=True):
        reviews = st.number_input("Reviewers for each item", 1, 50, 1, key=draft.key("reviews"))
        overlap = st.number_input(
            "On this % of items",
            0,
            100,
            100,
            step=10,
            key=draft.key("overlap"),
            help="The other items get one reviewer.",
            disabled=reviews == 1,
        )
    named = st.text_area(
        "Only these people may review, one name a line", height=68, key=draft.key("reviewers")
    )
    plan = {"rubric": rubric, "scope": scope, "reviews": reviews, "overlap": overlap / 100}
    return plan | {"reviewers": named.splitlines(), "shown_fields": distinct_paths(shown)}


def _ask_filters(draft: Draft, fields: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """Return the metadata conditions as they were typed, and the other filters."""
    with st.container(horizontal=True):
        since = st.date_input("From", None, date(2000, 1, 1), key=draft.key("since"))
        until = st.date_input("Up to and including", None, date(2000, 1, 1), key=draft.key("until"))
    where = st.text_area(
        "Where, one a line",
        placeholder="model=m1\nlatency_ms>2000",
        height=68,
        key=draft.private_key("Where"),
        help="A reload empties this, since it may hold personal data.",
    )
    filters = {
        "since": since and datetime.combine(since, time(), UTC),
        "until": until and datetime.combine(until, time(), UTC) + timedelta(days=1),
        "signals": st.multiselect(
            "With any of these",
            SIGNALS,
            format_func=MEASURE_NAMES.__getitem__,
            key=draft.key("signals"),
        ),
        "consent": _ask_field(draft, "With consent in", fields, "The field must say true or yes."),
        "unreviewed": st.checkbox(
            "Leave out what has been reviewed",
            key=draft.key("unreviewed"),
            help="There is then no pass rate, unless those items were a plain random sample.",
        ),
    }
    return list(filter(str.strip, where.splitlines())), filters
