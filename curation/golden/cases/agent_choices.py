"""What a curator says about an agent's conversation, to draft a step or a whole run from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from pydantic import JsonValue

from curation.checks.attempt import at_path
from curation.errors import BadInput
from curation.golden.recording import RecordedCall
from curation.model.conversation import Message, Transcript
from curation.model.json_line import text_of
from curation.model.output import Call, parsed_json
from curation.model.tool_results import calls_with_results


@dataclass(frozen=True)
class AgentChoices:
    """`action_tools` are patterns of the tools that change something.

    `right_calls` are what the agent should have done: in a whole run, all of its actions.
    `wrong_arguments` made a step's call wrong, and with none, any call of that tool is.
    For both, None means that the curator did not say.
    """

    whole_run: bool = False
    action_tools: Sequence[str] = ()
    right_calls: Sequence[Call] | None = None
    wrong_arguments: Sequence[str] | None = None


NO_CHOICES = AgentChoices()


def parse_call(written: str) -> Call:
    """Read a tool's name and then its arguments as JSON, such as `refund {"amount": 20}`."""
    name, brace, rest = written.strip().partition("{")
    arguments = parsed_json(brace + rest) if brace else {}
    if len(name.split()) != 1 or not isinstance(arguments, dict):
        raise BadInput(
            'Write a call as its tool and its arguments in JSON, such as refund {"amount": 20}.'
        )
    return Call(name=name.strip(), arguments=arguments)


def as_message(text: str, calls: Sequence[Call]) -> JsonValue:
    """A reply with these calls, as `reference` and `observed` hold it."""
    if not calls:
        return text
    functions = ({"name": call.name, "arguments": text_of(call.arguments)} for call in calls)
    listed: list[JsonValue] = [
        {"id": f"call_{number}", "type": "function", "function": dict(function)}
        for number, function in enumerate(functions, 1)
    ]
    return {"role": "assistant", "content": text, "tool_calls": listed}


def calls_made(messages: Sequence[Message]) -> list[tuple[Call, str | None]]:
    """Each call in these messages, with its result if the log has one."""
    made = calls_with_results(message.as_json() for message in messages)
    return [(Call.model_validate(each), each["result"]) for each in made]


def tool_names(conversation: Transcript) -> list[str]:
    """The tools that the agent called or was offered."""
    called = (call.name for call, _ in calls_made(conversation.messages))
    return list(filter(None, dict.fromkeys([*called, *map(_name_of, conversation.tools)])))


def _name_of(tool: dict[str, JsonValue]) -> str:
    return Call.model_validate({"name": ""} | tool).name


def checked_against_tools(conversation: Transcript, right: Sequence[Call]) -> list[str]:
    """Refuse a right call that no agent could make. If the log lists no tools, give doubts."""
    names, doubts = tool_names(conversation), []
    offered = {_name_of(tool): tool for tool in conversation.tools}
    for call in right:
        if call.name not in names:
            near = "".join(f" Did you mean {e}?" for e in get_close_matches(call.name, names, 1))
            if offered and "" not in offered:
                raise BadInput(f"The agent has no tool named {call.name}.{near}")
            doubts.append(f"The log shows no tool named {call.name}, so check its spelling.{near}")
        tool = offered.get(call.name, {})
        for path in ("function.parameters", "parameters", "input_schema"):
            known = at_path(tool, f"{path}.properties")
            is_open = at_path(tool, f"{path}.additionalProperties") is True
            if isinstance(known, dict) and known and isinstance(call.arguments, dict):
                for key in () if is_open else sorted(call.arguments.keys() - known.keys()):
                    there = ", ".join(known)
                    raise BadInput(f"{call.name} has no argument {key}. It has: {there}.")
    return doubts


def recorded_calls(messages: Sequence[Message]) -> list[RecordedCall]:
    return [
        RecordedCall(name=call.name, arguments=call.arguments, result=result)
        for call, result in calls_made(messages)
        if call.name and result is not None
    ]
