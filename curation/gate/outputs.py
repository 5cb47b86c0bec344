"""An application's outputs, from a file or from a reply. They are raw, and stay in memory."""

from collections.abc import Iterator
from typing import Any

from curation.errors import BadInput
from curation.logs.files import InputFile
from curation.logs.json_values import decoded_cell
from curation.logs.names import plain_name
from curation.logs.tables import read_records
from curation.model.output import Output

NO_OUTPUT = "the application gave no output"
REPORTED_ERROR = "the application reported an error"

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
    return NO_OUTPUT if output.output is None and not output.tool_calls else None


def read_outputs(file: InputFile, encoding: str | None = None) -> Iterator[Output]:
    """A line for each attempt. A line that cannot be read stops the run: it might be a failure."""
    for line, record in read_records(file, ("id",), encoding) if file.size else ():
        where, fields = f"{file.name}, line {line}", _fields_of(record)
        if fields.get("id") in (None, ""):
            raise BadInput(f"{where}: it has no id. Give the id of the case that was run.")
        if fields.keys().isdisjoint(("output", "error", "tool_calls")):
            raise BadInput(f'{where}: it has neither "output" nor "error". Give one of them.')
        yield Output.checked(fields, where=where)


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
    elif reply.get("object") == "chat.completion":
        fields = _of_a_completion(reply)
    elif "output" in reply or reply.keys() == {"error"}:
        fields = reply | {"id": ""}
    else:
        fields = {"output": reply}
    try:
        return Output.checked(fields, where="the reply cannot be read")
    except BadInput as error:
        return no_output(str(error))


def _of_a_completion(completion: dict[str, Any]) -> dict[str, Any]:
    try:
        return {
            "output": completion["choices"][0]["message"],
            "tokens": (completion.get("usage") or {}).get("total_tokens"),
            "model": completion.get("model"),
            "fingerprint": completion.get("system_fingerprint"),
        }
    except (LookupError, TypeError, AttributeError):
        return {"output": None}
