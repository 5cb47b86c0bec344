"""Cases from an upload: our own, a table of questions and answers, or another tool's tests."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import streamlit as st

from curation.errors import BadInput
from curation.golden.case import Case
from curation.golden.importers.columns import ExpectsNothing
from curation.golden.importers.options import CaseFileOptions
from curation.golden.importers.reading import columns_in
from curation.logs.files.locations import InputFile
from curation.model.digests import digest_of
from curation.model.plurals import counted
from curation.workspace import golden
from curation.workspace.core import Context
from review_app.widgets.cases.batches import offer_batch
from review_app.widgets.cases.proposal_form import ask_for_set
from review_app.widgets.drafts import Draft
from review_app.widgets.encoding_choice import pick_encoding
from review_app.widgets.page import errors_shown_inline, literal
from review_app.widgets.uploads import uploaded_files

T = TypeVar("T")

_TEMPLATE = (
    "id,input,reference,contains,not_contains,tags,risk\r\n"
    'late-refund,"It came 70 days ago. Can I have a refund?",'
    '"I am sorry, refunds end after 60 days.",60 days,approved,policy:late,high\r\n'
)
_LABELS = {
    "input": "Question",
    "reference": "Expected answer",
    "id": "Id",
    "documents": "Documents",
    "skip": "Leave out",
}


def from_a_file(context: Context) -> None:
    draft, cases = Draft("cases from a file"), list[Case]()
    with st.container(horizontal=True):
        set_name, encoding = ask_for_set(context), pick_encoding(draft.key("encoding"))
    files = uploaded_files(draft, "Cases, as a spreadsheet, CSV, JSON, JSONL or YAML")
    with st.container(), errors_shown_inline():
        if files:
            cases = _cases_in(context, draft, files[0], encoding)
        else:
            st.caption(
                "A table of questions and expected answers will do, and so will a file of "
                "promptfoo, DeepEval, Ragas or Inspect. A case whose id is already in the set "
                "replaces it."
            )
            st.download_button(
                "A spreadsheet to start from", _TEMPLATE, "cases.csv", icon=":material/download:"
            )
    offer_batch(context, draft, set_name, golden.ProposalRequest("", cases), replaces=True)


def _cases_in(context: Context, draft: Draft, file: InputFile, encoding: str | None) -> list[Case]:
    columns = []
    with suppress(BadInput):  # Reading the cases gives the same error, in its place.
        columns = _kept("uploaded columns", (file, encoding), lambda: columns_in(file, encoding))
    # Another file has other columns, and needs its own consent. Neither is kept for a later visit.
    this = digest_of([file.name, file.size, columns])
    named = _ask_for_columns(draft, this, columns) if columns else {}
    weaker_key = draft.control("allow weaker", this)
    options = CaseFileOptions(encoding, named, bool(st.session_state.get(weaker_key)))
    try:
        with st.spinner("Reading the cases"):
            imported = _kept(
                "uploaded cases",
                (file, options),
                lambda: golden.draft_from_file(context, file, options),
            )
    except ExpectsNothing:
        st.checkbox("Count cases that check less, since the file expects nothing", key=weaker_key)
        raise
    if imported.notes:
        (st.warning if imported.weaker else st.info)(literal("\n".join(imported.notes)))
    if imported.weaker:
        st.checkbox(
            f"Let the gate count the {counted(imported.weaker, 'case')} that would check less "
            "than the file asks for",
            key=weaker_key,
        )
    return list(imported.cases)


def _ask_for_columns(draft: Draft, file: str, columns: list[str]) -> dict[str, tuple[str, ...]]:
    named: dict[str, tuple[str, ...]] = {}
    with st.container(horizontal=True):
        for role, label in _LABELS.items():
            chosen = st.multiselect(
                label,
                columns,
                key=draft.control("column", role, file),
                max_selections=None if role in ("input", "skip") else 1,
                placeholder="No column" if role == "skip" else "Found by name",
                width=190,
            )
            named |= {role: tuple(chosen)} if chosen else {}
    return named


def _kept(name: str, source: object, read: Callable[[], T]) -> T:
    """A large file is slow to read, so the result is kept until its source changes."""
    if (kept := st.session_state.get(name)) is None or kept[0] != source:
        kept = st.session_state[name] = source, read()
    result: T = kept[1]
    return result
