"""The demo's golden set for an agent: whole runs, a corrected run and single steps."""

from curation.golden.cases.agent_choices import AgentChoices
from curation.model.output import Call

AGENT_SET = "support-agent"

_ACTIONS = ("issue_*", "ask_supervisor")
_FULL_REFUND = Call(name="issue_refund", arguments={"order_id": "LH-77312", "amount": 119.5})
_CHOICES = {
    "PASSED": AgentChoices(whole_run=True, action_tools=_ACTIONS),
    "LATE": AgentChoices(whole_run=True, action_tools=_ACTIONS, right_calls=()),
}
