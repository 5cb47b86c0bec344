"""Golden cases, and the rules that a set has for all of them. Releases store these records."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, JsonValue, field_validator, model_validator

from curation.checks.attempt import listed_messages
from curation.checks.base import Check, Text
from curation.checks.kinds.actions import Actions
from curation.checks.kinds.criterion import Criterion
from curation.checks.kinds.fields import Fields
from curation.checks.registry import Checks
from curation.errors import BadInput
from curation.golden.recording import Recording
from curation.model.digests import digest_of
from curation.model.json_line import in_stable_order, json_line
from curation.model.output import Output
from curation.model.proposal import Erasure, Status
from curation.model.record import Record

LONGEST_ID = 200
POLICY_TAG = "policy:"
Risk = Literal["low", "medium", "high"]
SourceKind = Literal["written", "conversation", "variant", "starter"]


def _is_an_id(text: str) -> str:
    if text != text.strip() or not text.isprintable():
        raise ValueError("an id has visible characters on one line, and no space around it")
    return text


CaseId = Annotated[str, Field(min_length=1, max_length=LONGEST_ID), AfterValidator(_is_an_id)]


class Source(Record):
    """Where a case came from."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    kind: SourceKind = "written"
    conversation: str | None = Field(default=None, description="The id of the logged one.")
    message: int | None = Field(default=None, ge=0, description="Where it was cut, from 0.")
    queue: str | None = None
    rubric: str | None = None
    rubric_version: int | None = None
    labels: dict[str, str] = Field(default_factory=dict, description="The answers in review.")
    failed: tuple[str, ...] = Field(default=(), description="The questions that it failed.")
    parent: CaseId | None = Field(default=None, description="The case that a variant varies.")
    method: str | None = Field(default=None, description="How a variant was made.")


class Case(Record):
    """An input, with what any good output must satisfy."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    id: CaseId
    description: str = ""
    input: JsonValue = Field(description="From a log: messages, documents and tools.")
    expect: dict[str, JsonValue] | None = Field(
        default=None, description="Fields that a JSON output must have, with these values."
    )
    checks: Checks = ()
    reference: JsonValue = Field(default=None, description="A good output.")
    observed: JsonValue = Field(default=None, description="The logged output. Never expected.")
    recording: Recording | None = Field(
        default=None, description="What the gate plays to an agent after the input."
    )
    tags: tuple[Text, ...] = Field(default=(), description="policy:RULE names a policy rule.")
    categories: tuple[Text, ...] = ()
    risk: Risk | None = None
    policy_version: str | None = None
    source: Source = Source()
    fictional: tuple[Text, ...] = Field(
        default=(), description="Values that look personal, and were declared not to be."
    )
    metadata: dict[str, JsonValue] = Field(default_factory=dict, description="The team's own.")
    status: Status = "active"
    quarantine_reason: str = ""

    @model_validator(mode="after")
    def _can_fail_and_pass(self) -> Self:
        if not self.expect and not self.checks:
            raise ValueError("a case needs expect or checks, or any output would pass it")
        for check in self.checks:
            if check.needs_reference and self.reference is None:
                raise ValueError(f"a {check.type} check needs the case's reference")
        if self.recording and listed_messages(self.input) is None:
            raise ValueError("a recording goes on from the input's messages, and it has none")
        for example in (self.reference, self.observed):
            _check_example(example)
        if self.source.failed and is_same_output(self.reference, self.observed):
            raise ValueError("the observed output failed review, so it cannot be the reference")
        return self

    def all_checks(self, shared: tuple[Check, ...] = ()) -> tuple[Check, ...]:
        """The checks to run: `expect`, then the case's own, then the set's shared checks."""
        expected = [Fields(type="fields", value=self.expect)] if self.expect else []
        return (*expected, *self.checks, *shared)

    def criteria(self, shared: tuple[Check, ...] = ()) -> list[Criterion]:
        """The case's own criteria, then the set's. A manifest numbers them in this order."""
        return [each for each in (*self.checks, *shared) if isinstance(each, Criterion)]

    @property
    def is_whole_run(self) -> bool:
        return any(isinstance(check, Actions) for check in self.checks)

    @property
    def policy_rules(self) -> list[str]:
        return [tag.removeprefix(POLICY_TAG) for tag in self.tags if tag.startswith(POLICY_TAG)]

    def as_json(self) -> dict[str, Any]:
        """The case as JSON, in a fixed order and without empty optional fields."""
        written = self.model_dump(exclude_defaults=True, exclude={"checks"}) | {
            "checks": [check.as_json() for check in self.checks],
            "tags": self.tags,
            "source": {"kind": self.source.kind} | self.source.model_dump(exclude_defaults=True),
            "status": self.status,
        }
        return {name: in_stable_order(written[name]) for name in _FIELDS if name in written}

    def as_line(self) -> str:
        """The case's line in `cases.jsonl`."""
        return json_line(self.as_json())

    def changed(self, **fields: object) -> "Case":
        """A copy with other fields, validated again."""
        return Case.checked(self.as_json() | fields, where=f"Case {self.id}")

    def test_digest(self, shared: tuple[Check, ...] = ()) -> str:
        """A digest of the input, the checks and any recording. Tags and notes do not affect it.

        It is not salted, so whatever keeps it must drop it when the case is erased.
        """
        checks = [c.as_json() | {"note": "", "critical": False} for c in self.all_checks(shared)]
        compares = any(c.needs_reference or c.reads_reference for c in (*self.checks, *shared))
        played = [self.recording.model_dump(mode="json")] if self.recording else []
        return digest_of([self.input, checks, self.reference if compares else None, *played])


