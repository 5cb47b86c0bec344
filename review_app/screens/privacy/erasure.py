"""Erasure with a preview and a confirmation, and its log."""

from functools import cache

import streamlit as st

from curation.model.privacy import ErasureReport, ErasureRequest
from curation.workspace import privacy
from curation.workspace.core import Context
from review_app.widgets.address import PAGE, show_pages
from review_app.widgets.dialogs import dialog
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done
from review_app.widgets.page import literal

_WAYS = {"subject": "One end user", "conversation": "One conversation", "age": "Old conversations"}
_PAGE_SIZE = 100


def offer_erasure(context: Context) -> None:
    form = Draft("erasure", private=True)
    way = st.radio(
        "What should be erased?", _WAYS, 0, _WAYS.__getitem__, form.key("way"), horizontal=True
    )
    with st.form(form.control(way), border=False, width=640):
        fields = _ask_age(form) if way == "age" else _ask_whose(form, way)
        asked = st.form_submit_button("Show what would go", type="primary")

    @cache
    def preview() -> tuple[ErasureRequest, ErasureReport]:
        request = ErasureRequest.checked(fields, where="The erasure")
        return request, privacy.preview_erasure(context, request)

    if asked:
        preview()  # A request that finds nothing is refused beside the form.
    dialog(
        "Erase this for good?",
        opens=asked,
        show=lambda draft: _confirm(context, form, *preview(), draft),
        width="medium",
    )


def _ask_whose(form: Draft, way: str) -> dict[str, object]:
    label = (
        "The end user, exactly as your logs name them"
        if way == "subject"
        else "The conversation's id, as Goldsift shows it or as its log has it"
    )
    return {way: st.text_input(label, key=form.key("whose", way), autocomplete="off")}


def _ask_age(form: Draft) -> dict[str, object]:
    days = st.number_input(
        "Older than, in days", 0, privacy.MAX_DAYS, 90, key=form.key("days"), width=200
    )
    keeps = {
        "answers_too": "Keep the bare answers, so that the statistics stay",
        "cases_too": "Keep approved cases, so that the tests stay",
    }
    too = {name: not st.checkbox(label, True, form.key(name)) for name, label in keeps.items()}
    return {"older_than": days, **too}


def _confirm(
    context: Context, form: Draft, request: ErasureRequest, preview: ErasureReport, draft: Draft
) -> None:
    st.markdown("\n".join(f"- {literal(line)}" for line in privacy.removed_by_name(preview)))
    for caveat in privacy.erasure_caveats(preview):
        st.caption(literal(caveat))
    # The tick is for this list. If the list is another after a lost session, it is asked again.
    key = draft.control(*preview.ids, *preview.case_ids)
    understood = st.checkbox("I understand that this cannot be undone", key=key)
    if st.button("Erase", type="primary", disabled=not understood) and understood:
        with st.spinner("Erasing"):
            report = privacy.erase(context, request, shown=preview)
        form.discard()
        unfinished = report.record is not None and not report.record.finished
        done(
            f"Erased: {', '.join(privacy.removed(report))}."
            + f" {privacy.LOG_STILL_HELD}" * unfinished
        )


def show_erasure_log(context: Context) -> None:
    if not (log := privacy.erasure_log(context)):
        st.info("Nothing has been erased. Each erasure will be listed here with who and when.")
        return
    if not all(each.finished for each in log):
        _offer_to_finish(context)
    rows = [
        {
            "When (UTC)": f"{each.at:%Y-%m-%d %H:%M}",
            "Who": literal(each.by),
            "What": privacy.erased_what(each),
            "Removed": ", ".join(privacy.removed(each)),
        }
        for each in log[((PAGE.number or 1) - 1) * _PAGE_SIZE :][:_PAGE_SIZE]
    ]
    st.table(rows, hide_index=True)
    show_pages(len(log), _PAGE_SIZE)
    st.caption("The log never says whose conversations they were.")


def _offer_to_finish(context: Context) -> None:
    st.warning("An erasure was interrupted, and the workspace's files may still hold its text.")
    if context.actor.holds("admin") and st.button("Finish it"):
        done(
            "The files are cleared." if privacy.finish_erasures(context) else privacy.LOG_STILL_HELD
        )
