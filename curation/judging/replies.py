"""A model's reply, and the answer in it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from curation.model.rubric import Question

# "item": this conversation got no answer. "call": the request failed, and the next may too.
# "fatal": every request will fail until a person mends something.
Failure = Literal["item", "call", "fatal"]

_MOST_OBJECTS_TRIED = 200


class NoAnswer(Exception):
    """Why a judge gave no verdict, and what to do about it."""

    def __init__(self, cause: str, failure: Failure = "item", *, detail: str = "") -> None:
        super().__init__(cause)
        self.cause, self.failure, self.detail = cause, failure, detail


@dataclass(frozen=True)
class Reply:
    """`problem` is set where the reply was paid for, but refused or cut off.

    A Python function's reply has its `answer` already, and its text is the reason.
    """

    text: str
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    problem: str | None = None
    answer: str | None = None


def read_reply(text: str, question: Question) -> tuple[str, str]:
    """The answer and the reason. A guess is worse than an error, so prose is not searched."""
    # A reasoning model on a local server thinks aloud first, and may try out answers there.
    said = text.rpartition("</think>")[2].strip()
    found = [] if said.startswith("<think>") else list(_answer_objects(said))
    if not found:
        found = [{"answer": said.strip("`*\"'. \n")}]
        if _option(found[0]["answer"], question) is None:
            raise NoAnswer("The reply was not the JSON that was asked for.", detail=said)
    answers = {_option(each["answer"], question) for each in found}
    if len(answers) > 1:
        raise NoAnswer("The reply gave more than one answer.", detail=said)
    if (answer := answers.pop()) is None:
        raise NoAnswer("The answer was not among the options.", detail=said)
    reason = found[-1].get("reason")
    return answer, reason.strip() if isinstance(reason, str) else ""


def _option(answer: object, question: Question) -> str | None:
    option = question.option_spelled(str(answer)) if isinstance(answer, str | int | float) else None
    return option if option in question.open_answers else None


def _answer_objects(text: str) -> Iterator[dict[str, Any]]:
    """Outermost objects only, so that JSON quoted in a reason is not taken for the answer."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for tried, opening in enumerate(re.finditer(r"\{", text)):
        if tried == _MOST_OBJECTS_TRIED:
            return
        if opening.start() >= end:
            with suppress(ValueError, RecursionError):
                value, end = decoder.raw_decode(text, opening.start())
                fields = {key.lower(): each for key, each in value.items()}
                if "answer" in fields:
                    yield fields
