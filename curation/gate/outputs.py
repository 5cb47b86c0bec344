"""An application's outputs, from a file or from a reply. They are raw, and stay in memory."""

from collections.abc import Iterator
from typing import Any

from curation.errors import BadInput
from curation.logs.entries import Unreadable
from curation.logs.files import InputFile
from curation.logs.json_values import decoded_cell
from curation.logs.names import first, plain_name
from curation.logs.replies import calls_in, reply_in
from curation.logs.tables import read_records
from curation.model.output import Call, Output

UNREADABLE = "the output "  # How the cause begins where a reply came and could not be read.
NO_OUTPUT = "the application gave no output"
REPORTED_ERROR = "the application reported an error"

_BLANKS = " \t\r\n\xa0\u200b\u3000\ufeff"
_FIELDS = frozenset(Output.model_fields)
_FIELD_SPELLED = {plain_name(name): name for name in _FIELDS}


class NoOutput(Output):
    """An attempt that errored. `cause` is in our words, and `error` may be the application's."""

    cause: str


def no_output(cause: str, message: str = "") -> NoOutput:
    return NoOutput(cause=cause, error=message or cause)


def cause_of(output: Output) -> str | None:
    """Why there is nothing to check, in words that quote nothing. None if there is something."""
    if isinstance(output, NoOutput):
        return output.cause
    if output.error is not None:
        return REPORTED_ERROR
    said = output.said
    is_blank = said is None or (isinstance(said, str) and not said.strip(_BLANKS))
    return NO_OUTPUT if is_blank and not output.tool_calls else None


def read_output(fields: dict[str, Any], where: str = "The output") -> Output:
    """One attempt, with the answer and the tool calls taken out of the message that held them."""
    try:
        reply = reply_in(fields.get("output"))
    except Unreadable as fault:
        cause = f"{UNREADABLE}{fault}"
        return NoOutput.checked(
            {"id": fields.get("id", ""), "error": cause, "cause": cause}, where=where
        )
    calls = calls_in(fields.get("tool_calls"))
    output = Output.checked(fields | {"output": reply.said, "tool_calls": calls}, where=where)
    if reply.calls is None:
        return output
    # A line's own list may repeat the message's calls, and cannot deny them.
    listed = output.tool_calls or ()
    more = (call for call in map(Call.model_validate, reply.calls) if call not in listed)
    return output.model_copy(update={"tool_calls": (*listed, *more)})


def read_outputs(file: InputFile, encoding: str | None = None) -> Iterator[Output]:
    """A line for each attempt. A line that cannot be read stops the run: it might be a failure."""
    for line, record in read_records(file, ("id",), encoding) if file.size else ():
        where, fields = f"{file.name}, line {line}", _fields_of(record)
        if fields.get("id") in (None, ""):
            raise BadInput(f"{where}: it has no id. Give the id of the case that was run.")
        if fields.keys().isdisjoint(("output", "error", "tool_calls")):
            raise BadInput(f'{where}: it has neither "output" nor "error". Give one of them.')
        yield read_output(fields, where)


def _fields_of(record: dict[str, Any]) -> dict[str, Any]:
    """A table's header is spelled freely, and its cells are text, empty where nothing is known."""
    fields = record
    if not record.keys() <= _FIELDS:
        fields = {_FIELD_SPELLED.get(plain_name(name), name): v for name, v in record.items()}
        fields |= record
    for name, value in fields.items():
        if isinstance(value, str) and name != "output":
            cell = value.strip()
            is_list = name in ("tool_calls", "documents")
            fields[name] = (decoded_cell(cell) if is_list else cell) or None
    return fields


def output_from(reply: Any) -> Output:
    """What a function returned or an endpoint sent: the output, alone or as a line has it."""
    if not isinstance(reply, dict):
        fields = {"output": reply}
    elif reply.get("object") in ("chat.completion", "response"):
        fields = _of_an_openai_reply(reply)
    elif "output" in reply or reply.keys() == {"error"} or _is_provider_error(reply):
        fields = reply | {"id": ""}
    else:
        fields = {"output": reply}
    try:
        return read_output(fields, "the reply cannot be read")
    except BadInput as error:
        return no_output(str(error))


def _is_provider_error(reply: dict[str, Any]) -> bool:
    return reply.get("type") == "error" and isinstance(reply.get("error"), dict)


def _of_an_openai_reply(reply: dict[str, Any]) -> dict[str, Any]:
    choices = reply.get("choices")
    is_empty = reply["object"] == "chat.completion" and not (
        isinstance(choices, list) and choices and first(choices[0], "message")
    )
    return {
        "output": None if is_empty else reply,
        "error": reply.get("error"),
        "tokens": first(reply, "usage.total_tokens"),
        "model": reply.get("model"),
        "fingerprint": reply.get("system_fingerprint"),
    }
