"""A logged run of a booking agent, and agents to play it to."""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from curation.gate.outputs import output_from
from curation.gate.runner import LiveTarget, RunPlan, run_gate
from curation.golden.cases.agent_choices import AgentChoices
from curation.workspace.golden import draft_cases
from tests.gate.scenes import NOW, unsealed


def calling(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": "t", "type": "function", "function": function}
    return {"role": "assistant", "content": "", "tool_calls": [call]}


def result(content):
    return {"role": "tool", "tool_call_id": "t", "content": content}


def said(role, content):
    return {"role": role, "content": content}


FIND = calling("find_booking", user="<USERNAME_1>")
THINK = calling("think", thought="I should cancel the booking.")
CANCEL = calling("cancel_booking", id="Z7", user="<USERNAME_1>")
SEND = calling("send_voucher", user="<USERNAME_1>", amount=200)
RUN = [
    said("system", "Help with bookings."),
    said("user", "Please cancel my booking."),
    said("assistant", "Who are you?"),
    said("user", "I am <USERNAME_1>."),
    FIND,
    result('{"id": "Z7", "first_name": "<PERSON_1>", "last_name": "<PERSON_1>"}'),
    calling("cancel_booking", id="Z", user="<USERNAME_1>"),
    result("Error: no such booking"),
    CANCEL,
    result("cancelled"),
    SEND,
    result("sent"),
    said("assistant", "Your booking is cancelled."),
    said("user", "Thanks."),
]
REFUSAL = [*RUN[:6], said("assistant", "That booking cannot be cancelled.")]
ACTIONS = ("cancel_*", "send_*")
WHOLE = {"whole_run": True, "action_tools": ACTIONS}


def drafted(context, item="run", **choices):
    return draft_cases(context, [item], "q", agent=AgentChoices(**choices))[0].case


@dataclass
class InProcess:
    function: Any
    name: str = "agent"

    @asynccontextmanager
    async def opened(self):
        async def ask(case):
            return output_from(self.function(case.input))

        yield ask


def scripted(*steps):
    """An agent that takes these steps in turn, and then keeps to the last."""
    left = list(steps)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def played(case, agent, user=None):
    target = LiveTarget(InProcess(agent), user=user)
    return run_gate(unsealed([case]), target, RunPlan(), at=NOW).cases[0]
