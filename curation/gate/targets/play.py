"""Plays a case's recording to an agent: the user's turns, and the results of its tool calls.

The agent is called once for each step, with all the messages so far, so it needs no backend.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from curation.checks.arguments import free_text_in, is_same_value, without_sentences
from curation.checks.attempt import CannotCheck, listed_messages
from curation.checks.call_matching import fitted
from curation.checks.kinds.actions import Actions, is_among
from curation.checks.kinds.tool_use import CallCheck
from curation.gate.agent_runs import Turn, after, run_of
from curation.gate.outputs import UNREADABLE, WrappedOutput, cause_of, no_output
from curation.golden.case import Case
from curation.golden.recording import RecordedCall, Recording
from curation.logs.files.records import Unreadable
from curation.logs.normalize.messages import are_messages, read_messages
from curation.logs.replies import reply_in
from curation.model.json_line import text_of
from curation.model.output import Call, Output
from curation.model.tool_results import calls_with_results

# Gives the user's next turn from the case and the turns since its input, or None at the end.
User = Callable[[Case, Sequence[Turn]], str | None]

NO_RECORDING = "Error: there is no recorded result for this call."
_SPARE_STEPS = 20


def recorded_user(case: Case, turns: Sequence[Turn]) -> str | None:
    script = case.recording.user if case.recording else ()
    return next(iter(script[sum(turn["role"] == "user" for turn in turns) :]), None)


class Play:
    """One attempt at a case. Call the agent on `step` and `take` its output, until `step` is None.

    A case without a recording takes one step, whose output is left as it is.
    """

    def __init__(self, case: Case, user: User | None = None) -> None:
        self._case, self._recording = case, case.recording or Recording()
        self._is_whole = case.is_whole_run
        self._user = user if user and self._is_whole else recorded_user
        self._given = listed_messages(case.input) or []
        self._unused = list(self._recording.calls)
        self._used = _recorded_in(self._given) if case.recording else []
        self._turns: list[Turn] = []
        self._outputs: list[Output] = []
        self._unrecorded: list[int] = []
        self._unfinished = ""
        self.step: Case | None = case

    def take(self, output: Output) -> None:
        self._outputs.append(output)
        self.step = None
        if self._case.recording is None or cause_of(output):
            return
        try:
            self._turns += _turns_in(output, [*self._given, *self._turns])
            goes_on = not _is_doubtful(output) and self._respond()
        except Unreadable as fault:
            self._outputs.append(no_output(f"{UNREADABLE}{fault}"))
        except CannotCheck as fault:
            self._outputs.append(no_output(str(fault)))
        else:
            self.step = self._next_step() if goes_on else None

    def output(self) -> Output:
        last = self._outputs[-1]
        if self._case.recording is None or cause_of(last):
            return last
        is_one_step = len(self._outputs) == 1 and not self._is_whole and not self._unrecorded
        messages = tuple(each for each in (*self._given, *self._turns) if isinstance(each, dict))
        if is_one_step and _messages_in(last) is None:
            is_wrapped = isinstance(last, WrappedOutput)
            return last.model_copy(update={"messages": messages}) if is_wrapped else last
        fields: dict[str, Any] = {name: self._sum(name) for name in _AMOUNTS}
        fields["messages"] = messages
        fields["line"] = {"output": [getattr(each, "line", each.output) for each in self._outputs]}
        fields["unfinished"] = self._unfinished or getattr(last, "unfinished", "")
        return run_of(self._turns, last, steps=None, unrecorded=tuple(self._unrecorded), **fields)

    def _respond(self) -> bool:
        """Add the tools' results or the user's next turn. False if the run ends here."""
        calls = calls_with_results(self._turns)
        waiting = [(place, each) for place, each in enumerate(calls) if each["result"] is None]
        if not waiting:
            said = self._user(self._case, self._turns)
            self._turns += [] if said is None else [{"role": "user", "content": said}]
            return said is not None
        acts = [self._is_an_action(each["function"]["name"]) for _, each in waiting]
        if any(acts) and not self._is_whole:
            return False
        for (place, each), is_an_action in zip(waiting, acts, strict=True):
            call = Call.model_validate(each)
            if (result := self._result_of(call)) is None:
                self._unrecorded.append(place)
                # Nobody knows what this would have changed, so it counts as done and ends the run.
                if is_an_action:
                    return False
            answer = NO_RECORDING if result is None else result
            self._turns.append(
                {"role": "tool", "content": answer, "tool_call_id": each["id"], "name": call.name}
            )
        return True

    def _is_an_action(self, tool: str) -> bool:
        kind = Actions if self._is_whole else CallCheck
        checks = (check for check in self._case.checks if isinstance(check, kind))
        return is_among(tool, self._recording.action_tools) or any(c.is_about(tool) for c in checks)

    def _result_of(self, call: Call) -> str | None:
        """The next result recorded for this call, or else the last one that it was given."""
        for is_same in (_is_same_call, _is_same_but_for_free_text, self._is_same_action):
            for each in (*self._unused, *reversed(self._used)):
                if is_same(each, call):
                    if each in self._unused:
                        self._unused.remove(each)
                        self._used.append(each)
                    return each.result
        return None

    def _is_same_action(self, recorded: RecordedCall, call: Call) -> bool:
        """Whether both may be one expected action. The check then says whether it is right."""
        logged = Call(name=recorded.name, arguments=recorded.arguments)
        checks = (check for check in self._case.checks if isinstance(check, Actions))
        expected = (without_sentences(each.as_call()) for check in checks for each in check.value)
        return any(fitted(each, logged) and fitted(each, call) for each in expected)

    def _next_step(self) -> Case | None:
        most = 2 * (len(self._recording.calls) + len(self._recording.user)) + _SPARE_STEPS
        if len(self._outputs) >= most:
            self._unfinished = f"the run had not ended after {most} steps"
            return None
        given, messages = self._case.input, [*self._given, *self._turns]
        grown = given | {"messages": messages} if isinstance(given, dict) else messages
        return self._case.model_copy(update={"input": grown})

    def _sum(self, name: str) -> float | None:
        amounts = [getattr(each, name) for each in self._outputs]
        return None if None in amounts else math.fsum(amounts)


_AMOUNTS = ("latency_ms", "tokens", "cost_usd")


def _is_doubtful(output: Output) -> bool:
    is_wrapped = isinstance(output, WrappedOutput)
    return is_wrapped and any(vars(output)[k] for k in ("error_keys", "unfinished", "is_no_answer"))


def _recorded_in(messages: list[Any]) -> list[RecordedCall]:
    try:
        answered = (e for e in calls_with_results(read_messages(messages)) if e["result"])
    except Unreadable:
        return []
    pairs = ((Call.model_validate(each), each["result"]) for each in answered)
    return [RecordedCall(name=c.name, arguments=c.arguments, result=r) for c, r in pairs if c.name]


def _is_same_call(recorded: RecordedCall, call: Call, ignored: Sequence[str] = ()) -> bool:
    def stated(arguments: Any) -> Any:
        if not isinstance(arguments, dict):
            return arguments
        return {k: each for k, each in arguments.items() if each is not None and k not in ignored}

    return recorded.name == call.name and is_same_value(
        stated(recorded.arguments), stated(call.arguments), "any type"
    )


def _is_same_but_for_free_text(recorded: RecordedCall, call: Call) -> bool:
    return _is_same_call(recorded, call, free_text_in(recorded.arguments))


def _messages_in(output: Output) -> list[Any] | None:
    """The messages of an agent that returned several, because it ran some tools itself."""
    line = getattr(output, "line", None)
    messages = listed_messages(line.get("output") if line else output.output)
    return messages if are_messages(messages) else None


def _turns_in(output: Output, sent: Sequence[Any]) -> list[Turn]:
    """What one output adds to the conversation."""
    if (messages := _messages_in(output)) is not None:
        return after(sent, read_messages(messages))
    made = output.tool_calls or ()
    calls = [
        {
            "id": f"call_{len(sent)}_{number}",
            "type": "function",
            "function": {"name": call.name, "arguments": text_of(call.arguments)},
        }
        for number, call in enumerate(made, 1)
    ]
    reply = {"role": "assistant", "content": output.text}
    if not calls:
        return [reply]
    line = getattr(output, "line", None) or {"output": output.output}
    if not output.text.strip() or reply_in(line.get("output")).calls:
        return [reply | {"tool_calls": calls}]
    # Calls that are listed beside an answer are ones that the application has already run.
    results = (
        {"role": "tool", "content": "Error" if c.failed else c.doubt, "tool_call_id": each["id"]}
        for c, each in zip(made, calls, strict=True)
    )
    return [{"role": "assistant", "content": "", "tool_calls": calls}, *results, reply]
