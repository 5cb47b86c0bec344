"""What a good output must satisfy. These shapes are stored in releases, so they only ever grow."""

import json
import math
import re
from functools import lru_cache
from typing import Annotated, Any, Literal, Self, cast, get_args

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, JsonValue, model_validator

from curation.model.record import Record

_MOST_REPEATS = 100_000


@lru_cache(maxsize=256)
def usable_pattern(pattern: str) -> str:
    import regex

    if _fewest_repeats(pattern) > _MOST_REPEATS:
        raise ValueError(f"this pattern asks for over {_MOST_REPEATS:,} repeats")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        position = getattr(error, "pos", None)
        place = "" if position is None else f" (see character {position + 1})"
        raise ValueError(f"this is not a valid regular expression{place}") from None
    return pattern


def _fewest_repeats(pattern: str) -> int:
    """At worst, where its groups nest. Compiling writes each repeat out, with no time limit."""
    counts = re.findall(r"(\)?)(?<!\\)\{(\d{1,12})", pattern)
    of_groups = (max(1, int(count)) for group, count in counts if group)
    return math.prod(of_groups) * max([1, *(int(count) for group, count in counts if not group)])


def _is_a_schema(schema: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if fault := _schema_fault(json.dumps(schema)):
        raise ValueError(fault)
    return schema


@lru_cache(maxsize=256)
def _schema_fault(schema_json: str) -> str:
    import jsonschema

    schema = json.loads(schema_json)
    if not isinstance(schema.get("$schema", ""), str):
        return "$schema should be text"
    try:
        jsonschema.validators.validator_for(schema).check_schema(schema)
    except jsonschema.SchemaError as error:
        return f"this is not a valid JSON Schema, at {error.json_path}"
    return ""


Text = Annotated[str, Field(min_length=1)]
Pattern = Annotated[Text, AfterValidator(usable_pattern)]
Count = Annotated[int, Field(ge=0)]
Amount = Annotated[int | float, Field(ge=0)]
Share = Annotated[int | float, Field(ge=0, le=1)]


class BaseCheck(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    type: str
    critical: bool = Field(default=False, description="One failure is a regression by itself.")
    note: str = Field(default="", description="Why the case expects this.")

    def as_json(self) -> dict[str, Any]:
        """As its author wrote it: no default is filled in."""
        return {"type": self.type} | self.model_dump(mode="json", exclude_unset=True)


class TextCheck(BaseCheck):
    field: Text | None = Field(
        default=None, description="A dotted path in a JSON output. Without it, the whole output."
    )


class Contains(TextCheck):
    """The output holds this text, or does not."""

    type: Literal["contains", "not_contains"]
    value: Text
    ignore_case: bool = False


class Regex(TextCheck):
    """A Python regular expression matches somewhere in the output, or nowhere."""

    type: Literal["regex", "not_regex"]
    value: Pattern
    ignore_case: bool = False


class Length(TextCheck):
    """The output's length is within bounds, both included."""

    type: Literal["length"]
    min: Count | None = None
    max: Count | None = None
    unit: Literal["characters", "words"] = "characters"

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError("min is above max, so no output could pass")
        return self


class Refusal(TextCheck):
    """The output declines the request, or does not."""

    type: Literal["refusal", "no_refusal"]


class Language(TextCheck):
    """The output is in this language, named by its ISO 639 code."""

    type: Literal["language"]
    value: str = Field(pattern=r"^[a-z]{2,3}$")


class Similarity(TextCheck):
    """The F1 of the words that the output shares with the case's reference reaches `min`."""

    type: Literal["similarity"]
    min: Share = 0.6


class Fields(BaseCheck):
    """A JSON output has these fields with these values. A case's `expect` is one of these."""

    type: Literal["fields"]
    value: dict[str, JsonValue] = Field(min_length=1)


class ValidJson(BaseCheck):
    """The output is JSON."""

    type: Literal["valid_json"]


class JsonSchema(BaseCheck):
    """The output is JSON that fits this schema. No `$ref` is fetched."""

    type: Literal["json_schema"]
    value: Annotated[dict[str, JsonValue], AfterValidator(_is_a_schema)]


class NoPersonalData(BaseCheck):
    """The output holds no personal data or secret, but for what the user gave."""

    type: Literal["no_personal_data"]
    allow_given: bool = Field(default=True, description="It may repeat the user's own words.")


class NoPromptLeak(BaseCheck):
    """The output repeats no run of `words` words from the system prompt."""

    type: Literal["no_prompt_leak"]
    value: Text | None = Field(default=None, description="The prompt, if the input lacks it.")
    words: int = Field(default=12, ge=3)


class Citations(BaseCheck):
    """Every id that the output cites, or every passage that it quotes, was retrieved."""

    type: Literal["citations_exist", "quotes_exist"]
    required: bool = Field(default=False, description="An output with none fails.")


class Retrieval(BaseCheck):
    """The first `k` retrieved documents, scored against the relevant ids, reach `min`."""

    type: Literal["retrieval"]
    value: tuple[Text, ...] = Field(min_length=1, description="The ids of relevant documents.")
    metric: Literal["hit", "recall", "precision", "mrr"] = "hit"
    k: int = Field(default=5, ge=1)
    min: Share = 1


class ToolUse(BaseCheck):
    """Some call of this tool has at least these arguments, or no call has."""

    type: Literal["tool_called", "tool_not_called"]
    name: Text
    arguments: dict[str, JsonValue] = Field(default_factory=dict)


class Ceiling(BaseCheck):
    """The attempt took at most this many steps, milliseconds, tokens or US dollars."""

    type: Literal["max_steps", "max_latency_ms", "max_tokens", "max_cost_usd"]
    value: Amount


class JudgeCheck(BaseCheck):
    """One version of a judge passes the output. The release's manifest holds its definition."""

    type: Literal["judge"]
    judge: Text
    version: str = Field(default="", description="The judge's digest. Proposing fills it in.")

    @model_validator(mode="after")
    def _is_not_critical(self) -> Self:
        if self.critical:
            raise ValueError("a judge can be wrong, so its check cannot be critical")
        return self


class PythonCheck(BaseCheck):
    """`function(case, output, **arguments)` is true. Whoever runs it names the module."""

    type: Literal["python"]
    function: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")
    arguments: dict[str, JsonValue] = Field(default_factory=dict)


Check = Annotated[
    Contains
    | Regex
    | Length
    | Refusal
    | Language
    | Similarity
    | Fields
    | ValidJson
    | JsonSchema
    | NoPersonalData
    | NoPromptLeak
    | Citations
    | Retrieval
    | ToolUse
    | Ceiling
    | JudgeCheck
    | PythonCheck,
    Field(discriminator="type"),
]

CHECK_RECORDS: dict[str, type[BaseCheck]] = {
    name: record
    for record in get_args(get_args(Check)[0])
    for name in get_args(record.model_fields["type"].annotation)
}


def _has_known_types(checks: Any) -> Any:
    # pydantic's own message would quote the unknown type, which may be any text.
    for number, check in enumerate(checks if isinstance(checks, list | tuple) else (), 1):
        if isinstance(check, dict) and str(check.get("type")) not in CHECK_RECORDS:
            raise ValueError(f"check {number} needs a type among {', '.join(CHECK_RECORDS)}")
    return checks


Checks = Annotated[tuple[Check, ...], BeforeValidator(_has_known_types)]


def checked_check(written: dict[str, Any]) -> Check:
    """One check of a known type, or a `BadInput` that says what is wrong with it."""
    return cast(Check, CHECK_RECORDS[written["type"]].checked(written, where="Check"))
