"""A model's reply, and the answer in it."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from curation.model.rubric import Question

# "item": this conversation got no answer. "call": the request failed, and the next may too.
# "fatal": every request will fail until a person mends something.
Failure = Literal["item", "call", "fatal"]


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


def read_reply(text: str, question: Question, shown: str = "") -> tuple[str, str]:
    """The answer and the reason. `shown` is the conversation as the judge was sent it.

    A guess is worse than an error, so prose is not searched. The verdict is the whole reply, or
    else a whole verdict that closes it on a line of its own and is not taken from the conversation.
    """
    said = text.strip()
    fields = _whole_object(said)
    if fields is None:
        # A reasoning model on a local server thinks aloud first, and may try out answers there.
        said = said.rpartition("</think>")[2].strip()
        fields = None if said.startswith("<think>") else _whole_object(said) or _closing(said)
        if fields and (reason := _reason(fields)) and _as_shown(reason) in shown:
            raise NoAnswer("The reply quoted a verdict from the conversation.", detail=said)
    answer = _option(fields["answer"] if fields else said.strip("`*\"'. \n"), question)
    if answer is None and fields:
        raise NoAnswer("The answer was not among the options.", detail=said)
    if answer is None:
        raise NoAnswer("The reply was not the JSON that was asked for.", detail=said)
    return answer, _reason(fields or {})


def _option(answer: object, question: Question) -> str | None:
    option = question.option_spelled(str(answer)) if isinstance(answer, str | int | float) else None
    return option if option in question.open_answers else None


def _reason(fields: dict[str, Any]) -> str:
    reason = fields.get("reason")
    return reason.strip() if isinstance(reason, str) else ""


def _as_shown(reason: str) -> str:
    """As a JSON string within a message, which was itself sent as JSON."""
    for _ in range(2):
        reason = json.dumps(reason, ensure_ascii=False)[1:-1]
    return f'\\"{reason}\\"'


def _whole_object(text: str) -> dict[str, Any] | None:
    """The text as one object with an answer, in a code fence or not."""
    bare = re.sub(r"\A`+(json)?", "", text, flags=re.IGNORECASE).rstrip("`")
    try:
        value = json.loads(bare, strict=False)
    except (ValueError, RecursionError):
        return None
    fields = {key.lower(): each for key, each in value.items()} if isinstance(value, dict) else {}
    return fields if "answer" in fields else None


def _closing(text: str) -> dict[str, Any] | None:
    """Only the first object to open a line is tried: with two, either might be a quotation."""
    opening = re.search(r"^[ \t]*\{", text, flags=re.MULTILINE)
    fields = _whole_object(text[opening.start() :]) if opening else None
    return fields if fields and _reason(fields) else None
