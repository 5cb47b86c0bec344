"""Add logs: upload files and make a queue. `?queue=` tops one up; `?like=` finds similar items."""

from typing import NoReturn

import streamlit as st

from curation.errors import BadInput
from curation.model.plurals import counted
from curation.model.sampling import Recipe, SampleResult, Size
from curation.sampling.catalog.scan import Logs
from curation.workspace.conversations import import_logs, summarise_stored
from curation.workspace.core import Context
from curation.workspace.queues import create_queue, logs_as_before, recipe_of, top_up_queue
from review_app.screens.add_logs import upload
from review_app.screens.add_logs.sample_form import SampleForm, ask_size
from review_app.widgets.page import (
    current_context,
    errors_shown_inline,
    link_to,
    literal,
    progress_shown,
)


def show_upload(
    context: Context, recipe: Recipe | None
) -> tuple[Logs | None, upload.Preview] | None:
    """Return the uploaded logs, if any, and their preview. Return None if they are unreadable."""
    if not (files := upload.uploaded_files()):
        return None, upload.Preview()
    problem, was_unreadable = st.empty(), st.session_state.get("unreadable", False)
    try:
        with st.expander("How to read these files", expanded=was_unreadable):
            logs = Logs(files, *upload.ask_how_to_read())
        logs = logs_as_before(logs, recipe) if recipe else logs
        return logs, upload.preview_of(context, logs)
    except BadInput as error:
        st.session_state["unreadable"] = True
        if not was_unreadable:
            st.rerun()  # This opens the reading options, where the problem can be fixed.
        problem.error(upload.in_plain_words(error))
        return None


def offer_new_queue(context: Context, logs: Logs | None, fields: list[str]) -> None:
    form, left_out = SampleForm(context, fields, st.query_params.get("like")), upload.Rejections()
    with st.container(horizontal=True):
        samples = st.button("Make the queue", type="primary")
        hint = "Stores every conversation and makes no queue. Slow for large logs."
        imports = logs is not None and st.button("Store all instead", help=hint)
    with errors_shown_inline(), progress_shown() as bar:
        if samples:
            result = create_queue(context, *form.plans(), logs, on_rejection=left_out, progress=bar)
            items = f"{counted(result.added, 'item')}, sampled from {result.population:,}"
            finish(f"Made '{result.queue}' with {items}.", left_out, result)
        if imports and logs:
            counts = import_logs(context, logs, on_rejection=left_out, progress=bar)
            stored = f"Stored {counted(counts.added, 'conversation')}."
            repaired = f" Put allowed words back into {counts.repaired:,}." * bool(counts.repaired)
            finish(f"{stored} Already there: {counts.duplicate:,}.{repaired}", left_out)


def offer_top_up(context: Context, name: str, logs: Logs | None) -> None:
    st.write("New items are sampled in the same way. The queue keeps its items and their labels.")
    size, left_out = ask_size(""), upload.Rejections()
    st.caption(
        "Leave it empty to add as many items as the first sample had, from new conversations only. "
        "If you give a number, earlier conversations make up any shortfall."
    )
    if st.button("Top up the queue", type="primary"):
        with errors_shown_inline(), progress_shown() as bar:
            more = Size.parse(size) if size.strip() else None
            result = top_up_queue(
                context, name, logs, size=more, on_rejection=left_out, progress=bar
            )
            added = f"Added {counted(result.added, 'item')} to '{result.queue}'."
            finish(added if result.added else "Nothing is new to this queue.", left_out, result)


def finish(
    message: str, left_out: upload.Rejections, sample: SampleResult | None = None
) -> NoReturn:
    upload.forget_uploads()
    st.session_state["added"] = message, left_out, sample
    st.rerun()


def show_outcome(message: str, left_out: upload.Rejections, sample: SampleResult | None) -> None:
    st.success(literal(message))
    left_out.show()
    if sample:
        with st.container(horizontal=True):
            link_to("review", "Start reviewing", queue=sample.queue)
            link_to("traffic", "See the traffic")


def show_start(has_stored: bool) -> None:
    st.caption(
        "Uploads stay in memory. Only the conversations that are sampled are stored, after names, "
        "addresses, card numbers and other personal data (PII) have been replaced."
    )
    if not has_stored:
        st.info("Upload a file to begin. You will see how it is read before anything is stored.")


context = current_context()
topped_up, like = st.query_params.get("queue"), st.query_params.get("like")
title = f"Top up '{topped_up}'" if topped_up else "More like this one" if like else "Add logs"
st.title(literal(title), anchor=False)
with st.container():
    if outcome := st.session_state.pop("added", None):
        show_outcome(*outcome)
recipe = recipe_of(context, topped_up) if topped_up else None
if (read := show_upload(context, recipe)) is None:
    st.stop()
logs, preview = read
stored, fields = (0, preview.metadata_fields) if logs else summarise_stored(context)
if logs is None:
    stored = 0 if recipe and recipe.reading is not None else stored
    show_start(bool(stored))
    if not stored:
        st.stop()
left, right = st.columns([3, 2], gap="medium")
if logs:
    with left:
        upload.show_preview(preview)
with (right if logs else left).container(border=True):
    heading = "Top up" if topped_up else "Make a queue"
    st.header(heading if logs else f"Or sample from the {stored:,} stored", anchor=False)
    if logs is None:
        st.caption(
            "These include flagged and targeted ones, so they may not be like all your logs."
        )
    if topped_up:
        offer_top_up(context, topped_up, logs)
    else:
        offer_new_queue(context, logs, fields)
