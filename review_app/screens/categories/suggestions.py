"""Groups of similar notes, which a lead corrects, names and accepts as categories."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from curation.errors import BadInput
from curation.model.plurals import counted
from curation.review.notes import Suggestion
from curation.workspace.core import Context
from curation.workspace.metrics import accept_notes, describe_groups, group_notes, read_notes
from curation.workspace.review import first_queue_name, reviewed_queue_names
from review_app.screens.categories.new_question import offer_question
from review_app.screens.categories.stages import ask_stage
from review_app.widgets.address import Choice
from review_app.widgets.dialogs import dialog
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done
from review_app.widgets.page import errors_shown_inline, literal, queue_in_address

QUEUE = Choice("queue")
NOTES_AT_A_TIME = 30
# The notes in no group have the first place, so that each group's place is its number.
NO_GROUP, NEW_GROUP = 0, -1


@dataclass(frozen=True)
class Sorting:
    """The groups as the lead has sorted them so far. The draft holds the notes' ids alone."""

    context: Context
    queue: str | None
    draft: Draft
    described: dict[int, Suggestion]

    @property
    def groups(self) -> list[list[str]]:
        groups: list[list[str]] = self.draft.data["groups"]
        return groups

    def fields_of(self, number: int) -> Draft:
        return self.draft.part(self.draft.data["asked"], number)

    def title_of(self, number: int) -> str:
        if number in (NO_GROUP, NEW_GROUP):
            return "No group" if number == NO_GROUP else "A new group"
        # What was typed as its name would change the choices under an open dialog.
        return f"Group {number}: {name_of(self.described[number])}"


def show_suggestions(context: Context) -> None:
    st.write(
        "Notes that mean much the same are grouped, across languages. Read a group, move out what "
        "does not belong, and accept it as a category. Your later labels on the conversations "
        "whose notes you see here do not count as blind."
    )
    # A queue that is gone stays chosen, or its place would be taken by every queue.
    queue = queue_in_address(context) or None
    names = reviewed_queue_names(context, queue or "")
    names += [queue] if queue and queue not in names else []
    # Whether they were asked for is not in the address, as a link must not end anyone's blindness.
    draft = Draft("suggested categories", queue and first_queue_name(context, queue))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Notes from",
            names,
            None,
            placeholder="Every queue",
            width=360,
            **QUEUE.control(queue, tab="suggestions"),
        )
        is_first = "groups" not in draft.data
        label = "Suggest categories" if is_first else "Group afresh, and forget my moves"
        asks = st.button(label, draft.control("ask"), type="primary" if is_first else "secondary")
    if asks:
        with st.spinner("Reading the notes"):
            found = group_notes(context, queue)
        groups = [list(each) for each in (found.ungrouped, *found.groups)]
        draft.data.update(groups=groups, unread=found.unread, asked=draft.data.get("asked", 0) + 1)
        st.rerun()
    if not is_first:
        described = describe_groups(context, draft.data["groups"][1:], queue)
        filled = {number: each for number, each in enumerate(described, start=1) if each.note_ids}
        show_groups(Sorting(context, queue, draft, filled))


def show_groups(sorting: Sorting) -> None:
    if unread := sorting.draft.data["unread"]:
        st.caption(f"Only the latest notes were read. That leaves out {unread:,} older ones.")
    if not sorting.described:
        st.info("Nothing to suggest. It takes three similar notes, on two conversations or more.")
    for number in sorting.described:
        with st.container(border=True), errors_shown_inline():
            show_group(sorting, number)
    if loose := sorting.groups[NO_GROUP]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"**In no group**: {counted(len(loose), 'note')}", width="stretch")
            offer_moving(sorting, NO_GROUP)


def show_group(sorting: Sorting, number: int) -> None:
    group, fields = sorting.described[number], sorting.fields_of(number)
    size = (
        f"{counted(len(group.note_ids), 'note')} on {counted(group.conversations, 'conversation')}"
    )
    named = f" · {group.counted:,} counted under **{literal(group.category)}**" * bool(
        group.counted
    )
    # A name may hold personal data until it is accepted, which redacts it.
    naming = Draft("a group's name", fields.control(), private=True)
    st.write(f"**Group {number}**: {size}{named}")
    st.text("\n".join(map(quoted, group.notes)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # No note is filled in, since removing its text later would not reach a category's name.
        hint = "What went wrong, in a few words"
        name = st.text_input(
            "Name", group.category or "", key=naming.key("name"), placeholder=hint, width=380
        )
        stage = ask_stage(naming, "other", 160)
        accepts = st.button("Accept", fields.control("accept"), type="primary")
        offer_moving(sorting, number)
        dialog(
            "Make a rubric question",
            number,
            opens=st.button("Make a question", fields.control("question")),
            show=partial(offer_question, sorting.context, name, group),
            width="medium",
        )
    if accepts:
        if not name.strip():
            raise BadInput("Give the group a name first.")
        category = accept_notes(
            sorting.context, group.note_ids, name, queue_name=sorting.queue, stage=stage
        )
        having = counted(group.conversations, "conversation")
        done(f"Accepted as '{category.name}', for {having}.")


def offer_moving(sorting: Sorting, number: int) -> None:
    opens = st.button("Move notes", sorting.fields_of(number).control("move"))
    dialog("Move notes", number, opens=opens, show=partial(move, sorting, number), width="medium")


def move(sorting: Sorting, source: int, draft: Draft) -> None:
    members, pages = sorting.groups[source], draft.data.get("pages", 1)
    notes = read_notes(sorting.context, members[: pages * NOTES_AT_A_TIME], sorting.queue)
    st.write(literal(f"{sorting.title_of(source)}. Tick the notes to move."))
    if source in sorting.described and sorting.described[source].counted:
        st.caption("A note keeps a category that it already has, wherever you move it.")
    every = st.checkbox(f"**All {len(members):,}**", key=draft.key("all"))
    with st.container(height=320 if len(notes) > 9 else "content", border=True, gap="xsmall"):
        ticked = [
            each
            for each, text in notes.items()
            if st.checkbox(literal(quoted(text)), key=draft.key(each), disabled=every)
        ]
        if len(members) > pages * NOTES_AT_A_TIME and st.button("Show more", draft.control("more")):
            draft.data["pages"] = pages + 1
    others = [each for each in (NO_GROUP, NEW_GROUP, *sorting.described) if each != source]
    target = st.selectbox("Move them to", others, 0, sorting.title_of, draft.key("target"))
    if st.button("Move", draft.control("move"), type="primary"):
        if not (moved := list(members) if every else ticked):
            raise BadInput("Tick at least one note.")
        if target == NEW_GROUP:
            target = len(sorting.groups)
            sorting.groups.append([])
        sorting.groups[target] += moved
        sorting.groups[source] = [each for each in members if each not in moved]
        place = "out of their group" if target == NO_GROUP else f"to group {target}"
        done(f"Moved {counted(len(moved), 'note')} {place}. Accept a group to count its notes.")


def name_of(group: Suggestion) -> str:
    return group.category or group.name


def quoted(note: str) -> str:
    return f"“{' '.join(note.split())[:300]}”"
