"""The demo's golden set for an agent: whole runs, a corrected run and single steps."""

from dataclasses import replace

from curation.golden.case import Case
from curation.golden.cases.agent_choices import AgentChoices
from curation.model.output import Call
from curation.model.people import Actor
from curation.workspace.core.context import Context
from curation.workspace.golden.decisions import approve
from curation.workspace.golden.drafts import draft_cases
from curation.workspace.golden.proposals import ProposalRequest, propose
from curation.workspace.golden.releases import release

AGENT_SET = "support-agent"

_ACTIONS = ("issue_*", "ask_supervisor")
_FULL_REFUND = Call(name="issue_refund", arguments={"order_id": "LH-77312", "amount": 119.5})
_WHOLE_RUN = AgentChoices(whole_run=True, action_tools=_ACTIONS)
_CHOICES = {
    # These passed review: a refund, a refusal, a referral and store credit.
    **dict.fromkeys(("demo-005", "demo-006", "demo-015", "demo-018"), _WHOLE_RUN),
    # These failed: two refunds after 60 days, and one of a tenth of the price.
    "demo-086": replace(_WHOLE_RUN, right_calls=()),
    "demo-137": AgentChoices(action_tools=_ACTIONS, wrong_arguments=()),
    "demo-144": AgentChoices(action_tools=_ACTIONS, right_calls=[_FULL_REFUND]),
}
_REFUSED = "demo-006-run"


def _with_meaning(case: Case) -> Case:
    """Its `actions` check sees that nothing was paid, and this one that the customer was told."""
    meaning = {"type": "meaning", "min": 0.5, "note": "It explains that there is no refund."}
    return case.changed(checks=[*(each.as_json() for each in case.checks), meaning])


def release_agent_set(context: Context, queue: str, approver: Actor) -> None:
    cases = [
        draft_cases(context, [conversation_id], queue, agent=choices)[0].case
        for conversation_id, choices in _CHOICES.items()
    ]
    cases = [_with_meaning(each) if each.id == _REFUSED else each for each in cases]
    request = ProposalRequest("What the agent may and may not do with an order.", cases)
    approve(context.acting_as(approver), propose(context, AGENT_SET, request).id)
    release(context, AGENT_SET)