_FIELDS = tuple(Case.model_fields)


def _check_example(example: JsonValue) -> None:
    if isinstance(example, dict) and "tool_calls" in example:
        try:
            Output.of_example(example)
        except BadInput:
            raise ValueError("each of an example's tool_calls needs a name") from None


def is_same_output(first: JsonValue, second: JsonValue) -> bool:
    """Whether two outputs are equal, ignoring spacing, letter case and call ids."""
    return first is not None and second is not None and gist_of(first) == gist_of(second)


def gist_of(value: JsonValue) -> str:
    """An output as text, without what `is_same_output` ignores."""
    output = Output.of_example(value)
    parsed = output.json_value()
    said = output.text if parsed is None else json_line(in_stable_order(parsed))
    calls = [[call.name, in_stable_order(call.arguments)] for call in output.tool_calls or ()]
    return json_line([" ".join(said.casefold().split()), calls])


class Tombstone(Record):
    """What stands in a release where a case was erased."""

    id: CaseId
    status: Literal["erased"] = "erased"
    erased: Erasure

    def as_line(self) -> str:
        return json_line(self.model_dump(mode="json"))


Facet = Literal["tag", "policy", "category", "risk", "source"]


class Grader(Record):
    """The judge whose model answers a set's criteria."""

    judge: Text
    version: str = Field(default="", description="The judge's digest. Proposing fills it in.")


class SetRules(Record):
    """What holds for a whole golden set. Like a case, it changes only through a proposal."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    description: str = ""
    policy_version: str | None = Field(default=None, description="The policy now in force.")
    checks: Checks = Field(default=(), description="Run on every case.")
    quotas: dict[Facet, dict[str, Annotated[int, Field(ge=1)]]] = Field(
        default_factory=dict, description="The fewest active cases wanted, by facet and value."
    )
    fictional: tuple[Text, ...] = ()
    grader: Grader | None = None

    @field_validator("grader", mode="before")
    @classmethod
    def _from_a_name(cls, grader: object) -> object:
        return {"judge": grader} if isinstance(grader, str) else grader

    def as_json(self) -> dict[str, Any]:
        checks = {"checks": [check.as_json() for check in self.checks]} if self.checks else {}
        written: dict[str, Any] = in_stable_order(self.model_dump(exclude_defaults=True) | checks)
        return written

    def as_line(self) -> str:
        return json_line(self.as_json())
