"""Add logs: upload files and make a queue.

`?queue=` tops one up, `?like=` finds similar items, and `?resume=` takes a cut-off job's files.
"""

from dataclasses import dataclass

import streamlit as st

from curation.errors import BadInput
from curation.logs.files.locations import InputFile
from curation.model.job import Job
from curation.model.plurals import counted
from curation.model.sampling import Recipe, Size
from curation.sampling.catalog.scan import Logs
from curation.workspace.conversations import summarise_stored
from curation.workspace.core import Context
from curation.workspace.jobs import ImportTask, NewQueueTask, Reading, Task, TopUpTask
from curation.workspace.queues import recipe_of
from curation.workspace.review import first_queue_name
from review_app.screens.add_logs import upload
from review_app.screens.add_logs.resuming import offer_resuming
from review_app.screens.add_logs.sample_form import SampleForm, ask_size
from review_app.widgets.drafts import Draft
from review_app.widgets.jobs import show_jobs, start
from review_app.widgets.page import current_context, errors_shown_inline, literal, queue_in_address

_UPLOADED, _STORED = "Files that I upload", "The stored conversations"


@dataclass(frozen=True)
class Source:
    """What to sample from: an upload, the stored conversations, or else nothing yet."""

    logs: Logs | None = None
    is_stored: bool = False
    fields: tuple[str, ...] = ()
    compares: bool = False

    @property
    def files(self) -> list[InputFile]:
        return [*self.logs.files, *self.logs.against] if self.logs else []

    @property
    def is_ready(self) -> bool:
        return self.is_stored or self.logs is not None

    @property
    def reading(self) -> Reading | None:
        return Reading.of(self.logs) if self.logs else None


def ask_source(context: Context, draft: Draft, recipe: Recipe | None, like: str | None) -> Source:
    """The stored conversations are a choice of their own, so they never stand in for an upload."""
    stored, fields = summarise_stored(context)
    choice, chosen = st.container(), _UPLOADED
    if stored and not (recipe and recipe.reading is not None):
        first, key = int(bool(like or recipe)), draft.key("source")
        chosen = choice.radio("Sample from", [_UPLOADED, _STORED], first, key=key, horizontal=True)
    if chosen == _STORED:
        upload.forget_preview()
        st.write(
            f"The workspace holds {counted(stored, 'conversation')}. These include flagged and "
            "targeted ones, so they may not be like all your logs."
        )
        return Source(is_stored=True, fields=tuple(fields))
    if read := upload.ask_for_logs(context, draft, recipe):
        logs, preview = read
        return Source(logs, fields=tuple(preview.metadata_fields), compares=preview.compares)
    return Source()


def offer_new_queue(context: Context, draft: Draft, source: Source, like: str | None) -> None:
    form = SampleForm(context, draft, source.fields, like, compares=source.compares)
    with st.container(horizontal=True):
        samples = st.button("Make the queue", draft.control("make"), type="primary")
        hint = "Stores every conversation and makes no queue. Slow for large logs."
        imports = not source.is_stored and st.button(
            "Store all instead", draft.control("store"), hint
        )
    if samples or imports:
        require(source)
    if samples:
        queue, plan = form.plans()
        begin(context, draft, NewQueueTask(queue=queue, plan=plan, reading=source.reading), source)
    if imports:
        begin(context, draft, ImportTask(reading=source.reading), source)


def offer_top_up(context: Context, draft: Draft, source: Source, name: str) -> None:
    st.write("New items are sampled in the same way. The queue keeps its items and their labels.")
    size = ask_size(draft, "")
    st.caption(
        "Leave it empty to add as many items as the first sample had, from new conversations only. "
        "If you give a number, earlier conversations make up any shortfall."
    )
    if st.button("Top up the queue", draft.control("top up"), type="primary"):
        require(source)
        more = Size.parse(size) if size.strip() else None
        begin(context, draft, TopUpTask(queue=name, size=more, reading=source.reading), source)


def require(source: Source) -> None:
    if not source.is_ready:
        raise BadInput("Nothing was started, because no log has been read. Upload one first.")


def begin(context: Context, draft: Draft, task: Task, source: Source) -> None:
    job = start(context, task, source.files)
    draft.data["started"] = [job.id, entered(draft), sizes(source)]
    empty_when_done(draft, source, [job])  # This spares a quick job one run of the screen.
    st.rerun()


def entered(draft: Draft) -> list[object]:
    return [draft.value("name"), draft.value("size")]


def sizes(source: Source) -> list[int]:
    """The browser stores a draft's data, so it has no file's name, which may be a customer's."""
    return [file.size for file in source.files]


def empty_when_done(draft: Draft, source: Source, jobs: list[Job]) -> None:
    """Keep the form and its upload until the job has succeeded, and also if it was used again."""
    number, as_started, uploaded = draft.data.get("started", (None, None, None))
    if any(job.id == number and job.state == "done" for job in jobs):
        del draft.data["started"]
        if entered(draft) == as_started and sizes(source) in ([], uploaded):
            draft.discard()
            upload.forget_preview()
            st.rerun()


def show_form(context: Context, topped_up: str | None, like: str | None) -> None:
    jobs = show_jobs(context, lambda job: job.kind in ("import", "queue", "top_up"))
    recipe = recipe_of(context, topped_up) if topped_up else None
    about = first_queue_name(context, topped_up) if topped_up else ""
    with st.container():
        draft = Draft("add logs", about, like or "")
    # The form stays in one place whatever is uploaded, or it would lose what is being typed.
    left, right = st.columns([3, 2], gap="medium")
    with left:
        source = ask_source(context, draft, recipe, like)
    with right.container(border=True), errors_shown_inline():
        st.header("Top up" if topped_up else "Make a queue", anchor=False)
        if topped_up:
            offer_top_up(context, draft, source, topped_up)
        else:
            offer_new_queue(context, draft, source, like)
    empty_when_done(draft, source, jobs)


context = current_context()
topped_up, like = queue_in_address(context) or None, st.query_params.get("like")
title = f"Top up '{topped_up}'" if topped_up else "More like this one" if like else "Add logs"
st.title(literal(title), anchor=False)
if not offer_resuming(context, st.query_params.get("resume")):
    show_form(context, topped_up, like)
