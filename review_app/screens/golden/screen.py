"""Golden sets: their cases, coverage, releases and rules."""

import streamlit as st

from curation.checks.kinds.criterion import advisory_lines
from curation.model.plurals import counted
from curation.model.proposal import CaseRevision
from curation.workspace import golden
from curation.workspace.core import Context
from review_app.screens.golden import tabs
from review_app.screens.golden.case_page import show_case_page
from review_app.screens.golden.rules import show_rules
from review_app.widgets.address import PAGE, Choice, change_address, show_pages
from review_app.widgets.cases.batches import case_row
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done, show_notice
from review_app.widgets.opened_on import clicked_on, opened_on
from review_app.widgets.page import (
    current_context,
    errors_shown_inline,
    go_to,
    link_to,
    literal,
    pick,
    progress_shown,
    screen_url,
)
from review_app.widgets.plain_table import Link, show_table

CASES_A_PAGE = 50
STATUS = Choice("status", resets=("page",))
STATUSES = ("active", "quarantined", "retired", "erased")


def show_cases(context: Context, summary: golden.SetSummary) -> None:
    if not summary.counts:
        st.info("No case is approved yet. Someone other than its author approves it in the inbox.")
        link_to("inbox", "Open the inbox")
        return
    # The words stay out of the address, because they may be someone's name.
    search = Draft("case search", summary.name, private=True)
    status = STATUS.among(STATUSES, None)
    with (bar := st.container(horizontal=True, vertical_alignment="bottom")):
        hint = "An id, a tag or words"
        text = st.text_input(
            "Search",
            key=search.key("words"),
            on_change=PAGE.choose,
            args=(None,),
            placeholder=hint,
            width=360,
        )
        st.selectbox(
            "Status",
            STATUSES,
            None,
            str.capitalize,
            placeholder="Any",
            width=170,
            **STATUS.control(status),
        )
    total, found = golden.find_cases(
        context,
        summary.name,
        text=text.strip(),
        status=status or "",
        offset=((PAGE.number or 1) - 1) * CASES_A_PAGE,
        limit=CASES_A_PAGE,
    )
    bar.caption(counted(total, "case"))
    if not found:
        st.info("No case matches.")
    show_table("The set's cases", (row_of(summary.name, each) for each in found))
    show_pages(total, CASES_A_PAGE)


def row_of(set_name: str, revision: CaseRevision) -> dict[str, object]:
    link = Link(revision.case_id, screen_url("golden", set=set_name, case=revision.case_id))
    row = case_row(golden.case_in(revision)) if revision.line else {}
    facts = {name: row.get(name) for name in ("Asks", "Any good reply", "Tags")}
    return {"Id": link, "Status": revision.status if revision.line else "erased", **facts}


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
        name = pick("Golden set", names, parameter="set", anew=True)
        summary = golden.describe_set(context, name)
        st.space("stretch")
        if st.button("Propose cases", icon=":material/add:"):
            go_to("propose", set=summary.name)
        is_due = summary.unreleased > 0 or summary.release_due
        shown = clicked_on(
            summary.digest,
            "Release",
            f"release:{name}",
            type="primary" if is_due else "secondary",
            disabled=not summary.counts,
        )
    with st.container():
        st.write(set_summary(summary))
        if summary.why_due:
            st.warning(summary.why_due)
        if summary.held:
            st.warning(literal(golden.held_out(summary.held)))
    show_notice()
    with st.container(), errors_shown_inline():
        if shown:
            with st.spinner("Writing the release"), progress_shown() as progress:
                made = golden.release(context, summary.name, progress, shown=shown)
            change_address({"release": None, "against": None})
            opened_on("releases", summary.name).discard()
            news = "Nothing has changed since" if made.unchanged else "Released"
            what = f"{news} {made.set} v{made.version}, with {counted(made.cases, 'case')}."
            done(" ".join([what, *advisory_lines(made.criteria), made.grader_problem]).strip())
    labels = {name: name.capitalize() for name in PARTS}
    part, tab = Choice("tab", resets=("page",)).open_tab(labels)
    with tab, errors_shown_inline():
        PARTS[part](context, summary)


PARTS = {
    "cases": show_cases,
    "coverage": tabs.show_coverage,
    "releases": tabs.show_releases,
    "rules": show_rules,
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
