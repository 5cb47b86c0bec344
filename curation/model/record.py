"""The base of all records, and how a bad one is reported."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from curation.errors import BadInput


class Record(BaseModel):
    """An immutable value that refuses unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    @classmethod
    def checked(cls, data: object, *, where: str) -> Self:
        """Validate what a user wrote, naming the place of each mistake."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            # The error is not chained, because it holds the input, which may be unredacted.
            raise BadInput(f"{where}: {describe_mistakes(error)}") from None


def is_none(value: object) -> bool:
    """For `exclude_if`, on a field that few records have and that dumps need not mention."""
    return value is None


def describe_mistakes(error: ValidationError, most: int = 5) -> str:
    """Describe each mistake's place and cause. Field names appear, and values do not."""
    mistakes = []
    for mistake in error.errors(include_input=False, include_url=False)[:most]:
        place = " ".join(
            f"#{step + 1}" if isinstance(step, int) else step for step in mistake["loc"]
        )
        cause = _PLAIN_CAUSES.get(mistake["type"], mistake["msg"].removeprefix("Value error, "))
        mistakes.append(f"{place}: {cause}" if place else cause)
    return "; ".join(mistakes)


_PLAIN_CAUSES = {
    "missing": "this field is missing",
    "extra_forbidden": "there is no such field; check its spelling",
    "tuple_type": "this should be a list",
}
