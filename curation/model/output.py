"""The output of the application under test for one case, and the outcomes of a check."""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, field_validator, model_validator
from pydantic_core import from_json

from curation.model.json_line import text_of
from curation.model.record import Record
from curation.model.tool_results import doubt_in, reports_failure

Outcome = Literal["pass", "fail", "error"]

# Applications report more than we read, and an output file is theirs, not a stored format.
_LENIENT = ConfigDict(extra="ignore", coerce_numbers_to_str=True, allow_inf_nan=False)


def parsed_json(text: str) -> JsonValue:
    """The object or list that a text holds as JSON, else None."""
    if text.lstrip()[:1] not in ("{", "["):
        return None
    try:
        value: JsonValue = from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError):
        return None
    return value


class Call(Record):
    """A tool call. OpenAI's, Anthropic's and LangChain's spellings are all read."""

    model_config = _LENIENT

    name: str
    arguments: JsonValue = Field(default_factory=dict)
    failed: bool = Field(default=False, exclude=True, description="The tool gave an error.")
    answered: bool = Field(default=False, exclude=True, description="The agent got its result.")
    is_open: bool = Field(default=False, exclude=True, description="Its run shows no result.")
    doubt: str = Field(default="", exclude=True, description="Why the result may be a refusal.")

    @model_validator(mode="before")
    @classmethod
    def _from_any_spelling(cls, data: Any) -> Any:
        if isinstance(data, str):
            return {"name": data}
        if not isinstance(data, dict):
            return data
        call = data["function"] if isinstance(data.get("function"), dict) else data
        arguments: Any = next(
            (call[key] for key in ("arguments", "args", "input") if call.get(key)), {}
        )
        if isinstance(arguments, str) and (parsed := parsed_json(arguments)) is not None:
            arguments = parsed
        result = data.get("result")
        ended = {
            "failed": reports_failure(data),
            "answered": result is not None,
            "is_open": result is None and "result" in data,
            "doubt": doubt_in(text_of(result)) if result else "",
        }
        return call | {"arguments": arguments} | ended


class Retrieved(Record):
    """A retrieved document. A bare string is its id."""

    model_config = _LENIENT

    id: str = ""
    text: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_an_id(cls, data: Any) -> Any:
        return {"id": data} if isinstance(data, str | int) else data


class Output(Record):
    """One attempt at one case. A field is None if unknown, and empty if there were none.

    `output` is text, any JSON, or an assistant message in OpenAI's or Anthropic's shape.
    """

    model_config = _LENIENT

    id: str = ""
    output: JsonValue = None
    error: str | None = None
    attempt: int | None = None
    tool_calls: tuple[Call, ...] | None = None
    steps: int | None = Field(default=None, ge=0)
    documents: tuple[Retrieved, ...] | None = None
    latency_ms: float | None = Field(default=None, ge=0)
    tokens: float | None = Field(default=None, ge=0)
    cost_usd: float | None = Field(default=None, ge=0)
    model: str | None = None
    fingerprint: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _calls_of_a_message(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("tool_calls") is None:
            message: Any = data.get("output")
            if _is_message(message):
                calls = message.get("tool_calls") or _blocks(message, "tool_use")
                return data | {"tool_calls": calls}
        return data

    @field_validator("error", mode="before")
    @classmethod
    def _error_as_text(cls, error: Any) -> Any:
        return text_of(error) if error else None

    @classmethod
    def of_example(cls, value: JsonValue) -> Self:
        """Read a case's `reference` or `observed`. One that shows no tool call made none."""
        given = {"output": value} | ({} if _is_message(value) else {"tool_calls": ()})
        return cls.checked(given, where="The example output")

    @property
    def said(self) -> JsonValue:
        """The output, without the message around it."""
        message: Any = self.output
        if not _is_message(message):
            return self.output
        if _has_blocks(message):
            return "".join(text_of(block.get("text", "")) for block in _blocks(message, "text"))
        # OpenAI puts a refusal in a field of its own, and leaves the content empty.
        content: JsonValue = message.get("content")
        return content or message.get("refusal") or content

    @property
    def conversation(self) -> tuple[dict[str, Any], ...]:
        """The messages that the agent saw and wrote, where the gate has them."""
        return ()

    @property
    def text(self) -> str:
        said = self.said
        return "" if said is None else text_of(said)

    def json_value(self) -> JsonValue:
        """The object or list that the output is, or holds as text. Else None."""
        said = self.said
        if isinstance(said, str):
            return parsed_json(said)
        return said if isinstance(said, dict | list) else None


def _is_message(value: object) -> bool:
    return (
        isinstance(value, dict)
        and value.get("role") == "assistant"
        and ("content" in value or "tool_calls" in value)
    )


def _has_blocks(message: dict[str, Any]) -> bool:
    content = message.get("content")
    return isinstance(content, list) and any(
        isinstance(block, dict) and block.get("type") in ("text", "tool_use") for block in content
    )


def _blocks(message: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    content = message["content"] if _has_blocks(message) else ()
    return [block for block in content if isinstance(block, dict) and block.get("type") == kind]
