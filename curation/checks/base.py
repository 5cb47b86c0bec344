"""The base class of all checks: everything that the rest of the code may ask of a check."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import ConfigDict, Field

from curation.checks.attempt import ABSENT, Attempt, CheckedCase, Found, at_path
from curation.checks.differences import LEFT_OUT, ReleaseValues
from curation.model.output import Output
from curation.model.record import Record

Text = Annotated[str, Field(min_length=1)]
Share = Annotated[int | float, Field(ge=0, le=1)]

NOT_JSON = "an output that is not JSON"
# The tools whose exports hold assertions. The others declare that they carry no checks.
ALL_TOOLS = ("promptfoo", "behavtest", "deepeval", "pydantic-evals")
TOOLS_WITHOUT_SCRIPTS = ("deepeval", "pydantic-evals")


class CheckType(NamedTuple):
    """What is particular to one value of `type`. A kind may have several, such as opposites."""

    title: str
    # What a report says of a failed output that it may not quote.
    failure: str = LEFT_OUT
    # The tools that have no assertion for it. A test compares this with what the exporters do.
    cannot_export_to: tuple[str, ...] = ()
    # An error message or an empty output counts as an answer only if a check asks for it.
    asks_for: Literal["text", "fields"] | None = None
    # The gate also looks for what is forbidden outside the answer, such as in an error object.
    forbids: Literal["text", "call"] | None = None


class FormField(NamedTuple):
    """Annotate a field with this to have the app's check form ask for it."""

    label: str
    widget: Literal["text", "number", "object", "list", "select", "sentence"] = "text"
    show_label: bool = False
    # Another field, whose value no longer applies once this one changes.
    clears: str | None = None


class Check(Record):
    """Something that a good output must satisfy. Releases store checks, so fields only grow."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    types: ClassVar[Mapping[str, CheckType]]
    # How a report may show `Found.got`, which can hold personal data from the output: not at all,
    # as it is, by running the check again on the redacted output, or after redacting it.
    report_got: ClassVar[Literal["never", "as_is", "rerun", "redacted"]] = "never"
    can_be_critical: ClassVar[bool] = True
    needs_json: ClassVar[bool] = False
    needs_model: ClassVar[bool] = False
    needs_reference: ClassVar[bool] = False
    # It cannot tell a wrong reply from a right one, so a trial need not run it to know that.
    passes_any_relevant_reply: ClassVar[bool] = False
    # It can do without a reference, but one may change its result.
    reads_reference: ClassVar[bool] = False
    reads_calls: ClassVar[bool] = False
    counts_as_schema_check: ClassVar[bool] = False
    value_is_pattern: ClassVar[bool] = False

    type: str
    critical: bool = Field(default=False, description="One failure is a regression by itself.")
    note: str = Field(default="", description="Why the case expects this.")

    @abstractmethod
    def evaluate(self, attempt: Attempt) -> Found:
        """Decide whether the output passes. It may raise `Fails` or `CannotCheck`."""

    def describe(self) -> str:
        """Say what the check expects. This quotes the check's values, so it is users' text."""
        return self.traits.title

    def javascript(self, case: CheckedCase) -> str | None:
        """The same evaluation as a JavaScript function body, for exports that can run scripts."""
        return None

    def summarize_failure(self, got: str, attempt: Attempt, known: ReleaseValues) -> str:
        """Say what a failed output had, without quoting any value but the `known` ones."""
        return got if self.report_got == "as_is" else self.traits.failure

    def unreadable_part(self, attempt: Attempt) -> str | None:
        """Say so if the output lacks the JSON that the check reads."""
        return NOT_JSON if self.needs_json and attempt.json is ABSENT else None

    def expected_values(self) -> list[Any]:
        """The values that the check names, which a failure summary may therefore repeat."""
        return []

    def json_paths(self) -> list[str]:
        """The fields of a JSON output that the check reads."""
        return []

    def forbidden_phrase(self) -> str | None:
        """The exact wording that the check forbids, if that is all it does."""
        return None

    def counted_tool(self, output: Output) -> str | None:
        """The tool whose calls must all be listed for a pass to be sure. "" means every tool."""
        return None

    def score_name(self) -> str:
        """The name under which a report averages the check's scores."""
        return self.type

    @property
    def traits(self) -> CheckType:
        return self.types[self.type]

    def as_json(self) -> dict[str, Any]:
        """The check as its author wrote it, with no defaults filled in."""
        return {"type": self.type} | self.model_dump(mode="json", exclude_unset=True)


class TextCheck(Check):
    """A check on the output's text, or on one field of a JSON output."""

    field: Text | None = Field(
        default=None, description="A dotted path in a JSON output. Without it, the whole output."
    )

    def expectation(self) -> str:
        """The description, without the field that it applies to."""
        return self.traits.title

    def describe(self) -> str:
        return self.expectation() + (f" in {self.field}" if self.field else "")

    def unreadable_part(self, attempt: Attempt) -> str | None:
        if self.field and at_path(attempt.json, self.field) is ABSENT:
            return NOT_JSON if attempt.json is ABSENT else f"no field {self.field}"
        return None

    def json_paths(self) -> list[str]:
        return [self.field] if self.field else []
