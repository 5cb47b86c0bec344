"""A golden set's coverage, releases and rules."""

from typing import Any

import pandas as pd
import streamlit as st

from curation.golden.case import SetRules
from curation.golden.cases.coverage import FACET_TITLES, Count
from curation.golden.exporters.export import TOOLS, warnings_of
from curation.model.plurals import counted
from curation.model.proposal import RULES_ID
from curation.model.release import StoredRelease
from curation.workspace import golden
from curation.workspace.access import simulated_names
from curation.workspace.core import Context
from review_app.widgets.cases.case_view import show_field_changes
from review_app.widgets.cases.check_form import edit_checks
from review_app.widgets.cases.proposal_form import sent
from review_app.widgets.cases.proposal_page import named, shorten, story_of
from review_app.widgets.page import errors_shown_inline, link_to, literal


@st.fragment
def offer_export(context: Context, set_name: str, version: int) -> None:
    """Offer the download. Nothing is converted until a tool is chosen."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tool = st.selectbox(
            "Export for", TOOLS, None, lambda name: TOOLS[name].title, placeholder="Tool", width=200
        )
        if tool is None:
            return
        suffixes = [suffix for suffix in TOOLS[tool].formats if suffix != ".yml"]
        suffix = st.selectbox("Format", suffixes, width=130)
        beside = st.container(width="content")
    with errors_shown_inline():
        report = golden.preview_export(context, set_name, version, tool, suffix)
        beside.download_button(
            f"Download {counted(report.cases, 'case')}",
            lambda: golden.download_export(context, set_name, version, tool, suffix),
            f"{report.set}-v{report.version}-{tool}{suffix}",
            on_click="ignore",
            icon=":material/download:",
        )
        if report.quarantined:
            st.caption(f"It leaves out {counted(report.quarantined, 'quarantined case')}.")
        if warnings := "\n".join(warnings_of(report)):
            st.warning(literal(warnings))


_MAX_LISTED = 20
_MAX_COMPARED_UNASKED = 5000
_FACET_TITLED = {title: facet for facet, title in FACET_TITLES.items()}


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
            _show_counts(title, counts, coverage.cases)


def _show_counts(title: str, counts: list[Count], total: int) -> None:
    rows = [{title: each.value, "Cases": each.cases, "Quota": each.quota} for each in counts]
    most = max(1, total)
    st.dataframe(
        rows,
        column_order=[title, "Cases", *["Quota"] * any(each.quota for each in counts)],
        column_config={"Cases": st.column_config.ProgressColumn(format="%d", max_value=most)},
        placeholder="–",
        alt=f"Active cases by {title.lower()}",
    )


def show_releases(context: Context, summary: golden.SetSummary) -> None:
    if not summary.releases:
        st.info("A release freezes the approved cases as numbered files, for the gate to run.")
        return
    by_version = {each.version: each for each in reversed(summary.releases)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        version = st.selectbox("Release", list(by_version), format_func="v{}".format, width=130)
        others = [each for each in by_version if each != version]
        earlier = next((place for place, each in enumerate(others) if each < version), None)
        if by_version[version].cases > _MAX_COMPARED_UNASKED:
            earlier = None
        other = st.selectbox(
            "Compared with", others, earlier, "v{}".format, width=130, placeholder="–"
        )
        st.space("stretch")
        release, folder = by_version[version], summary.release_folder(version)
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
    st.code(str(folder), None)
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
    with st.popover("Go back to it"), st.form("revert", border=False), errors_shown_inline():
        st.caption("Later cases retire and later edits are undone, once someone approves.")
        reason = st.text_input("Why go back", width=360)
        if st.form_submit_button("Propose going back"):
            why = golden.ProposalRequest(reason)
            sent(golden.propose_revert(context, summary.name, version, why))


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


def show_rules(context: Context, summary: golden.SetSummary) -> None:
    rules, base = summary.rules, summary.rules_revision
    key = f"rules:{summary.name}:{base.number if base else 0}"
    left, right = st.columns(2, gap="medium")
    with left:
        about = st.text_input("What this set is for", rules.description, key=f"{key}:about")
        policy = st.text_input(
            "The policy version in force", rules.policy_version or "", key=f"{key}:policy"
        )
        quotas = _edit_quotas(rules, key)
    with right:
        st.write("**In every case, any good reply…**")
        rows = edit_checks([check.as_json() for check in rules.checks], key=f"{key}:checks")
    fields = {
        "description": about.strip(),
        "policy_version": policy.strip() or None,
        "quotas": quotas,
    }
    checks = {"checks": [check.as_json() for check, _ in rows if check]}
    new = SetRules.checked(rules.as_json() | fields | checks, where="The rules")
    is_off = new.as_line() == rules.as_line() or not all(check for check, _ in rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reason = st.text_input("Why", key=f"{key}:why")
        is_sent = st.button("Propose these rules", type="primary", disabled=is_off)
    if is_sent:
        wanted = golden.ProposalRequest(reason, rules=new, seen={RULES_ID: base} if base else {})
        sent(golden.propose(context, summary.name, wanted))


def _edit_quotas(rules: SetRules, key: str) -> dict[str, dict[str, Any]]:
    st.caption("Quotas: the minimum number of active cases")
    rows = [
        (FACET_TITLES[facet], value, count)
        for facet, counts in rules.quotas.items()
        for value, count in counts.items()
    ]
    types = {"By": "string", "Value": "string", "Cases": "Int64"}
    edited = st.data_editor(
        pd.DataFrame(rows, columns=list(types)).astype(types),
        num_rows="dynamic",
        hide_index=True,
        column_config={
            "By": st.column_config.SelectboxColumn(options=list(_FACET_TITLED)),
            "Cases": st.column_config.NumberColumn(min_value=1, step=1),
        },
        key=f"{key}:quotas",
    )
    quotas: dict[str, dict[str, Any]] = {}
    for title, value, count in edited.dropna().itertuples(index=False):
        quotas.setdefault(_FACET_TITLED[title], {})[value.strip()] = int(count)
    return quotas
