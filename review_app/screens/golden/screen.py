"""Golden sets: their cases, coverage, releases and rules."""

import streamlit as st

from curation.model.plurals import counted
from curation.workspace import golden
from curation.workspace.core import Context
from review_app.screens.golden import tabs
from review_app.screens.golden.case_page import show_case_page
from review_app.widgets.cases.batches import case_rows
from review_app.widgets.notices import done, show_notice
from review_app.widgets.page import (
    current_context,
    errors_shown_inline,
    go_to,
    link_to,
    literal,
    pick,
)
from review_app.widgets.pagination import Pages

CASES_A_PAGE = 100
STATUSES = ("active", "quarantined", "retired", "erased")


def show_cases(context: Context, summary: golden.SetSummary) -> None:
    if not summary.counts:
        st.info("No case is approved yet. Someone other than its author approves it in the inbox.")
        link_to("inbox", "Open the inbox")
        return
    with (bar := st.container(horizontal=True, vertical_alignment="bottom")):
        text = st.text_input("Search", placeholder="An id, a tag or any words", width=260).strip()
        status = st.selectbox(
            "Status", STATUSES, None, str.capitalize, placeholder="Any", width=170
        )
    pages = Pages(f"cases:{summary.name}:{text}:{status}", CASES_A_PAGE)
    total, found = golden.find_cases(
        context,
        summary.name,
        text=text,
        status=status or "",
        offset=pages.skipped,
        limit=pages.size,
    )
    if not found:
        st.info("No case matches.")
        return
    bar.caption(f"{counted(total, 'case')}. Click one to open it.")
    with bar:
        pages.show(total, max_visible_pages=5)
    rows = [
        case_rows([golden.case_in(each)])[0] | {"Status": each.status}
        if each.line
        else {"Id": each.case_id, "Status": "erased"}
        for each in found
    ]
    cells = st.dataframe(
        rows,
        column_order=["Id", "Status", "Asks", "Any good reply", "Tags"],
        column_config={
            name: st.column_config.Column(width=290) for name in ("Asks", "Any good reply")
        },
        on_select="rerun",
        selection_mode="single-cell",
        placeholder="–",
        alt="The set's cases",
    ).selection.cells
    if cells:
        go_to("golden", set=summary.name, case=found[cells[0][0]].case_id)


def set_summary(summary: golden.SetSummary) -> str:
    counts = [f"{summary.counts[each]:,} {each}" for each in STATUSES if each in summary.counts]
    released = "no release yet"
    for last in summary.releases[-1:]:
        released = f"last release v{last.version}"
        if summary.erased_in.get(last.version):
            released += f", with {summary.cases_in(last)}"
    parts = [", ".join(counts) or "No cases yet", released]
    if summary.unreleased:
        parts.append(
            f":orange[{counted(summary.unreleased, 'approved proposal')} not yet released]"
        )
    if summary.open_proposals:
        parts.append(f"{counted(summary.open_proposals, 'proposal')} in the inbox")
    return " · ".join(parts)


def show_set(context: Context, names: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        summary = golden.describe_set(context, pick("Golden set", names, parameter="set"))
        st.space("stretch")
        if st.button("Propose cases", icon=":material/add:"):
            go_to("propose", set=summary.name)
        is_due = summary.unreleased > 0 or summary.release_due
        asked = st.button(
            "Release", type="primary" if is_due else "secondary", disabled=not summary.counts
        )
    st.write(set_summary(summary))
    if summary.why_due:
        st.warning(summary.why_due)
    if summary.held:
        st.warning(literal(golden.held_out(summary.held)))
    show_notice()
    with st.container(), errors_shown_inline():
        if asked:
            with st.spinner("Writing the release"):
                made = golden.release(context, summary.name)
            news = "Nothing has changed since" if made.unchanged else "Released"
            done(f"{news} {made.set} v{made.version}, with {counted(made.cases, 'case')}.")
    for tab, show in zip(
        st.tabs(list(PARTS), key="view", on_change="rerun"), PARTS.values(), strict=True
    ):
        if tab.open:
            with tab, errors_shown_inline():
                show(context, summary)


PARTS = {
    "Cases": show_cases,
    "Coverage": tabs.show_coverage,
    "Releases": tabs.show_releases,
    "Rules": tabs.show_rules,
}

context = current_context()
if "set" in st.query_params and "case" in st.query_params:
    show_case_page(context, st.query_params["set"], st.query_params["case"])
else:
    st.title("Golden sets", anchor=False)
    if names := golden.set_names(context):
        show_set(context, names)
    else:
        st.info("There is no golden set yet. A golden set holds the cases that must keep passing.")
        link_to("propose", "Propose the first case")
