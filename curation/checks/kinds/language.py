"""The `language` check."""

from functools import cache
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from curation.checks.attempt import Attempt, CannotCheck, Found
from curation.checks.base import ALL_TOOLS, CheckType, FormField, TextCheck

_FEWEST_BYTES_FOR_A_LANGUAGE = 20


class Language(TextCheck):
    """The output is in this language, named by its ISO 639 code."""

    type: Literal["language"]
    value: Annotated[str, FormField("Language code, such as en")] = Field(pattern=r"^[a-z]{2,3}$")

    types: ClassVar = {"language": CheckType("Is in this language", cannot_export_to=ALL_TOOLS)}
    report_got = "as_is"

    def evaluate(self, attempt: Attempt) -> Found:
        whole, *strings = attempt.texts(self.field)
        text = " ".join(strings) or whole
        if self.value not in _language_identifier().labels:
            raise CannotCheck(f"the language {self.value} is not one that can be recognised")
        if len("".join(filter(str.isalpha, text)).encode()) < _FEWEST_BYTES_FOR_A_LANGUAGE:
            raise CannotCheck("the output is too short to tell its language")
        found, _ = _language_identifier().classify(text)
        return Found(found == self.value, found)

    def expectation(self) -> str:
        return f"Is in the language {self.value}"


@cache
def _language_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
