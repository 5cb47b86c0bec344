"""Rubrics: read one with its history, or edit it in a form beside a preview."""

import streamlit as st

from curation.errors import BadInput
from curation.model.rubric import Question, Rubric
from curation.review.rubric_changes import VersionReport, describe_change
from curation.review.rubric_files import build_rubric, parse_rubric, rubric_name_for, rubric_toml
from curation.workspace import review
from curation.workspace.core import Context
from review_app.screens.rubrics.form import Draft, ask_for_rubric
from review_app.widgets.notices import done, show_notice
from review_app.widgets.page import (
    current_context,
    errors_shown_inline,
    literal,
    pick,
    rubric_choices,
)

_COLOURS = {True: "green", False: "red", None: "gray"}


def show_rubric(rubric: Rubric) -> None:
    if rubric.description:
        st.text(rubric.description)
    for question in rubric.questions:
        with st.container(border=True, gap="xsmall"):
            _show_question(question)
    required = {
        "a category": rubric.require_category_on_failure,
        "a note": rubric.require_note_on_failure,
    }
    needs = " and ".join(what for what, needed in required.items() if needed)
    st.caption("Green answers pass, and red ones fail." + f" A fail needs {needs}." * bool(needs))


def _show_question(question: Question) -> None:
    st.write(f"**{literal(' '.join(question.prompt.split()))}** :gray[{literal(question.key)}]")
    with st.container(horizontal=True, gap="xsmall"):
        for option in question.options:
            passes = question.passes(option)
            icon = {True: ":material/check: ", False: ":material/close: ", None: ""}[passes]
            words = literal(f"{option} {question.option_labels.get(option, '')}")
            st.markdown(f":{_COLOURS[passes]}-badge[{icon}{words}]", width="content")
    examples = [f"Example of {example.answer}: {example.text}" for example in question.examples]
    if question.guidance or examples:
        st.caption(literal("\n".join([question.guidance, *examples])))


DRAFT = "rubric draft"
FORM_HEIGHT = 560


def show_stored(context: Context, name: str, actions: st.delta_generator.DeltaGenerator) -> None:
    rubric = review.get_rubric(context, name)
    for label, icon, is_new in (("Edit", "edit", False), ("Copy as new", "content_copy", True)):
        if actions.button(label, icon=f":material/{icon}:"):
            st.session_state[DRAFT] = Draft.of(rubric, is_new=is_new)
            st.query_params["edit"] = "yes"
            st.rerun()
    file = f"{rubric.name}.toml"
    actions.download_button("Download", rubric_toml(rubric), file, icon=":material/download:")
    reading, history = st.columns([3, 2], gap="large")
    with reading:
        show_rubric(rubric)
    with history:
        versions = review.rubric_versions_of(context, name)
        offer_corrections(context, rubric, versions)
        show_history(versions)


def offer_corrections(context: Context, rubric: Rubric, versions: list[VersionReport]) -> None:
    """Offer to mark the last rewording as a correction, if that was not done when it was saved."""
    recent = (review.get_rubric(context, rubric.name, each.version) for each in versions[::-1])
    before = next((each for each in recent if each.digest() != rubric.digest()), rubric)
    for change in review.preview_changes(context, before, rubric):
        if change.change == "reworded":
            st.text(f"In the last edit, {describe_change(change)}")
            if st.button("It was only a correction", key=f"correct:{change.key}"):
                review.declare_corrections(context, rubric.name, [change.key])
                done(f"Earlier answers to '{change.key}' stay comparable.")


def show_history(versions: list[VersionReport]) -> None:
    st.header("Versions", anchor=False)
    if not versions:
        st.caption("No queue has used this rubric yet. Each queue keeps the version it began with.")
    for each in reversed(versions):
        made = f"{each.created_at:%Y-%m-%d}, by {each.created_by}"
        queues = f"Used by {', '.join(each.queues) or 'no queue'}."
        with st.container(gap=None):
            st.write(f"**Version {each.version}** · {literal(made)}")
            st.caption(literal("\n".join([queues, *map(describe_change, each.changes)])))


def offer_upload(context: Context, names: list[str]) -> None:
    with st.popover("Upload", icon=":material/upload:"), errors_shown_inline():
        if not (file := st.file_uploader("A rubric in TOML", type="toml", width=360)):
            return
        name = rubric_name_for(file.name.rpartition(".")[0])
        new = parse_rubric(file.getvalue(), name=name, where=file.name)
        known = name.casefold() in map(str.casefold, names)
        if st.button(
            literal(f"Save as the next version of '{name}'" if known else f"Add '{name}'")
        ):
            replaces = review.get_rubric(context, name) if known else None
            save(context, new, replaces, [])


def show_editor(context: Context, draft: Draft) -> None:
    heading = st.container(horizontal=True, vertical_alignment="bottom")
    title = "New rubric" if draft.is_new else f"Edit {literal(draft.opened.name)}"
    heading.title(title, anchor=False, width="stretch")
    if heading.button("Cancel"):
        del st.query_params["edit"]
        st.rerun()
    writing, previewing = st.columns(2, gap="medium")
    with writing.container(height=FORM_HEIGHT, border=False):
        fields = ask_for_rubric(draft)
    with previewing.container(height=FORM_HEIGHT, border=False):
        try:
            rubric = build_rubric(fields, where="This rubric")
        except BadInput as mistake:
            st.warning(literal(mistake))
            heading.button("Save", disabled=True)
            return
        replaces, outcome = None if draft.is_new else draft.opened, st.container()
        corrections = ask_for_corrections(context, draft, rubric) if replaces else []
        st.header("Preview", anchor=False)
        show_rubric(rubric)
    if heading.button("Save", type="primary"):
        with outcome, errors_shown_inline():
            save(context, rubric, replaces, corrections)


def ask_for_corrections(context: Context, draft: Draft, new: Rubric) -> list[str]:
    corrections = []
    for change in review.preview_changes(context, draft.opened, new):
        st.info(literal(describe_change(change)))
        label = literal(f"The meaning of '{change.key}' is the same: keep its answers comparable")
        # The tick persists, because the box is not shown while the form has a mistake.
        key = f"{draft.key}:corrected:{change.key}"
        if change.change == "reworded" and st.checkbox(label, key=key, persist_state="session"):
            corrections.append(change.key)
    return corrections


def save(context: Context, rubric: Rubric, replaces: Rubric | None, corrections: list[str]) -> None:
    saved = review.save_rubric(context, rubric, replaces=replaces, corrections=corrections)
    st.query_params.from_dict({"rubric": saved.rubric.name})
    done(f"Saved '{saved.rubric.name}' as version {saved.version}. New queues will use it.")


context = current_context()
if "edit" in st.query_params and DRAFT in st.session_state:
    show_editor(context, st.session_state[DRAFT])
else:
    st.title("Rubrics", anchor=False)
    show_notice()
    names = rubric_choices(context)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = pick("Rubric", names, parameter="rubric") if names else None
        buttons = st.container(horizontal=True, width="content")
        offer_upload(context, names)
    if chosen:
        show_stored(context, chosen, buttons)
    else:
        st.info("There is no rubric. Upload one, or run `goldsift init` to get the starters back.")
