"""Finishes the draft of one step of an agent: what was wrong, and what the gate plays."""

import re
from collections.abc import Sequence
from dataclasses import replace

from curation.checks.arguments import is_same_value
from curation.checks.call_matching import Wanted, fitted
from curation.checks.kinds.actions import is_among, is_named_as_a_lookup
from curation.errors import BadInput
from curation.golden.case import Case, is_same_output
from curation.golden.cases.agent_choices import (
    AgentChoices,
    calls_made,
    checked_against_tools,
    recorded_calls,
)
from curation.golden.cases.call_drafts import (
    Draft,
    about,
    arguments_of,
    as_repeatable,
    expected,
    like_calls,
)
from curation.golden.cases.promotion import Promotion
from curation.golden.cases.request_words import on_task
from curation.golden.cases.value_links import linked, with_unknown
from curation.golden.recording import Recording
from curation.model.conversation import PLACEHOLDER
from curation.model.json_line import text_of
from curation.model.output import Call, Output

_IDENTIFIES = re.compile(r"(^|_)id$|[a-z]I[dD]$")
_THE_LOGGED_CALL = "The right call is the one that failed review. Change its arguments."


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
    good = Output.of_example(case.reference)
    right = good.tool_calls or ()
    if choices.right_calls and case.reference is None:
        raise BadInput(_THE_LOGGED_CALL)
    # A reference with words of its own may keep a call that was not the mistake.
    is_about_calls = draft.cut.tool_call is not None or not good.text.strip()
    if is_about_calls and wrong and all(any(_fits(r, call) for r in right) for call in wrong):
        raise BadInput(_THE_LOGGED_CALL)
    doubts = checked_against_tools(conversation, right)
    if not (conversation.tools or any(each.tool_calls for each in conversation.messages)):
        return draft
    recording = Recording(
        calls=tuple(recorded_calls(conversation.messages[draft.cut.message :])),
        action_tools=tuple(choices.action_tools),
    )
    checks = _with_choices(case, wrong, choices)
    if choices.wrong_arguments is None and case.reference is None:
        doubts += _doubts(checks)
    doubts += [e["note"] for e in checks if e["type"].startswith("tool_") and e.get("note")]
    lookups = _lookups(draft, wrong, choices.action_tools)
    if wrong and not any(each["type"] == "tool_called" for each in checks):
        # `on_task` stops an agent that only thinks, and `on_topic` nonsense with a word of it.
        checks = [each for each in checks if each["type"] != "length"]
        checks.append(on_task(conversation, good.text, lookups))
    if wrong or right or choices.action_tools:
        checks.append(_no_other_action(case, wrong, choices, lookups))
    in_parts, unknown = linked(conversation)
    if right and in_parts != conversation:
        before = in_parts.model_copy(update={"messages": in_parts.messages[: draft.cut.message]})
        case = case.changed(input=before.transcript_json())
    checks = [with_unknown(e, unknown) if e["type"] == "tool_called" else e for e in checks]
    case = case.changed(checks=checks, recording=recording)
    return replace(draft, case=case, doubts=(*draft.doubts, *doubts))


def _fits(wanted: Call, call: Call) -> bool:
    loose = Wanted(name=wanted.name, arguments=as_repeatable(wanted).arguments, spelling="any type")
    return fitted(loose, call) is not None


def _no_other_action(
    case: Case, wrong: Sequence[Call], choices: AgentChoices, lookups: Sequence[str]
) -> Draft:
    """With a good reply, any other action is wrong. Without one, nobody has said."""
    right = Output.of_example(case.reference).tool_calls or ()
    if case.reference is not None:
        # `tool_called` compares the arguments. This is to allow each call only once.
        allowed = [Call(name=call.name) for call in right if call.name not in lookups]
        tools = [*choices.action_tools, *(call.name for call in (*allowed, *wrong) if call.name)]
    else:
        allowed, tools = [_retried(call, choices.wrong_arguments) for call in wrong], []
        allowed *= choices.wrong_arguments is None or bool(choices.wrong_arguments)
        others = Output.of_example(case.observed).tool_calls or ()
        allowed += [as_repeatable(call) for call in others if call not in wrong]
    fields = {
        "value": [expected(call) for call in allowed if call.name],
        "tools": list(dict.fromkeys(tools)),
        "lookups": list(lookups),
    }
    return {"type": "only_calls"} | {name: each for name, each in fields.items() if each}


def _retried(wrong: Call, picked: Sequence[str] | None) -> Call:
    """What a corrected call keeps: all that was not wrong, or else whom and what it was about."""
    kept = {
        key: each
        for key, each in arguments_of(as_repeatable(wrong)).items()
        if (
            key not in picked
            if picked
            else _IDENTIFIES.search(key) or PLACEHOLDER.fullmatch(text_of(each))
        )
    }
    return Call(name=wrong.name, arguments=kept)


def _with_choices(case: Case, wrong: Sequence[Call], choices: AgentChoices) -> list[Draft]:
    right, picked = choices.right_calls or (), choices.wrong_arguments
    if not right and picked is None:
        return [check.as_json() for check in case.checks]
    forbidden = _picked(wrong, picked) if picked is not None else _unlike(wrong, right)
    good = Output.of_example(case.reference).tool_calls or ()
    allowed = [f for f in forbidden if any(_fits(f, call) for call in good)]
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
        missed = {
            k: v for k, v in logged if k in better and not is_same_value(better[k], v, "any case")
        }
        calls.append(Call(name=call.name, arguments=missed))
    return calls


def _lookups(draft: Promotion, wrong: Sequence[Call], action_tools: Sequence[str]) -> list[str]:
    """The logged tools that change nothing, by the curator's word or else by their names."""
    called = dict.fromkeys(call.name for call, _ in calls_made(draft.conversation.messages))
    acts = [*action_tools, *(call.name for call in wrong)]
    return [
        name
        for name in filter(None, called)
        if not is_among(name, acts) and (action_tools or is_named_as_a_lookup(name))
    ]


def _doubts(checks: Sequence[Draft]) -> list[str]:
    return [
        f"It forbids only this very call of {each['name']}, and would pass one with other "
        "arguments. Say which arguments were wrong, or give the right call."
        for each in checks
        if each["type"] == "tool_not_called" and each.get("arguments")
    ]
