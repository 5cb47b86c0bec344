"""The `citations_exist` and `quotes_exist` checks."""

import re
from typing import Any, ClassVar, Literal

from pydantic import Field

from curation.checks.attempt import Attempt, CannotCheck, Found, excerpt
from curation.checks.base import ALL_TOOLS, Check, CheckType
from curation.checks.citations import cited_ids, unknown_citations
from curation.checks.words import words_of
from curation.model.conversation import Document
from curation.model.json_walk import strings_in

_QUOTE = re.compile(r'"([^"\n]+)"|“([^“”]+)”|«([^«»]+)»|„([^„“]+)“|^>[ \t]*(.+)$', re.MULTILINE)
_OMISSION = re.compile(r"\.\.\.|…|\[[^\[\]]*\]")
# Fewer words in quotation marks are a name or a button, not a passage.
_FEWEST_QUOTED_WORDS = 4
_FAILURE = "that was not retrieved, or none where one is required"


class Citations(Check):
    """Every id that the output cites, or every passage that it quotes, was retrieved."""

    type: Literal["citations_exist", "quotes_exist"]
    required: bool = Field(default=False, description="An output with none fails.")

    types: ClassVar = {
        "citations_exist": CheckType(
            "Cites only retrieved documents", f"a citation {_FAILURE}", cannot_export_to=ALL_TOOLS
        ),
        "quotes_exist": CheckType(
            "Quotes only retrieved text", f"a quotation {_FAILURE}", cannot_export_to=ALL_TOOLS
        ),
    }

    def evaluate(self, attempt: Attempt) -> Found:
        documents = _documents(attempt)
        whole, *strings = attempt.texts()
        text = "\n".join(strings) or whole
        if self.type == "citations_exist":
            used, unknown = cited_ids(text), unknown_citations(text, documents)
            # With nothing retrieved, whatever is cited was made up.
            unknown = unknown if documents else used
        else:
            used = _quotes(text)
            unknown = _unknown_quotes(used, documents)
        if unknown:
            return Found(False, f"not retrieved: {excerpt('; '.join(unknown))}")
        return Found(bool(used) or not self.required, f"{len(used)} found")

    def describe(self) -> str:
        return self.traits.title + (", and at least once" if self.required else "")


def _documents(attempt: Attempt) -> list[Document]:
    """The documents that the application retrieved, or else those in the case's input."""
    if attempt.output.documents is not None:
        return [Document(id=each.id, text=each.text) for each in attempt.output.documents]
    given: Any = attempt.case.input
    if not isinstance(given, dict) or not isinstance(given.get("documents"), list):
        raise CannotCheck("neither the output nor the input has documents")
    return [
        Document(id=str(each.get("id", "")), text="\n".join(strings_in(each)))
        if isinstance(each, dict)
        else Document(id=str(number), text=str(each))
        for number, each in enumerate(given["documents"], 1)
    ]


def _quotes(text: str) -> list[str]:
    quotes = (found[found.lastindex or 0] for found in _QUOTE.finditer(text))
    return [quote for quote in quotes if len(words_of(quote)) >= _FEWEST_QUOTED_WORDS]


def _unknown_quotes(quotes: list[str], documents: list[Document]) -> list[str]:
    if quotes and documents and not any(document.text for document in documents):
        raise CannotCheck("the retrieved documents have no text")
    sources = [_spaced(document.text) for document in documents]
    return [quote for quote in quotes if not any(_is_from(quote, each) for each in sources)]


def _is_from(quote: str, source: str) -> bool:
    """Whether the source has the quote's parts in order. An ellipsis or brackets split parts."""
    place = 0
    for part in map(_spaced, filter(words_of, _OMISSION.split(quote))):
        if (place := source.find(part, place)) < 0:
            return False
        place += len(part) - 1
    return True


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "
