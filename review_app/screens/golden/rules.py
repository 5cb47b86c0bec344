"""A set's rules as they are in force, and the form that proposes others."""

from functools import partial
from typing import Any

import streamlit as st

from curation.golden.case import Grader, SetRules
from curation.golden.cases.coverage import FACET_TITLES
from curation.model.proposal import RULES_ID
from curation.workspace import golden, judges
from curation.workspace.core import Context
from review_app.widgets.cases.case_form import ask_for_policy
from review_app.widgets.cases.check_form import edit_checks
from review_app.widgets.cases.editing import Editing
from review_app.widgets.cases.inputs import ask_for_text
from review_app.widgets.cases.proposal_form import sent
from review_app.widgets.cases.rows import Rows
from review_app.widgets.choices import Chosen, choose
from review_app.widgets.drafts import Draft
from review_app.widgets.page import errors_shown_inline

Quotas = dict[str, dict[str, int]]
_NO_GRADER = "None: criteria are advisory"
_BLANK_QUOTA = ("tag", "", 1)


def show_rules(context: Context, summary: golden.SetSummary) -> None:
    read = partial(golden.approved_to_edit, context, summary.name, RULES_ID)
    editing = Editing.of(read, "rules", summary.name)
    draft, first, now = editing.draft, editing.opened.record, editing.now or editing.opened
    assert isinstance(first, SetRules)
    news, mine, new = st.container(), None, None
    with st.container(), errors_shown_inline():
        mine = _edited(context, draft, first)
    with news, errors_shown_inline():
        if mine and mine.as_line() == now.record.as_line():
            st.caption("These rules are in force.")
        else:
            st.caption(":orange[What stands here is not in force until someone approves it.]")
        new = editing.settled(mine)
    is_off = new is None or new.as_line() == now.record.as_line()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reason = st.text_input("Why", key=draft.key("why"))
        send = draft.control("send")
        is_sent = st.button("Propose these rules", send, type="primary", disabled=is_off)
    if is_sent and not is_off:
        wanted = golden.ProposalRequest(reason, rules=new, seen=now.seen)
        sent(draft, golden.propose(context, summary.name, wanted))


def _edited(context: Context, draft: Draft, rules: SetRules) -> SetRules | None:
    """The rules in the form. None while a check or a quota is unfinished."""
    left, right = st.columns(2, gap="medium")
    with left:
        fields: dict[str, Any] = {
            "description": ask_for_text(draft, "What this set is for", rules.description),
            "policy_version": ask_for_policy(draft, "Policy version", rules.policy_version),
        }
        grader, graders = _ask_for_grader(context, draft, rules.grader)
        fields["quotas"] = _edit_quotas(draft, rules)
    with right:
        st.write("**In every case, any good reply…**")
        rows = edit_checks(draft, [check.as_json() for check in rules.checks])
    if fields["quotas"] is None or not all(row.check for row in rows):
        return None
    fields["grader"] = graders.get(grader.value)
    fields["checks"] = [row.written for row in rows]
    return SetRules.checked(rules.as_json() | fields, where="The rules")


def _ask_for_grader(
    context: Context, draft: Draft, pinned: Grader | None
) -> tuple[Chosen, dict[str, dict[str, str]]]:
    """The pinned version stays a choice of its own, so that no other change moves it on."""
    choices = {f"{name}, as it is now": {"judge": name} for name in judges.model_judges(context)}
    if pinned:
        choices = {f"{pinned.judge}, as pinned": pinned.model_dump()} | choices
    chosen = choose(
        draft,
        "Grader",
        [_NO_GRADER, *choices],
        int(pinned is not None),
        help="The judge whose model answers the criteria. Make one on the Judges screen.",
    )
    return chosen, choices


def _edit_quotas(draft: Draft, rules: SetRules) -> Quotas | None:
    st.write("**Quotas: the fewest active cases**")
    first = [(facet, *quota) for facet, counts in rules.quotas.items() for quota in counts.items()]
    rows = Rows(draft, "quotas", first)
    with st.container(gap="xsmall"):
        edited = [_edit_quota(rows, *each) for each in rows]
    add, new = draft.control("add a quota"), (_BLANK_QUOTA,)
    st.button("Add a quota", add, icon=":material/add:", on_click=rows.add, args=new)
    if edited == first:
        return dict(rules.as_json().get("quotas", {}))
    if len({(facet, value) for facet, value, _ in edited if value}) < len(edited):
        st.caption(":orange[Not finished.] Each quota needs a value of its own.")
        return None
    quotas: Quotas = {}
    for facet, value, count in edited:
        quotas.setdefault(facet, {})[value] = count
    return quotas


def _edit_quota(rows: Rows, row: str, draft: Draft, first: list[Any]) -> tuple[str, str, int]:
    facets = list(FACET_TITLES)
    with st.container(border=True, horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        chosen, titled = facets.index(first[0]), FACET_TITLES.__getitem__
        facet = st.selectbox("By", facets, chosen, titled, draft.key("by"), width=140)
        value = ask_for_text(draft, "Value", first[1], width=140)
        count = st.number_input("Cases", 1, None, first[2], key=draft.key("cases"), width=80)
        remove = draft.control("remove")
        st.button("Remove", remove, type="tertiary", on_click=rows.remove, args=(row,))
    return facet, value, count
