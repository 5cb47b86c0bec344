"""Rebuilds the history of a call that sent only what was new, and tidies parallel tool calls."""

import re
from typing import Any, NamedTuple

from curation.logs.files.field_names import first
from curation.logs.normalize.content import Turn, turn_key, without_system

# A tracer logs an argument that was left out as the SDK prints it, such as <openai.Omit object>.
_ID = re.compile(r"(?!NOT_GIVEN$|None$|null$)[^\s<]{1,1000}")


class Links(NamedTuple):
    """The ids by which the Responses API finds the history that it keeps for a client."""

    response: str | None = None
    previous: str | None = None
    conversation: str | None = None

    def completed_by(self, other: "Links") -> "Links":
        return Links(*(own or its for own, its in zip(self, other, strict=True)))


NO_LINKS = Links()


def links_in(request: Any, response: Any) -> Links:
    return Links(
        _id_at([response], "id"),
        _id_at([request, response], "previous_response_id"),
        _id_at([request, response], "conversation.id", "conversation"),
    )


def _id_at(holders: list[Any], *paths: str) -> str | None:
    values = (first(holder, *paths) for holder in holders)
    return next((each for each in values if isinstance(each, str) and _ID.fullmatch(each)), None)


def last_calls(messages: list[Turn]) -> list[str]:
    """Return the ids of the calls that a conversation ends with, whether or not they have run."""
    for turn in reversed(messages):
        if turn["role"] != "tool":
            return [call["id"] for call in turn.get("tool_calls", ())]
    return []


def stray_results(prompt: list[Turn]) -> list[str]:
    """Return the call ids of the last results in a prompt, if the prompt lacks their calls."""
    found: list[str] = []
    for turn in reversed(prompt):
        if turn["role"] == "assistant":
            return []
        if turn["role"] == "tool":
            found.insert(0, turn.get("tool_call_id") or "")
        elif found:
            break
    return found


def continued(history: list[Turn], prompt: list[Turn]) -> list[Turn]:
    """Return all that the model saw. A tracer may have logged some of the history again."""
    earlier, sent = without_system(history), without_system(prompt)
    if not earlier or not sent:
        return history + sent
    replies = [turn_key(turn) for turn in sent if turn["role"] == "assistant"]
    last = turn_key(earlier[-1])
    if replies and turn_key(sent[0]) == last:
        return history + sent[1:]
    if replies and (last in replies or turn_key(sent[0]) == turn_key(earlier[0])):
        return with_reasoning(prompt, history)
    waiting = last_calls(history)
    answers = (place for place, turn in enumerate(sent) if turn.get("tool_call_id") in waiting)
    # The AI SDK sends the question again, and only a reference in place of the calls.
    if turn_key(sent[0]) == turn_key(earlier[0]):
        sent = sent[next(answers, 0) :]
    while sent[0]["role"] == "tool" and history[-1]["role"] == "tool" and waiting:
        history = history[:-1]  # These results came from the tools' own spans.
    return history + sent


def with_reasoning(later: list[Turn], earlier: list[Turn]) -> list[Turn]:
    """Copy each reply's reasoning into the later history, since clients seldom send it back."""
    thoughts = {turn_key(turn): turn["reasoning"] for turn in earlier if turn.get("reasoning")}
    if not thoughts:
        return later
    return [{"reasoning": thoughts.get(turn_key(turn))} | turn for turn in later]


def calls_together(messages: list[Turn]) -> list[Turn]:
    """Put parallel calls into one message, for tracers that make a message of each."""
    turns: list[Turn] = []
    for turn in messages:
        only_calls = turn.get("tool_calls") and not turn["content"] and not turn.get("reasoning")
        if only_calls and turns and turns[-1].get("tool_calls"):
            turns[-1] = turns[-1] | {"tool_calls": [*turns[-1]["tool_calls"], *turn["tool_calls"]]}
        else:
            turns.append(turn)
    return turns


def results_matched(messages: list[Turn]) -> list[Turn]:
    """Link results to their calls in order, for tracers that log the two under different ids."""
    answered = {turn.get("tool_call_id") for turn in messages}
    made = {call["id"] for turn in messages for call in turn.get("tool_calls", ())}
    waiting: list[str] = []
    turns = []
    for turn in messages:
        if calls := turn.get("tool_calls"):
            waiting = [call["id"] for call in calls if call["id"] not in answered]
        elif turn["role"] == "tool" and waiting and turn.get("tool_call_id") not in made:
            turn = turn | {"tool_call_id": waiting.pop(0)}
        turns.append(turn)
    return turns
