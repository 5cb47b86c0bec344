"""Text that reviewers marked as personal data (PII), which a curator confirms or dismisses."""

from functools import partial

import streamlit as st

from curation.model.plurals import counted
from curation.model.privacy import MarkReach, PendingMark
from curation.workspace import privacy
from curation.workspace.core import Context
from review_app.widgets.dialogs import dialog
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done
from review_app.widgets.page import errors_shown_inline, link_to, literal, progress_shown

_SHOWN_AT_ONCE = 20
_REACH = "reach of mark"
_CHOICES: dict[privacy.ApprovedCases, str] = {
    "erase": "Erase those cases, from releases too",
    "keep": "Keep them, with this text",
}


def show_marks(context: Context) -> None:
    waiting, shown = privacy.pending_marks(context, _SHOWN_AT_ONCE)
    if not waiting:
        st.info(
            "Nothing is waiting. A reviewer who sees personal text selects it on the review card "
            "and presses **h**. It is hidden at once, and comes here for your decision."
        )
        return
    oldest = f" These are the oldest {len(shown)} of {waiting:,}." * (waiting > len(shown))
    st.write(f"Reviewers marked this text as personal. It is hidden until you decide.{oldest}")
    for mark in shown:
        with st.container(border=True), errors_shown_inline():
            _show_mark(context, mark)


def _show_mark(context: Context, mark: PendingMark) -> None:
    _show_text(mark)
    if mark.confirmed_by:
        st.warning(
            literal(
                f"{mark.confirmed_by} has confirmed this, and an admin has to finish it. Until "
                "then, approved cases that quote it stay out of new releases and queues."
            )
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        removing = st.button("Remove for good", key=f"confirm:{mark.id}", type="primary")
        dismissing = not mark.confirmed_by and st.button(
            "It is not personal", key=f"dismiss:{mark.id}"
        )
        link_to("conversations", "Open the conversation", id=mark.conversation_id)
        said = f"{counted(mark.times, 'place')} · marked by {mark.marked_by}"
        st.caption(literal(f"{said} on {mark.marked_at:%Y-%m-%d}"), text_alignment="right")
    if removing:
        st.session_state.pop(_REACH, None)
    confirm = partial(_confirm, context, mark)
    dialog("Remove this text for good?", mark.id, opens=removing, show=confirm, width="medium")
    if dismissing:
        privacy.dismiss_mark(context, mark.id)
        done("The text is shown again.")


def _show_text(mark: PendingMark) -> None:
    before, value, after = mark.excerpt
    # `literal` trims its text, so the spaces beside the value are put back.
    gaps = " " * before[-1:].isspace(), " " * after[:1].isspace()
    marked = f":red-background[{literal(' '.join(value.split()))}]"
    st.markdown(literal(before) + marked.join(gaps) + literal(after))
    if len(mark.values) > 1:
        st.caption(literal(f"Marked with it: {' · '.join(mark.values[1:])}"))


def _confirm(context: Context, mark: PendingMark, draft: Draft) -> None:
    _show_text(mark)
    st.write(
        "It goes from this conversation and its other turns and copies, from the notes and "
        "reasons about them, and from proposals. This cannot be undone."
    )
    everywhere = st.checkbox("Remove it from every other conversation too", key=draft.key("all"))
    reach = _reach(context, mark, everywhere)
    if everywhere or reach.other_conversations:
        st.caption(f"Found in {counted(reach.other_conversations, 'other conversation')}.")
    choice = _ask_about_cases(context, reach, draft)
    is_referred = bool(reach.cases or reach.releases) and choice is None
    if st.button("Confirm it for an admin" if is_referred else "Remove it", type="primary"):
        with progress_shown() as progress:
            result = privacy.confirm_mark(
                context,
                mark.id,
                everywhere=everywhere,
                approved_cases=choice,
                progress=progress,
            )
        done(privacy.mark_result_lines(result))


def _reach(context: Context, mark: PendingMark, everywhere: bool) -> MarkReach:
    """Find where the text occurs. This may read every conversation, so the dialog caches it."""
    known: dict[bool, MarkReach] = st.session_state.setdefault(_REACH, {})
    if everywhere not in known:
        with progress_shown() as progress:
            known[everywhere] = privacy.reach_of_mark(
                context, mark.id, everywhere=everywhere, progress=progress
            )
    return known[everywhere]


def _ask_about_cases(
    context: Context, reach: MarkReach, draft: Draft
) -> privacy.ApprovedCases | None:
    if not (reach.cases or reach.releases):
        return None
    quoting = f"Approved cases quote it: {privacy.cases_named(reach.cases)}."
    st.warning(literal(quoting if reach.cases else "A release quotes it in a reason or example."))
    if context.actor.holds("admin"):
        return st.radio(
            "What becomes of them?", _CHOICES, 0, _CHOICES.__getitem__, draft.key("cases")
        )
    st.caption(
        "Only an admin can erase them, so the mark will wait for one. Meanwhile they stay out of "
        "new releases and queues."
    )
    return None
