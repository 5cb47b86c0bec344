"""Finds cases whose inputs are the same or nearly the same."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from curation.checks.attempt import listed_messages
from curation.checks.words import words_of
from curation.model.conversation import PLACEHOLDER
from curation.model.json_line import in_stable_order, json_line
from curation.model.json_walk import strings_in

NEAR = 0.8
# Each is compared with the whole set. Beyond this, only equal inputs are found.
MAX_COMPARED_CLOSELY = 500
_ROWS_AT_ONCE = 50


class Duplicate(NamedTuple):
    case_id: str
    of: str
    exact: bool

    def __str__(self) -> str:
        likeness = "the same input as" if self.exact else "nearly the same input as"
        return f"Case {self.case_id} has {likeness} case {self.of}."


def find_duplicates(
    new: Mapping[str, Any], present: Mapping[str, Any], *, near: bool = True
) -> list[Duplicate]:
    """Compare each new case with the present and earlier new ones. Both map ids to inputs."""
    inputs = {key: given for key, given in present.items() if key not in new} | dict(new)
    first_with: dict[str, str] = {}
    found = {}
    for case_id, given in inputs.items():
        first = first_with.setdefault(json_line(in_stable_order(given)), case_id)
        if first != case_id and case_id in new:
            found[case_id] = Duplicate(case_id, first, exact=True)
    if near and len(inputs) > 1 and 0 < len(new) <= MAX_COMPARED_CLOSELY:
        found = _near_duplicates(inputs, len(new)) | found
    return [found[case_id] for case_id in new if case_id in found]


def asked_text(given: Any) -> str:
    """The user's words in an input. The system prompt would make all cases look alike."""
    messages = [each for each in listed_messages(given) or () if isinstance(each, dict)]
    if said := [each.get("content") for each in messages if each.get("role") == "user"]:
        return "\n".join(strings_in(said))
    return given if isinstance(given, str) else "\n".join(strings_in(given)) or json_line(given)


def _near_duplicates(inputs: Mapping[str, Any], count_new: int) -> dict[str, Duplicate]:
    """Find them by the cosine similarity of words and word pairs. New cases come last."""
    from sklearn.feature_extraction.text import HashingVectorizer

    ids = list(inputs)
    vectorizer = HashingVectorizer(analyzer=_terms, binary=True, alternate_sign=False)
    vectors = vectorizer.transform(map(asked_text, inputs.values()))
    found = {}
    for start in range(len(ids) - count_new, len(ids), _ROWS_AT_ONCE):
        cosines = (vectors[start : start + _ROWS_AT_ONCE] @ vectors.T).toarray()
        for place, row in enumerate(cosines, start):
            if place and row[nearest := row[:place].argmax()] >= NEAR:
                found[ids[place]] = Duplicate(ids[place], ids[nearest], exact=False)
    return found


def _terms(text: str) -> list[str]:
    words = words_of(PLACEHOLDER.sub(r"\g<kind>", text))
    return [*words, *map(" ".join, pairwise(words))]
