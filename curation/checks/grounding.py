"""Checks on what was retrieved, and on what an output takes from it."""

import re
from typing import Any

from curation.checks.attempt import Attempt, CannotCheck, Found, excerpt, strings_in
from curation.checks.citations import cited_ids, unknown_citations
from curation.checks.wording import words_of
from curation.model.checks import Citations, Retrieval
from curation.model.conversation import Document

_QUOTE = re.compile(r'"([^"\n]+)"|“([^“”]+)”|«([^«»]+)»|„([^„“]+)“|^>[ \t]*(.+)$', re.MULTILINE)
_OMISSION = re.compile(r"\.\.\.|…|\[[^\[\]]*\]")
# Fewer words in quotation marks are a name or a button, not a passage.
_FEWEST_QUOTED_WORDS = 4


def citations(check: Citations, attempt: Attempt) -> Found:
    documents = _documents(attempt)
    whole, *strings = attempt.texts()
    text = "\n".join(strings) or whole
    if check.type == "citations_exist":
        used, unknown = cited_ids(text), unknown_citations(text, documents)
        # With nothing retrieved, whatever is cited was made up.
        unknown = unknown if documents else used
    else:
        used = _quotes(text)
        unknown = _unknown_quotes(used, documents)
    if unknown:
        return Found(False, f"not retrieved: {excerpt('; '.join(unknown))}")
    return Found(bool(used) or not check.required, f"{len(used)} found")


def _documents(attempt: Attempt) -> list[Document]:
    """What the application retrieved or, failing that, what the case's input gave it."""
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
    """Its parts are there, and in that order."""
    place = 0
    for part in map(_spaced, filter(words_of, _OMISSION.split(quote))):
        if (place := source.find(part, place)) < 0:
            return False
        place += len(part) - 1
    return True


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "


def retrieval(check: Retrieval, attempt: Attempt) -> Found:
    """Precision is over `k` places, so retrieving fewer does not raise it."""
    if attempt.output.documents is None:
        raise CannotCheck("the output has no documents; give [] where there were none")
    ids = [document.id for document in attempt.output.documents[: check.k]]
    if ids and not any(ids):
        raise CannotCheck("the retrieved documents have no ids")
    relevant = set(check.value)
    hits = len(relevant.intersection(ids))
    score = {
        "hit": float(hits > 0),
        "recall": hits / len(relevant),
        "precision": hits / check.k,
        "mrr": next((1 / rank for rank, each in enumerate(ids, 1) if each in relevant), 0.0),
    }[check.metric]
    return Found(score >= check.min, f"{check.metric} at {check.k} is {score:.2f}", score)
