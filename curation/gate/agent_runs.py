"""An agent's run of several messages as one output, whether it was played or came finished."""

from collections.abc import Sequence
from typing import Any

from curation.checks.attempt import Attempt, listed_messages
from curation.checks.base import Check
from curation.checks.differences import ReleaseValues
from curation.checks.kinds.tool_use import CallCheck
from curation.gate.outputs import FinishedRun, WrappedOutput
from curation.golden.case import Case
from curation.logs.normalize.call_errors import is_error_reply
from curation.model.output import Call, Output
from curation.model.tool_results import calls_with_results

Turn = dict[str, Any]
_MAX_IN_A_PATH = 12


class AgentRun(WrappedOutput):
    """`unrecorded` holds the places of the calls for which the case had no result."""

    unrecorded: tuple[int, ...] = ()


def run_of(turns: Sequence[Turn], last: Output, **more: Any) -> AgentRun:
    """The agent's replies and calls in `turns`, with the other fields of `last`."""
    spoken = [turn for turn in turns if turn["role"] == "assistant"]
    replies = [turn for turn in spoken if turn is spoken[-1] or not turn.get("tool_calls")]
    texts = [turn["content"] for turn in replies if turn.get("content")]
    asides = (turn["content"] for turn in spoken if turn.get("content") and turn not in replies)
    fields: dict[str, Any] = {
        "output": "\n".join(texts),
        "tool_calls": tuple(map(Call.model_validate, calls_with_results(turns))),
        "aside": (*asides, *getattr(last, "aside", ())),
        "line": {"output": spoken},
        "is_no_answer": getattr(last, "is_no_answer", False)
        or any(map(is_error_reply, texts[-1:])),
    }
    return AgentRun.model_construct(**vars(last) | fields | more)


def after(given: Sequence[Any], turns: Sequence[Turn]) -> list[Turn]:
    """`turns` without the `given` messages, if they begin with those.

    One side may be redacted, so messages are compared by their role and number of calls.
    """

    def shape(messages: Sequence[Any]) -> list[tuple[object, int]]:
        spoken = (each for each in messages if isinstance(each, dict) and _is_spoken(each))
        return [(each.get("role"), len(each.get("tool_calls") or ())) for each in spoken]

    before, turns = shape(given), list(filter(_is_spoken, turns))
    return turns[len(before) :] if shape(turns[: len(before)]) == before else turns


def _is_spoken(message: Turn) -> bool:
    return message.get("role") not in ("system", "developer")


def for_case(output: Output, case: Case) -> Output:
    """The output to check. The calls in a case's own input are not the agent's doing."""
    if not isinstance(output, FinishedRun):
        return output
    given = listed_messages(case.input) or [{"role": "user", "content": case.input}]
    turns = after(given, _without_examples(output.turns, given))
    return run_of(turns, output, messages=output.turns)


def _without_examples(turns: Sequence[Turn], given: Sequence[Any]) -> Sequence[Turn]:
    """What comes before the case's first message is a prompt's examples, and no answer."""
    first = next((each for each in given if isinstance(each, dict) and _is_spoken(each)), {})
    opening = first.get("role"), first.get("content")
    starts = (n for n, turn in enumerate(turns) if (turn["role"], turn.get("content")) == opening)
    start = next(starts, 0)
    # A call may have been real, so it is never left out.
    return turns if any(turn.get("tool_calls") for turn in turns[:start]) else turns[start:]


def why_unrecorded(output: Output, known: ReleaseValues) -> str:
    if not isinstance(output, AgentRun) or not output.unrecorded:
        return ""
    place = output.unrecorded[0]
    return f"call {place + 1}, to {_names(output, known)[place]}, has no recording"


def path_of(attempt: Attempt, failed: Check, known: ReleaseValues) -> str:
    """The tools that a run called, in order, with the place where it failed a check."""
    run = attempt.output
    if not isinstance(run, AgentRun):
        return ""
    place = failed.left_path_at(attempt) if isinstance(failed, CallCheck) else None
    steps = []
    for at, (name, call) in enumerate(zip(_names(run, known), run.tool_calls or (), strict=True)):
        is_unrecorded = at in run.unrecorded
        marks = {
            "failed": call.failed and not is_unrecorded,
            "no recording": is_unrecorded,
            "left the path here": at == place,
        }
        remarks = ", ".join(mark for mark, applies in marks.items() if applies)
        steps.append(f"{name} ({remarks})" if remarks else name)
    if place is None:
        steps.append("end (left the path here)" if isinstance(failed, CallCheck) else "end")
    end = len(steps) if place is None else place + 1
    start = max(0, end - _MAX_IN_A_PATH)
    return " → ".join([*["…"] * bool(start), *steps[start:end], *["…"] * (end < len(steps))])


def _names(run: Output, known: ReleaseValues) -> list[str]:
    return [call.name if call.name in known else "another tool" for call in run.tool_calls or ()]
