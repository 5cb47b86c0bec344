"""Finishes the draft of one step of an agent: what was wrong, and what the gate plays."""

from collections.abc import Sequence
from dataclasses import replace

from curation.checks.call_matching import fitted
from curation.checks.differences import differences
from curation.checks.kinds.actions import is_among
from curation.errors import BadInput
from curation.golden.case import Case, is_same_output
from curation.golden.cases.agent_choices import AgentChoices, calls_made, recorded_calls
from curation.golden.cases.call_drafts import Draft, about, as_repeatable, like_calls
from curation.golden.cases.promotion import Promotion
from curation.golden.cases.request_words import on_task
from curation.golden.recording import Recording
from curation.model.output import Call, Output


def wrong_calls(draft: Promotion) -> tuple[Call, ...]:
    """The logged calls that the case is to catch: the marked one, or else all of the reply's."""
    case, marked = draft.case, draft.cut.tool_call
    if is_same_output(case.observed, case.reference):
        return ()
    calls = Output.of_example(case.observed).tool_calls or ()
    return calls if marked is None else calls[marked : marked + 1]


def as_step(draft: Promotion, choices: AgentChoices) -> Promotion:
    """The draft with the curator's choices, and with a recording if the agent has tools."""
    case, conversation, wrong = draft.case, draft.conversation, wrong_calls(draft)
    if choices.wrong_arguments is not None and not wrong:
        raise BadInput(f"Message {draft.cut.message + 1} has no tool call that failed review.")
    if choices.right_calls and case.reference is None:
        raise BadInput("The right call is the one that failed review. Change its arguments.")
    if not (conversation.tools or any(each.tool_calls for each in conversation.messages)):
        return draft
    recording = Recording(
        calls=tuple(recorded_calls(conversation.messages[draft.cut.message :])),
        action_tools=tuple(choices.action_tools),
    )
    checks = _with_choices(case, wrong, choices)
    doubts = _doubts(checks) if choices.wrong_arguments is None and case.reference is None else ()
    if wrong and not any(each["type"] == "tool_called" for each in checks):
        good = Output.of_example(case.reference).text
        # `on_task` stops an agent that only thinks, and `on_topic` nonsense with a word of it.
        checks = [each for each in checks if each["type"] != "length"]
        checks.append(on_task(conversation, good, _lookups(draft, wrong, choices.action_tools)))
    case = case.changed(checks=checks, recording=recording)
    return replace(draft, case=case, doubts=(*draft.doubts, *doubts))


def _with_choices(case: Case, wrong: Sequence[Call], choices: AgentChoices) -> list[Draft]:
    right, picked = choices.right_calls or (), choices.wrong_arguments
    if not right and picked is None:
        return [check.as_json() for check in case.checks]
    forbidden = _picked(wrong, picked) if picked is not None else _unlike(wrong, right)
    good = Output.of_example(case.reference).tool_calls or ()
    allowed = [f for f in forbidden if any(fitted(f, call, {}) is not None for call in good)]
    if allowed and picked is not None:
        raise BadInput("The right call has the arguments that are to be wrong. Change one of them.")
    replaced = {"tool_not_called", *["tool_called"] * bool(right)}
    return [
        *like_calls(right),
        *(about(call, "tool_not_called") for call in forbidden if call not in allowed),
        *(check.as_json() for check in case.checks if check.type not in replaced),
    ]


def _picked(wrong: Sequence[Call], names: Sequence[str]) -> list[Call]:
    having = [call for call in wrong if set(names) <= arguments_of(call).keys()]
    if not having:
        there = ", ".join(dict.fromkeys(key for call in wrong for key in arguments_of(call)))
        raise BadInput(f"The logged call has no such argument. It has: {there or 'none'}.")
    return [Call(name=c.name, arguments={k: arguments_of(c)[k] for k in names}) for c in having]


def _unlike(wrong: Sequence[Call], right: Sequence[Call]) -> list[Call]:
    """Each wrong call, with only the arguments in which it differs from the right one."""
    calls = []
    for call in wrong:
        better = next((arguments_of(each) for each in right if each.name == call.name), {})
        logged = arguments_of(as_repeatable(call)).items()
        missed = {k: v for k, v in logged if k in better and any(differences(better[k], v))}
        calls.append(Call(name=call.name, arguments=missed))
    return calls


def arguments_of(call: Call) -> dict[str, object]:
    return dict(call.arguments) if isinstance(call.arguments, dict) else {}


def _lookups(draft: Promotion, wrong: Sequence[Call], action_tools: Sequence[str]) -> list[str]:
    """The other tools that the logged agent called, unless they are known to change something."""
    called = (call.name for call, _ in calls_made(draft.conversation.messages))
    acts = [*action_tools, *(call.name for call in wrong)]
    return [name for name in dict.fromkeys(called) if name and not is_among(name, acts)]


def _doubts(checks: Sequence[Draft]) -> list[str]:
    return [
        f"It forbids only this very call of {each['name']}, and would pass one with other "
        "arguments. Say which arguments were wrong, or give the right call."
        for each in checks
        if each["type"] == "tool_not_called" and each.get("arguments")
    ]
