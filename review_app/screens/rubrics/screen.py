"""Rubrics: read one with its history. `?edit=` opens the editor on it, a copy or a new one."""

import streamlit as st

from curation.model.rubric import Rubric
from curation.review.rubric_changes import VersionReport, describe_change
from curation.review.rubric_files import parse_rubric, rubric_name_for, rubric_toml
from curation.workspace import review
from curation.workspace.core import Context
from review_app.screens.rubrics.editor import save, show_editor
from review_app.screens.rubrics.preview import show_rubric
from review_app.widgets.dialogs import dialog
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done, show_notice
from review_app.widgets.page import current_context, go_to, literal, pick, rubric_choices
from review_app.widgets.uploads import uploaded_files


def show_stored(context: Context, name: str, actions: st.delta_generator.DeltaGenerator) -> None:
    rubric = review.get_rubric(context, name)
    for label, icon, way in (("Edit", "edit", "yes"), ("Copy as new", "content_copy", "copy")):
        if actions.button(label, icon=f":material/{icon}:"):
            go_to("rubrics", rubric=rubric.name, edit=way)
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
        if change.correctable:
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


def offer_upload(context: Context, draft: Draft) -> None:
    if not (files := uploaded_files(draft, "A rubric in TOML", types=["toml"])):
        return
    name = rubric_name_for(files[0].name.rpartition(".")[0])
    new = parse_rubric(files[0].data or b"", name=name, where=files[0].name)
    known = name.casefold() in map(str.casefold, review.rubric_names(context))
    if st.button(literal(f"Save as the next version of '{name}'" if known else f"Add '{name}'")):
        save(context, draft, new, review.get_rubric(context, name) if known else None, [])


def offer_starters(context: Context) -> None:
    missing = review.missing_starters(context)
    if missing and st.button("Bring back the starter rubrics", type="tertiary"):
        for rubric in missing:
            review.save_rubric(context, rubric, replaces=None)
        done(f"Brought back {', '.join(rubric.name for rubric in missing)}.")


def show_rubrics(context: Context) -> None:
    st.title("Rubrics", anchor=False)
    show_notice()
    names = rubric_choices(context)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = pick("Rubric", names, parameter="rubric") if names else None
        buttons = st.container(horizontal=True, width="content")
        if st.button("New rubric", icon=":material/add:"):
            go_to("rubrics", edit="new")
        uploads = st.button("Upload", icon=":material/upload:")
    dialog("Upload a rubric", opens=uploads, show=lambda draft: offer_upload(context, draft))
    offer_starters(context)
    if chosen:
        show_stored(context, chosen, buttons)
    else:
        st.info("There is no rubric. Write a new one, or bring back the starters.")


way, name = st.query_params.get("edit"), st.query_params.get("rubric")
if way == "new" or (way and name):
    show_editor(current_context(), None if way == "new" else name, is_new=way != "yes")
else:
    show_rubrics(current_context())
