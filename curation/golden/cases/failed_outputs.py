"""Recognises an output that failed review in a case that does not say where it came from."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import JsonValue

from curation.checks.words import words_of
from curation.golden.case import Case
from curation.golden.cases.copies import is_about_substance, wording_of
from curation.golden.cases.reviews import Review, as_output, reply_indexes
from curation.model.conversation import PLACEHOLDER, Transcript
from curation.model.json_walk import strings_in
from curation.model.output import Output

# A shorter reply, such as "No." or a label, is wrong for one request and right for the next.
_FEWEST_WORDS_OF_ITS_OWN = 6
_PLACEHOLDER = re.compile(PLACEHOLDER.pattern, re.IGNORECASE)
_ANYONE = "<PERSON_1>"


class _Key(NamedTuple):
    wording: str
    bare: bool


class FailedOutputs:
    """The replies that failed review, with the requests that they answered."""

    def __init__(self) -> None:
        self._requests = defaultdict[_Key, list[list[str]]](list)
        self._passed: set[_Key] = set()

    def add(self, transcript: Transcript, reviews: Sequence[Review]) -> None:
        failed = {index for review in reviews for index in review.failed_replies(transcript)}
        bare = any(is_about_substance(review.failed) for review in reviews)
        for index in reply_indexes(transcript):
            output = as_output(transcript.messages[index])
            if index in failed:
                asked = [
                    each.content for each in transcript.messages[:index] if each.role == "user"
                ]
                self._requests[_key(output, bare)].append([_unnamed(each) for each in asked])
            elif any(review.passed for review in reviews):
                self._passed.update(_key(output, each) for each in (False, True))

    def has_reference_of(self, case: Case) -> bool:
        """Whether the reference failed for this request, or is a whole reply that only failed."""
        keys = (_key(case.reference, bare, case.fictional) for bare in (False, True))
        return any(self._failed_for(case, key) for key in keys if key in self._requests)

    def _failed_for(self, case: Case, key: _Key) -> bool:
        given = {_unnamed(each, case.fictional) for each in strings_in(case.input)}
        if any(given.issuperset(asked) for asked in self._requests[key]):
            return True
        is_data = Output.of_example(case.reference).json_value() is not None
        words = words_of(_PLACEHOLDER.sub("", key.wording))
        return len(words) >= _FEWEST_WORDS_OF_ITS_OWN and not is_data and key not in self._passed


def _key(output: JsonValue, bare: bool, fictional: Sequence[str] = ()) -> _Key:
    if isinstance(output, str):
        # A made-up name would hide that a sentence only greets.
        output = _with_anyone(output, fictional)
    return _Key(_unnamed(wording_of(output, bare=bare), fictional), bare)


def _unnamed(text: str, fictional: Sequence[str] = ()) -> str:
    return _with_anyone(" ".join(text.split()), fictional).casefold()


def _with_anyone(text: str, fictional: Sequence[str]) -> str:
    """The text with one placeholder for all, and for the made-up values that were filled in."""
    values = map(re.escape, sorted(fictional, key=len, reverse=True))
    return re.sub("|".join([_PLACEHOLDER.pattern, *values]), _ANYONE, text, flags=re.IGNORECASE)
