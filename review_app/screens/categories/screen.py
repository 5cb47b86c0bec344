"""Categories: keep the list of failure kinds, and find new ones in reviewers' notes."""

from functools import partial

import streamlit as st

from curation.model.plurals import counted
from curation.review.failures import CategoryUse
from curation.workspace import review
from curation.workspace.core import Context
from review_app.screens.categories.stages import STAGES, ask_stage
from review_app.screens.categories.suggestions import QUEUE, show_suggestions
from review_app.widgets.address import Choice
from review_app.widgets.choices import choose
from review_app.widgets.dialogs import dialog, open_about
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done, show_notice
from review_app.widgets.page import current_context, errors_shown_inline, literal

TAB = Choice("tab")


def show_list(context: Context, listed: list[CategoryUse]) -> None:
    clicked = None
    with st.container(gap="xsmall"):
        for category in sorted(listed, key=lambda each: (each.retired, STAGES.index(each.stage))):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.markdown(described(category), width="stretch")
                st.caption(counted(category.labels, "label"), width="content")
                if st.button("Change", key=f"change:{category.id}", type="tertiary"):
                    clicked = category
    # The dialog is outside the list, so that it stays open when its category is merged away.
    by_id = {str(each.id): each for each in listed}
    if number := str(clicked.id) if clicked else open_about("Change a category"):
        dialog(
            "Change a category",
            number,
            opens=bool(clicked),
            show=partial(change, context),
            start=lambda: by_id[number].model_dump(),
        )
    adds = st.button("Add a category", icon=":material/add:")
    dialog("Add a category", opens=adds, show=partial(add, context))


def described(category: CategoryUse) -> str:
    name = f"**{literal(category.name)}**" + " :gray-badge[Retired]" * category.retired
    about = f"{category.stage.capitalize()} · {category.description}".strip(" ·")
    return f"{name}  \n{literal(about)}"


def add(context: Context, draft: Draft) -> None:
    with st.form(draft.control("form"), border=False):
        name, stage = st.text_input("Name", key=draft.key("name")), ask_stage(draft, "other")
        description = st.text_input("When it fits", key=draft.key("description"))
        if st.form_submit_button("Add", type="primary"):
            added = review.create_category(context, name, stage=stage, description=description)
            done(f"Added '{added.name}'.")


def change(context: Context, draft: Draft) -> None:
    # A dialog reruns by itself, so the screen's list may be old by now.
    listed = {each.id: each for each in review.list_categories(context)}
    opened = CategoryUse.model_validate(draft.data)
    category = listed.get(opened.id, opened)
    with st.container():
        if opened.id not in listed:
            st.warning(literal(f"Someone merged '{opened.name}' into another category meanwhile."))
    editing, merging, retiring = st.tabs(
        ["Edit", "Merge", "Restore" if opened.retired else "Retire"]
    )
    with editing, st.form(draft.control("form"), border=False), errors_shown_inline():
        offer_edit(context, opened, draft)
    with merging, errors_shown_inline():
        offer_merge(context, category, list(listed.values()), draft)
    with retiring, errors_shown_inline():
        st.write("A retired category is not offered to reviewers. Its labels keep it, and count.")
        if st.button("Restore it" if opened.retired else "Retire it", draft.control("retire")):
            review.set_retired(context, category.name, not opened.retired)
            done(f"{'Restored' if opened.retired else 'Retired'} '{category.name}'.")


def offer_edit(context: Context, opened: CategoryUse, draft: Draft) -> None:
    """Save only what was changed here, so that a colleague's other change stays."""
    name = st.text_input("Name", opened.name, key=draft.key("name"))
    stage = ask_stage(draft, opened.stage)
    about = st.text_input("When it fits", opened.description, key=draft.key("description"))
    if st.form_submit_button("Save", type="primary"):
        saved = review.edit_category(
            context,
            opened.name,
            new_name=None if name == opened.name else name,
            stage=None if stage == opened.stage else stage,
            description=None if about == opened.description else about,
        )
        done(f"Saved '{saved.name}'.")


def offer_merge(
    context: Context, category: CategoryUse, listed: list[CategoryUse], draft: Draft
) -> None:
    others = [each.name for each in listed if each.id != category.id and not each.retired]
    into = choose(draft, f"Count the labels of '{draft.data['name']}' under", others, None)
    st.caption("No label is lost, but a merge cannot be undone.")
    if st.button("Merge them", draft.control("merge"), disabled=not into.shown):
        review.merge_categories(context, category.name, into.value)
        done(f"Merged '{category.name}' into '{into.value}'.")


st.title("Failure categories", anchor=False)
context = current_context()
show_notice()
first = "suggestions" if QUEUE.asked else None
tab, place = TAB.open_tab({"categories": "Categories", "suggestions": "Suggestions"}, first)
with place:
    if tab == "categories":
        show_list(context, review.list_categories(context))
    else:
        show_suggestions(context)
