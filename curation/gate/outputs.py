"""Reads an application's outputs from a file or a reply. They are raw, so they stay in memory."""

from collections.abc import Iterator
from typing import Any

from curation.errors import BadInput
from curation.logs.files.field_names import first, plain_name, usual
from curation.logs.files.json_values import decoded, decoded_cell
from curation.logs.files.locations import InputFile
from curation.logs.files.records import Unreadable
from curation.logs.files.tables import read_records
from curation.logs.normalize.call_errors import is_error_reply, records_error
from curation.logs.normalize.messages import read_messages
from curation.logs.replies import calls_in, reply_in, why_unfinished
from curation.model.output import Call, Output

UNREADABLE = "the output "  # The start of the cause when a reply could not be read.
NO_OUTPUT = "the application gave no output"
REPORTED_ERROR = "the application reported an error"

_BLANKS = " \t\r\n\xa0\u200b\u200c\u200d\u2060\u3000\ufeff"
_FIELDS = frozenset(Output.model_fields)
_OUTPUT_FIELDS = ("output", "error", "tool_calls")
_FIELD_SPELLED = {plain_name(name): name for name in _FIELDS}
# Logs have more such keys, but an answer may itself be about a severity, an outcome or errors.
_ERROR_KEYS = usual(
    "error error_message error_code error_type is_error exception status status_code http_status "
    "success"
)


class NoOutput(Output):
    """An attempt that errored. `cause` is in our words, and `error` may be the application's."""

    cause: str


class WrappedOutput(Output):
    """An output that is more than plain text, with what grading needs to doubt a pass."""

    line: Any = None
    aside: tuple[str, ...] = ()
    error_keys: tuple[str, ...] = ()
    unfinished: str = ""
    is_no_answer: bool = False
    messages: tuple[dict[str, Any], ...] = ()

    @property
    def conversation(self) -> tuple[dict[str, Any], ...]:
        return self.messages


class FinishedRun(Output):
    """A whole conversation of an agent, in OpenAI's shape. It may begin with the case's input."""

    turns: tuple[dict[str, Any], ...] = ()


def no_output(cause: str, message: str = "") -> NoOutput:
    return NoOutput(cause=cause, error=message or cause)


def cause_of(output: Output) -> str | None:
    """The reason why an output has nothing to check, or None. It never quotes the output."""
    if isinstance(output, NoOutput):
        return output.cause
    if output.error is not None:
        return REPORTED_ERROR
    said = output.said
    is_blank = said is None or (isinstance(said, str) and not said.strip(_BLANKS))
    return NO_OUTPUT if is_blank and not output.tool_calls else None


def read_output(fields: dict[str, Any], where: str = "The output") -> Output:
    """One attempt, with the answer and the tool calls taken out of the message that held them."""
    if _is_plain(fields):
        return Output.checked(fields, where=where)
    try:
        reply = reply_in(fields.get("output"))
        calls = calls_in(fields.get("tool_calls"))
    except Unreadable as fault:
        cause = f"{UNREADABLE}{fault}"
        return NoOutput.checked(
            {"id": fields.get("id", ""), "error": cause, "cause": cause}, where=where
        )
    output = Output.checked(fields | {"output": reply.said, "tool_calls": calls}, where=where)
    is_error_text = isinstance(reply.said, str) and is_error_reply(reply.said)
    listed = output.tool_calls
    if reply.calls is not None:
        # A line's own list may repeat the message's calls, and cannot deny them.
        listed = listed or ()
        repeated = [(call.name, call.arguments) for call in listed]
        made = map(Call.model_validate, reply.calls)
        more = (call for call in made if (call.name, call.arguments) not in repeated)
        listed = (*listed, *more)
    value = decoded(reply.said)
    # A harness may note its own verdict on a line as `success`.
    extra = {key: fields[key] for key in fields.keys() - _FIELDS - {"success"}}
    around = [extra, *reply.wrappers] if extra else [*reply.wrappers]
    found: dict[str, Any] = {
        "tool_calls": listed,
        "line": fields,
        "aside": reply.aside,
        "error_keys": tuple(key for each in (*around, value) for key in _error_keys(each)),
        "unfinished": why_unfinished(around, has_calls=bool(listed)),
        "is_no_answer": is_error_text or (not listed and _is_empty(value)),
    }
    if listed is None and not any(each for key, each in found.items() if key != "line"):
        return output
    return WrappedOutput.model_construct(**vars(output) | found)


def _is_plain(fields: dict[str, Any]) -> bool:
    """Whether the output is plain text, which needs no unwrapping. Most are."""
    text = fields.get("output")
    if not isinstance(text, str) or fields.get("tool_calls") or not fields.keys() <= _FIELDS:
        return False
    return not ("{" in text or "[" in text or "<" in text or "◁" in text or is_error_reply(text))


def _error_keys(value: Any) -> list[str]:
    keys = [key for key in value if plain_name(key) in _ERROR_KEYS] if type(value) is dict else ()
    return [key for key in keys if records_error({key: value[key]})]


def _is_empty(value: Any) -> bool:
    """Whether a value holds no answer. An empty list in a field does count as an answer."""
    if isinstance(value, list):
        return all(map(_is_empty, value))
    if isinstance(value, dict):
        members = (each for key, each in value.items() if key not in ("type", "role"))
        is_a_label = bool(value) and value.keys() <= {"type", "role"}
        return not is_a_label and all(each != [] and _is_empty(each) for each in members)
    return value is None or (isinstance(value, str) and not value.strip(_BLANKS))


def read_outputs(file: InputFile, encoding: str | None = None) -> Iterator[Output]:
    """Read one attempt per line. A bad line stops the run, because it might hide a failure."""
    numbered: dict[tuple[str, int], int] = {}
    for line, record in read_records(file, ("id",), encoding) if file.size else ():
        where, fields = f"{file.name}, line {line}", _fields_of(record)
        if fields.get("id") in (None, ""):
            raise BadInput(f"{where}: it has no id. Give the id of the case that was run.")
        # Beside an `output`, even a null one, the messages are the prompt that was sent.
        is_run = "output" not in fields and not any(map(fields.get, _OUTPUT_FIELDS))
        if is_run and fields.get("messages"):
            output = _finished_run(fields, where)
        elif fields.keys().isdisjoint(_OUTPUT_FIELDS):
            raise BadInput(
                f'{where}: it has neither "output" nor "error". Give one of them, or a finished '
                'run as "messages".'
            )
        else:
            output = read_output(fields, where)
        if output.attempt is not None:
            if earlier := numbered.get(key := (output.id, output.attempt)):
                raise BadInput(
                    f"{where}: line {earlier} has the same id and attempt. Remove the copy, or "
                    "give each attempt its own number."
                )
            numbered[key] = line
        yield output


def _finished_run(fields: dict[str, Any], where: str) -> Output:
    try:
        turns = read_messages(fields["messages"])
    except Unreadable as fault:
        raise BadInput(f"{where}: {fault}.") from None
    if _error_keys({key: fields[key] for key in fields.keys() - _FIELDS - {"success"}}):
        return no_output(REPORTED_ERROR).model_copy(update={"id": str(fields["id"])})
    return FinishedRun.checked(fields | {"turns": turns}, where=where)


def _fields_of(record: dict[str, Any]) -> dict[str, Any]:
    """A record's fields under their standard names, with a table's empty cells as None."""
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
    """Read what a function returned or an endpoint sent: a bare output or a whole record."""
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
