"""A golden set's coverage and releases."""

import streamlit as st

from curation.checks.registry import TITLES
from curation.golden.cases.coverage import FACET_TITLES, Count
from curation.golden.exporters.export import TOOLS, ExportReport, warnings_of
from curation.model.plurals import counted
from curation.model.release import StoredRelease
from curation.workspace import golden
from curation.workspace.access import simulated_names
from curation.workspace.core import Context
from review_app.widgets.address import Choice
from review_app.widgets.cases.case_view import show_field_changes
from review_app.widgets.cases.proposal_form import sent
from review_app.widgets.cases.proposal_page import named, shorten, story_of
from review_app.widgets.drafts import Draft
from review_app.widgets.opened_on import opened_on
from review_app.widgets.page import errors_shown_inline, link_to, literal, screen_url
from review_app.widgets.plain_table import Link, show_table

_MAX_LISTED = 20
_MAX_WEAK = 200
_MAX_COMPARED_UNASKED = _MAX_TRIED_UNASKED = 5000
_RELEASE, _AGAINST = Choice("release", resets=("against",)), Choice("against")
_TOOL, _FORMAT = Choice("export", resets=("format",)), Choice("format")


@st.fragment
def offer_export(context: Context, set_name: str, version: int) -> None:
    """Offer the download. Nothing is converted until a tool is chosen."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tool = _TOOL.among(TOOLS, None)
        st.selectbox(
            "Export for",
            TOOLS,
            None,
            lambda name: TOOLS[name].title,
            placeholder="Tool",
            width=200,
            **_TOOL.control(tool),
        )
        if tool is None:
            return
        suffixes = [suffix for suffix in TOOLS[tool].formats if suffix != ".yml"]
        suffix = _FORMAT.among(suffixes, suffixes[0])
        st.selectbox("Format", suffixes, width=130, **_FORMAT.control(suffix))
        beside = st.container(width="content")
    with errors_shown_inline():
        report = golden.preview_export(context, set_name, version, tool, suffix)
        if without := _ask_what_to_leave_out(report, suffix):
            report = golden.preview_export(context, set_name, version, tool, suffix, without)
        beside.download_button(
            f"Download {counted(report.cases, 'case')}",
            lambda: golden.download_export(context, set_name, version, tool, suffix, without),
            f"{report.set}-v{report.version}-{tool}{suffix}",
            on_click="ignore",
            icon=":material/download:",
        )
        if report.quarantined:
            st.caption(f"It leaves out {counted(report.quarantined, 'quarantined case')}.")
        if without:
            st.warning(
                f"The file does not check {literal(', '.join(without))}, "
                "so it may pass what the gate fails."
            )
        if warnings := "\n".join(warnings_of(report)):
            st.warning(literal(warnings))


def _ask_what_to_leave_out(report: ExportReport, suffix: str) -> list[str]:
    """Offer the types of check that keep a case from passing in the tool, or need its model."""
    types = {each.type for each in (*report.not_expressed, *report.model_graded)}
    types |= {"criterion"} if report.advisory else set()
    if not types or TOOLS[report.tool].if_unchecked:
        return []
    return st.multiselect(
        "Leave out these checks",
        sorted(types),
        format_func=lambda name: f"{TITLES[name]} ({name})",
        key=f"without:{report.set}:{report.version}:{report.tool}{suffix}",
        placeholder="None",
    )


def show_coverage(context: Context, summary: golden.SetSummary) -> None:
    coverage = golden.set_coverage(context, summary.name)
    if warnings := coverage.warnings():
        st.warning("\n".join(f"- {literal(each)}" for each in warnings[:_MAX_LISTED]))
    elif coverage.cases:
        quotas = "Every quota is met." if summary.rules.quotas else "No quota is set under Rules."
        if coverage.categories_seen:
            st.success(f"Every failure category that reviewers chose has a case. {quotas}")
        else:
            st.info(f"Reviewers have chosen no failure category to compare with. {quotas}")
    groups = {t: [c for c in coverage.counts if c.facet == f] for f, t in FACET_TITLES.items()}
    filled = [(title, counts) for title, counts in groups.items() if counts]
    columns = st.columns(2, gap="medium")
    for place, (title, counts) in enumerate(filled):
        with columns[place % 2]:
            _show_counts(title, counts)
    if coverage.cases:
        _show_weak_cases(context, summary.name, coverage.cases)


def _show_weak_cases(context: Context, set_name: str, active: int) -> None:
    st.write("**Weak cases**")
    if active > _MAX_TRIED_UNASKED and not st.button(f"Try all {active:,} cases"):
        return
    with st.spinner("Trying the cases"):
        weak = golden.weak_cases_of(context, set_name)
    if weak.cases:
        listed = f" These are the first {_MAX_WEAK}." * (len(weak.cases) > _MAX_WEAK)
        st.caption(f"Weak: {len(weak.cases):,} of {counted(active, 'case')}.{listed}")
    else:
        st.caption("No case was found to pass a bad reply or to fail its good one.")
    rows = (
        {
            "Case": Link(each.id, screen_url("golden", set=set_name, case=each.id)),
            "Weakness": each.in_words.capitalize(),
        }
        for each in weak.cases[:_MAX_WEAK]
    )
    show_table("The weak cases", rows)
    if caveat := weak.caveat():
        st.caption(caveat)


def _show_counts(title: str, counts: list[Count]) -> None:
    has_quotas = any(each.quota for each in counts)
    rows = (
        {title: each.value, "Cases": each.cases} | ({"Quota": each.quota} if has_quotas else {})
        for each in counts
    )
    show_table(f"Active cases by {title.lower()}", rows)


def show_releases(context: Context, summary: golden.SetSummary) -> None:
    if not summary.releases:
        st.info("A release freezes the approved cases as numbered files, for the gate to run.")
        return
    by_version = {each.version: each for each in reversed(summary.releases)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        version, other = _ask_for_releases(summary.name, by_version)
        st.space("stretch")
        release = by_version[version]
        problems = golden.release_problems(context, summary.name, version)
        withheld = golden.is_withheld(context, summary.name, version)
        name = f"{summary.name}-v{version}.zip"
        st.download_button(
            "Download",
            lambda: golden.download_release(context, summary.name, version),
            name,
            icon=":material/download:",
            disabled=bool(problems) or withheld,
        )
        _offer_revert(context, summary, version)
    by = named([release.released_by], simulated_names(context))
    story = f"{summary.cases_in(release)}, released by {by} on {release.released_at:%Y-%m-%d}"
    badge = ":red-badge[Does not verify]" if problems else ":green-badge[:material/check: Verifies]"
    st.write(f"{badge} {literal(story)}" + " :orange-badge[Self-approved]" * release.self_approved)
    if problems:
        st.error(literal("\n".join(problems[:_MAX_LISTED])))
        return
    _show_approvals(context, release)
    if withheld:
        st.warning(golden.WITHHELD)
    else:
        offer_export(context, summary.name, version)
    if other:
        _show_difference(context, summary, other, version)


def _ask_for_releases(
    set_name: str, by_version: dict[int, StoredRelease]
) -> tuple[int, int | None]:
    """The release to show, and the one to compare it with."""
    newest = opened_on("releases", set_name, newest=max(by_version)).data["newest"]
    version = _RELEASE.among(by_version, newest if newest in by_version else max(by_version))
    others = [each for each in by_version if each != version]
    is_small = by_version[version].cases <= _MAX_COMPARED_UNASKED
    other = _AGAINST.among(others, next((v for v in others if v < version and is_small), None))
    name, pinned = "v{}".format, _AGAINST.control(other, release=version)
    st.selectbox("Release", by_version, format_func=name, width=130, **_RELEASE.control(version))
    st.selectbox("Compared with", others, None, name, width=150, placeholder="–", **pinned)
    return version, other


def _show_approvals(context: Context, release: StoredRelease) -> None:
    if not release.proposals:
        return
    simulated = simulated_names(context)
    with st.expander(f"Why it changed, and who agreed ({len(release.proposals):,})"):
        for each in golden.proposals_numbered(context, release.proposals[-_MAX_LISTED:]):
            label = f"{each.id}: {each.summary} · {shorten(each.latest.reason, 90)}"
            link_to("inbox", label, proposal=each.id)
            st.caption(story_of(each, simulated))
        if len(release.proposals) > _MAX_LISTED:
            st.caption(f"These are the last {_MAX_LISTED}. The inbox has them all.")


def _offer_revert(context: Context, summary: golden.SetSummary, version: int) -> None:
    with st.popover("Go back to it"), errors_shown_inline():
        draft = Draft("going back", summary.name, version)
        with st.form(draft.control("form"), border=False):
            st.caption("Later cases retire and later edits are undone, once someone approves.")
            why = golden.ProposalRequest(
                st.text_input("Why go back", key=draft.key("why"), width=360)
            )
            is_sent = st.form_submit_button("Propose going back")
        if is_sent:
            sent(draft, golden.propose_revert(context, summary.name, version, why))


def _show_difference(context: Context, summary: golden.SetSummary, first: int, second: int) -> None:
    found = golden.compare_releases(context, summary.name, first, second, shown=_MAX_LISTED)
    st.write(
        f"**From v{first} to v{second}:** {len(found.added):,} added, {len(found.changed):,} "
        f"changed, {len(found.removed):,} removed and {found.unchanged:,} unchanged."
    )
    for title, ids in (
        ("Added", found.added),
        ("Removed", found.removed),
        ("Erased", found.erased),
    ):
        if ids:
            listed = ", ".join(ids[:_MAX_LISTED]) + "…" * (len(ids) > _MAX_LISTED)
            st.write(f":gray[{title}:] {literal(listed)}")
    changed = [(each.id, each.fields) for each in found.changed[:_MAX_LISTED]]
    for name, fields in [*changed, ("The set's rules", found.rules), ("Judges", found.judges)]:
        if fields:
            with st.expander(literal(name), len(changed) <= 3):
                show_field_changes(fields)
