"""The rubric form beside its preview, with what saving it would change."""

from typing import Any, NoReturn

import streamlit as st

from curation.errors import BadInput
from curation.model.rubric import Rubric
from curation.review.rubric_changes import describe_change
from curation.review.rubric_files import build_rubric
from curation.workspace import review
from curation.workspace.core import Context
from review_app.screens.rubrics.form import ask_for_rubric, first_data, opened_rubric
from review_app.screens.rubrics.preview import show_rubric
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done
from review_app.widgets.page import errors_shown_inline, go_to, literal

FORM_HEIGHT = 560


def show_editor(context: Context, name: str | None, *, is_new: bool) -> None:
    """Edit the rubric `name` or, with `is_new`, start from a copy of it or from nothing."""
    stored = review.get_rubric(context, name) if name else None
    heading = st.container(horizontal=True, vertical_alignment="bottom")
    title = f"Edit {literal(stored.name)}" if stored and not is_new else "New rubric"
    heading.title(title, anchor=False, width="stretch")
    with st.container():
        draft = Draft("rubric", stored and stored.name, is_new, start=lambda: first_data(stored))
    if heading.button("Cancel"):
        draft.discard()
        go_to("rubrics", **{"rubric": stored.name} if stored else {})
    writing, previewing = st.columns(2, gap="medium")
    with writing.container(height=FORM_HEIGHT, border=False):
        fields = ask_for_rubric(draft, is_new=is_new)
    # The button is never off, as a click that also ends the typing of a fix must not be lost.
    saves = heading.button("Save", type="primary")
    with previewing.container(height=FORM_HEIGHT, border=False):
        try:
            rubric = _built(fields)
        except BadInput as mistake:
            (st.error if saves else st.warning)(literal(f"{'Not saved. ' * saves}{mistake}"))
            return
        outcome = st.container()
        replaces = _ask_what_it_replaces(context, draft, stored) if stored and not is_new else None
        corrections = _ask_for_corrections(context, draft, replaces, rubric) if replaces else []
        st.header("Preview", anchor=False)
        show_rubric(rubric)
    if saves:
        with outcome, errors_shown_inline():
            save(context, draft, rubric, replaces, corrections)


def save(
    context: Context, draft: Draft, rubric: Rubric, replaces: Rubric | None, corrections: list[str]
) -> NoReturn:
    saved = review.save_rubric(context, rubric, replaces=replaces, corrections=corrections)
    draft.discard()
    st.query_params.from_dict({"rubric": saved.rubric.name})
    done(f"Saved '{saved.rubric.name}' as version {saved.version}. New queues will use it.")


def _built(fields: dict[str, Any]) -> Rubric:
    if not fields["name"]:
        raise BadInput("Give the rubric a name.")
    for number, question in enumerate(fields["questions"], start=1):
        if not all(example["answer"] for example in question["examples"]):
            raise BadInput(f"Choose the answer of each example in question {number}.")
    return build_rubric(fields, where="This rubric")


def _ask_what_it_replaces(context: Context, draft: Draft, stored: Rubric) -> Rubric:
    """The rubric as the form opened it, unless the person chooses to replace a later save."""
    opened = opened_rubric(draft) or stored
    if opened.digest() == stored.digest():
        return opened
    changes = map(describe_change, review.preview_changes(context, opened, stored))
    st.warning(literal("\n".join(["This rubric was saved again since you opened it.", *changes])))
    label = "Replace those changes with this form"
    return stored if st.checkbox(label, key=draft.control("replace", stored.digest())) else opened


def _ask_for_corrections(context: Context, draft: Draft, old: Rubric, new: Rubric) -> list[str]:
    corrections = []
    for change in review.preview_changes(context, old, new):
        st.info(literal(describe_change(change)))
        if not change.correctable:
            continue
        label = literal(f"The meaning of '{change.key}' is the same: keep its answers comparable")
        if st.checkbox(label, key=draft.key("corrected", change.key)):
            corrections.append(change.key)
    return corrections
