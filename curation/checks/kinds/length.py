"""The `length` check."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from curation.checks import javascript as js
from curation.checks.attempt import Attempt, CheckedCase, Found
from curation.checks.base import TOOLS_WITHOUT_SCRIPTS, CheckType, FormField, TextCheck

Count = Annotated[int, Field(ge=0)]


class Length(TextCheck):
    """The output's length is within bounds, both included."""

    type: Literal["length"]
    min: Annotated[Count | None, FormField("At least", "number")] = None
    max: Annotated[Count | None, FormField("At most", "number")] = None
    unit: Annotated[Literal["characters", "words"], FormField("Unit", "select")] = "characters"

    types: ClassVar = {
        "length": CheckType("Has this length", cannot_export_to=TOOLS_WITHOUT_SCRIPTS)
    }
    report_got = "as_is"

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError("min is above max, so no output could pass")
        return self

    def evaluate(self, attempt: Attempt) -> Found:
        text = attempt.text(self.field)
        count = len(text.split()) if self.unit == "words" else len(text)
        fits = (self.min or 0) <= count and (self.max is None or count <= self.max)
        return Found(fits, f"{count:,} {self.unit}")

    def expectation(self) -> str:
        bounds = {"at least": self.min, "at most": self.max}
        said = " and ".join(f"{word} {n:,}" for word, n in bounds.items() if n is not None)
        return f"Has {said} {self.unit}"

    def javascript(self, case: CheckedCase) -> str:
        words = r"(textOf(subject).match(/[^\p{space}\x1c-\x1f]+/gu) ?? [])"
        units = words if self.unit == "words" else "[...textOf(subject)]"
        ceiling = "" if self.max is None else f" && count <= {self.max}"
        test = f"return count >= {self.min or 0}{ceiling};"
        return js.lines(js.subject(self.field), f"const count = {units}.length;", test)
