"""Drafts a case for a whole run of an agent, which must take the same actions and no others."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import Any

from curation.checks.kinds.actions import Actions, is_among
from curation.checks.kinds.on_task import is_thinking
from curation.checks.running import run_checks
from curation.errors import BadInput
from curation.golden.case import LONGEST_ID, Case
from curation.golden.cases.agent_choices import (
    AgentChoices,
    as_message,
    calls_made,
    checked_against_tools,
    recorded_calls,
    tool_names,
)
from curation.golden.cases.call_drafts import arguments_of, as_repeatable, expected, on_free_text
from curation.golden.cases.optional_keys import optional_keys
from curation.golden.cases.promotion import Promotion, promote
from curation.golden.cases.request_words import on_task
from curation.golden.cases.reviews import Review, reply_indexes
from curation.golden.cases.value_links import linked, with_unknown
from curation.golden.recording import RecordedCall, Recording
from curation.model.conversation import Conversation, Message, Transcript
from curation.model.output import Call, Output

# The log has no result for an action that the curator added, and the run must go on after it.
_DONE = '{"status": "ok"}'
_UNREVIEWED = "It has not passed review, so nobody has said that its actions are the right ones."
_UNKNOWN_NAMES = (
    "The log does not show which of the user's names each action holds, so the case can fail a run "
    "but cannot pass one. Put the right placeholder in the place of each UNKNOWN_NAME."
)


def logged_actions(conversation: Transcript, tools: Sequence[str]) -> list[Call]:
    """The successful calls of these tools, without their free-text arguments."""
    made = (call for call, _ in calls_made(conversation.messages[_first_reply(conversation) :]))
    return [as_repeatable(call) for call in made if not call.failed and is_among(call.name, tools)]


def draft_run(
    conversation: Conversation,
    review: Review | None,
    everywhere: Sequence[Review],
    choices: AgentChoices,
) -> Promotion:
    """Draft from a run that passed review, or from another with its actions corrected."""
    failed = tuple(dict.fromkeys(key for each in everywhere for key in each.failed))
    passed = bool(review and review.passed and not failed)
    is_suspect = not passed and bool(failed or any(each.reason for each in everywhere))
    _refuse_unfit(conversation, choices, is_suspect=is_suspect)
    doubts = checked_against_tools(conversation, choices.right_calls or ())
    conversation, unknown = linked(conversation)
    cut = _first_reply(conversation)
    step = promote(conversation, review, everywhere, message=cut)
    rest, tools = conversation.messages[cut:], choices.action_tools
    said = "\n".join(m.content for m in rest if m.role == "assistant" and m.content)
    logged = as_message(said, [call for call, _ in calls_made(rest) if not call.failed])
    right = choices.right_calls
    lookups = _lookups(rest, tools, _marked_calls(conversation, everywhere))
    taken = [call for call, _ in calls_made(rest) if is_among(call.name, tools) and not call.failed]
    actions = list(map(as_repeatable, taken if right is None else right))
    kept = [call for call in taken if as_repeatable(call) in actions]
    note = on_free_text([*kept, *(right or ())])
    due = [expected(call) | _optional(call, conversation, tools) for call in actions]
    value = with_unknown(due, unknown)
    checks: list[dict[str, Any]] = [
        {"type": "actions", "tools": list(tools), "value": value} | note
    ]
    if not actions:
        # Doing nothing at all changes nothing either, so the run must show that it did the work.
        checks[0] |= {"lookups": list(map(expected, lookups))} if lookups else {}
        checks.append(on_task(conversation, said if right is None else "", lookups=["*"]))
    reference = logged if passed else None
    if right is not None:
        reference = as_message("", right) or None
    case = step.case.changed(
        id=f"{step.case.id.rpartition('-m')[0][: LONGEST_ID - 4]}-run",
        checks=checks,
        reference=reference,
        observed=logged if passed or right is not None else None,
        recording=_recording(rest, actions),
        source=step.case.source.model_copy(update={"failed": failed}),
    )
    if is_suspect and _passes_its_actions(case):
        raise BadInput(
            f"These are the actions that {conversation.id} took, so the case would not catch its "
            "failure. Change them, or draft a case of the reply that went wrong."
        )
    reason = f"It failed review on {', '.join(failed)}." if failed else step.reason
    doubts += [_UNREVIEWED] * (not passed and right is None) + [*note.values()]
    doubts += [_UNKNOWN_NAMES] * (value != due)
    return Promotion(case, conversation, review, step.cut, reason, doubts=tuple(doubts))


def unused_patterns(conversations: Sequence[Transcript], patterns: Sequence[str]) -> list[str]:
    """The patterns that fit no tool of these conversations, and so may be misspelt."""
    names = {name for conversation in conversations for name in tool_names(conversation)}
    return [each for each in patterns if not any(is_among(name, [each]) for name in names)]


def _refuse_unfit(conversation: Conversation, choices: AgentChoices, *, is_suspect: bool) -> None:
    if not choices.action_tools or not all(map(str.strip, choices.action_tools)):
        raise BadInput(
            "A whole run needs the tools that change something.",
            hint="Name them with --action-tool, such as 'cancel_*'.",
        )
    if choices.wrong_arguments is not None:
        raise BadInput("Wrong arguments belong to one step. For a whole run, give the right calls.")
    if is_suspect and choices.right_calls is None:
        raise BadInput(
            f"{conversation.id} failed review or was flagged, so its actions need correcting.",
            hint="Give each right action with --right-call, or say --no-actions.",
        )
    if not all(is_among(call.name, choices.action_tools) for call in choices.right_calls or ()):
        raise BadInput("Each right call must be to one of the tools that change something.")


def _first_reply(conversation: Transcript) -> int:
    """The first reply to the user. A greeting before it stays in the input."""
    roles, replies = [each.role for each in conversation.messages], reply_indexes(conversation)
    if not replies:
        raise BadInput("This conversation has no reply, so there is nothing to make a case of.")
    return next((index for index in replies if "user" in roles[:index]), replies[0])


def _marked_calls(conversation: Conversation, reviews: Sequence[Review]) -> list[Call]:
    marks = (each.mark for each in reviews if each.failed and each.mark)
    return [call for m in marks for call, _ in calls_made([conversation.messages[m.message]])]


def _optional(action: Call, conversation: Conversation, tools: Sequence[str]) -> dict[str, Any]:
    """A result that comes after an action may only echo it, so it shows nothing."""
    worked = (each for each in calls_made(conversation.messages) if not each[0].failed)
    before = takewhile(lambda each: as_repeatable(each[0]) != action, worked)
    keys = optional_keys(action, [r for c, r in before if r and not is_among(c.name, tools)])
    return {"optional": keys} if keys else {}


def _lookups(rest: Sequence[Message], tools: Sequence[str], wrong: Sequence[Call]) -> list[Call]:
    """The calls that found something out, and that another run could repeat."""
    found: list[Call] = []
    # A call on which the good run ends, such as a hand-over, was its answer and no lookup.
    last = max(index for index, each in enumerate(rest) if each.role == "assistant")
    for call, result in calls_made(rest[:last]):
        repeatable = as_repeatable(call)
        is_a_lookup = result and not (is_among(call.name, tools) or is_thinking(call.name))
        is_all_prose = call.arguments and not arguments_of(repeatable)
        if is_a_lookup and not (call.failed or is_all_prose or call in wrong):
            found += [repeatable] * (repeatable not in found)
    return found


def _recording(rest: Sequence[Message], actions: Sequence[Call]) -> Recording:
    # The user's last words got no reply in the log, so they ask for none.
    last = max(index for index, each in enumerate(rest) if each.role == "assistant")
    turns: list[str] = []
    for before, message in pairwise(rest[:last]):
        if message.role == "user":
            joined = [turns.pop()] if before.role == "user" else []
            turns.append("\n\n".join([*joined, message.content]))
    done = [
        as_repeatable(c) for c, result in calls_made(rest) if result is not None and not c.failed
    ]
    added = (
        RecordedCall(name=call.name, arguments=call.arguments, result=_DONE)
        for call in actions
        if as_repeatable(call) not in done
    )
    return Recording(user=tuple(turns), calls=(*recorded_calls(rest), *added))


def _passes_its_actions(case: Case) -> bool:
    checks = [check for check in case.checks if isinstance(check, Actions)]
    return run_checks(case, Output.of_example(case.observed), checks)[0].outcome != "fail"
