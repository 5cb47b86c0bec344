"""Recognises an output that failed review in a case that does not say where it came from."""

import re
from collections import defaultdict
from collections.abc import Sequence

from pydantic import JsonValue

from curation.checks.attempt import strings_in
from curation.checks.words import words_of
from curation.golden.case import Case, gist_of
from curation.golden.cases.reviews import Review, as_output, reply_indexes
from curation.model.conversation import PLACEHOLDER, Transcript
from curation.model.output import Output

# A shorter reply, such as "No." or a label, is wrong for one request and right for the next.
_FEWEST_WORDS_OF_ITS_OWN = 6
_PLACEHOLDER = re.compile(PLACEHOLDER.pattern, re.IGNORECASE)


class FailedOutputs:
    """The replies that failed review, with the requests that they answered."""

    def __init__(self) -> None:
        self._requests = defaultdict[str, list[list[str]]](list)
        self._passed: set[str] = set()

    def add(self, transcript: Transcript, reviews: Sequence[Review]) -> None:
        failed = {index for review in reviews for index in review.failed_replies(transcript)}
        for index in reply_indexes(transcript):
            key = _key(as_output(transcript.messages[index]))
            if index in failed:
                asked = [
                    each.content for each in transcript.messages[:index] if each.role == "user"
                ]
                self._requests[key].append([_unnamed(each) for each in asked])
            elif any(review.passed for review in reviews):
                self._passed.add(key)

    def has_reference_of(self, case: Case) -> bool:
        """Whether the reference failed for this request, or is a whole reply that only failed."""
        key = _key(case.reference, case.fictional)
        if key not in self._requests:
            return False
        given = {_unnamed(each, case.fictional) for each in strings_in(case.input)}
        if any(given.issuperset(asked) for asked in self._requests[key]):
            return True
        is_data = Output.of_example(case.reference).json_value() is not None
        is_whole = len(words_of(key)) >= _FEWEST_WORDS_OF_ITS_OWN and not is_data
        return is_whole and key not in self._passed


def _key(output: JsonValue, fictional: Sequence[str] = ()) -> str:
    return _unnamed(gist_of(output), fictional)


def _unnamed(text: str, fictional: Sequence[str] = ()) -> str:
    """The text without its placeholders, or the made-up values that were filled in for them."""
    text = " ".join(text.casefold().split())
    for value in sorted(fictional, key=len, reverse=True):
        text = text.replace(value.casefold(), "•")
    return _PLACEHOLDER.sub("•", text)
