"""Categories: keep the list of failure kinds, and find new ones in reviewers' notes."""

from typing import get_args

import streamlit as st

from curation.model.label import Stage
from curation.model.plurals import counted
from curation.review.failures import CategoryUse, Suggestion
from curation.workspace import review
from curation.workspace.core import Context
from curation.workspace.metrics import accept_suggestion, suggest_categories
from curation.workspace.review import reviewed_queue_names
from review_app.widgets.notices import done, show_notice
from review_app.widgets.page import current_context, errors_shown_inline, literal

STAGES: tuple[Stage, ...] = get_args(Stage)
SUGGESTED = "suggested categories"


def show_list(context: Context, listed: list[CategoryUse]) -> None:
    with st.container(gap="xsmall"):
        for category in sorted(listed, key=lambda each: (each.retired, STAGES.index(each.stage))):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.markdown(described(category), width="stretch")
                st.caption(counted(category.labels, "label"), width="content")
                if st.button("Change", key=f"change:{category.id}", type="tertiary"):
                    change(context, category, listed)
    if st.button("Add a category", icon=":material/add:"):
        add(context)


def described(category: CategoryUse) -> str:
    name = f"**{literal(category.name)}**" + " :gray-badge[Retired]" * category.retired
    about = f"{category.stage.capitalize()} · {category.description}".strip(" ·")
    return f"{name}  \n{literal(about)}"


@st.dialog("Add a category")
def add(context: Context) -> None:
    with st.form("add", border=False), errors_shown_inline():
        name, stage = st.text_input("Name"), ask_stage("other")
        description = st.text_input("When it fits")
        if st.form_submit_button("Add", type="primary"):
            added = review.create_category(context, name, stage=stage, description=description)
            done(f"Added '{added.name}'.")


@st.dialog("Change a category")
def change(context: Context, category: CategoryUse, listed: list[CategoryUse]) -> None:
    editing, merging, retiring = st.tabs(
        ["Edit", "Merge", "Restore" if category.retired else "Retire"]
    )
    with editing, st.form("edit", border=False), errors_shown_inline():
        name, stage = st.text_input("Name", category.name), ask_stage(category.stage)
        description = st.text_input("When it fits", category.description)
        if st.form_submit_button("Save", type="primary"):
            saved = review.edit_category(
                context, category.name, new_name=name, stage=stage, description=description
            )
            done(f"Saved '{saved.name}'.")
    with merging, errors_shown_inline():
        offer_merge(context, category, listed)
    with retiring, errors_shown_inline():
        st.write("A retired category is not offered to reviewers. Its labels keep it, and count.")
        if st.button("Restore it" if category.retired else "Retire it"):
            review.set_retired(context, category.name, not category.retired)
            done(f"{'Restored' if category.retired else 'Retired'} '{category.name}'.")


def offer_merge(context: Context, category: CategoryUse, listed: list[CategoryUse]) -> None:
    others = [each.name for each in listed if each.id != category.id and not each.retired]
    into = st.selectbox(f"Count the labels of '{literal(category.name)}' under", others, index=None)
    st.caption("No label is lost, but a merge cannot be undone.")
    if st.button("Merge them", disabled=not into) and into:
        review.merge_categories(context, category.name, into)
        done(f"Merged '{category.name}' into '{into}'.")


def ask_stage(present: Stage, width: int | None = None) -> Stage:
    index = STAGES.index(present)
    return st.selectbox("Where it broke", STAGES, index, str.capitalize, width=width or "stretch")


def show_suggestions(context: Context) -> None:
    st.write(
        "Similar notes on failures may point to a category that is missing. A few notes are "
        "quoted, so your later labels on their conversations do not count as blind."
    )
    names, asked = reviewed_queue_names(context), st.query_params.get("queue")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = names.index(asked) if asked in names else None
        queue = st.selectbox("Notes from", names, index, placeholder="Every queue", width=360)
        if st.button("Suggest categories", type="primary"):
            with st.spinner("Reading the notes"):
                st.session_state[SUGGESTED] = {queue: suggest_categories(context, queue)}
    found = st.session_state.get(SUGGESTED, {}).get(queue)
    if found == []:
        st.info("Nothing to suggest. It takes three similar notes on failures without a category.")
    for suggestion in found or ():
        with st.form(f"suggestion:{suggestion.id}"), errors_shown_inline():
            if accepted := offer_suggestion(context, queue, suggestion):
                found.remove(suggestion)
                done(f"Accepted as '{accepted}'.")


def offer_suggestion(context: Context, queue: str | None, suggestion: Suggestion) -> str | None:
    st.write(f"**{counted(suggestion.conversations, 'conversation')}** have notes such as:")
    st.text("\n".join(f"“{' '.join(note.split())[:300]}”" for note in suggestion.notes))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name, stage = st.text_input("Name", suggestion.name, width=300), ask_stage("other", 180)
        apply = st.checkbox(f"Count these {suggestion.labels:,} labels under it", value=True)
        if not st.form_submit_button("Accept"):
            return None
    return accept_suggestion(
        context, suggestion.id, name, queue_name=queue, stage=stage, apply=apply
    ).name


st.title("Failure categories", anchor=False)
context = current_context()
show_notice()
TABS = ["Categories", "Suggestions"]
listing, suggesting = st.tabs(TABS, default=TABS["queue" in st.query_params])
with listing:
    show_list(context, review.list_categories(context))
with suggesting:
    show_suggestions(context)
