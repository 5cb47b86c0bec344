"""Erasure with a preview and a confirmation, and its log."""

import streamlit as st

from curation.model.privacy import ErasureReport, ErasureRequest
from curation.workspace import privacy
from curation.workspace.core import Context
from review_app.widgets.notices import done
from review_app.widgets.page import errors_shown_inline, literal

_WAYS = {"subject": "One end user", "conversation": "One conversation", "age": "Old conversations"}
_LATEST = 100
_ERASURES_DONE = "erasures done here"


def offer_erasure(context: Context) -> None:
    way = st.radio("What should be erased?", _WAYS, format_func=_WAYS.__getitem__, horizontal=True)
    # The key changes after each erasure, so that the end user's name does not stay on screen.
    key = f"erase:{way}:{st.session_state.get(_ERASURES_DONE, 0)}"
    with st.form(key, border=False, width=640):
        request = _ask_age(key) if way == "age" else _ask_whose(way, key)
        asked = st.form_submit_button("Show what would go", type="primary")
    if asked:
        _confirm(context, request, privacy.preview_erasure(context, request))


def _ask_whose(way: str, key: str) -> ErasureRequest:
    label = (
        "The end user, exactly as your logs name them"
        if way == "subject"
        else "The conversation's id, as Goldsift shows it or as its log has it"
    )
    typed = st.text_input(label, key=f"{key}:whose", autocomplete="off")
    return ErasureRequest.checked({way: typed}, where="The erasure")


def _ask_age(key: str) -> ErasureRequest:
    days = st.number_input(
        "Older than, in days", 0, privacy.MAX_DAYS, 90, key=f"{key}:days", width=200
    )
    return ErasureRequest(
        older_than=days,
        answers_too=not st.checkbox("Keep the bare answers, so that the statistics stay", True),
        cases_too=not st.checkbox("Keep approved cases, so that the tests stay", True),
    )


@st.dialog("Erase this for good?", width="medium")
def _confirm(context: Context, request: ErasureRequest, preview: ErasureReport) -> None:
    st.markdown("\n".join(f"- {literal(line)}" for line in privacy.removed_by_name(preview)))
    for caveat in privacy.erasure_caveats(preview):
        st.caption(literal(caveat))
    understood = st.checkbox("I understand that this cannot be undone")
    if st.button("Erase", type="primary", disabled=not understood):
        with errors_shown_inline():
            with st.spinner("Erasing"):
                report = privacy.erase(context, request, shown=preview)
            st.session_state[_ERASURES_DONE] = st.session_state.get(_ERASURES_DONE, 0) + 1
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
        for each in log[:_LATEST]
    ]
    st.table(rows, hide_index=True)
    earlier = " `goldsift erasures` lists the earlier ones." * (len(log) > _LATEST)
    st.caption(f"The log never says whose conversations they were.{earlier}")


def _offer_to_finish(context: Context) -> None:
    st.warning("An erasure was interrupted, and the workspace's files may still hold its text.")
    if context.actor.holds("admin") and st.button("Finish it"):
        done(
            "The files are cleared." if privacy.finish_erasures(context) else privacy.LOG_STILL_HELD
        )
