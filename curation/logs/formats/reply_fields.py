"""Chooses the field that holds the model's reply, in a record that also has an expected answer."""

import re
from collections.abc import Sequence
from typing import Any

from curation.logs.files.field_names import keys_named, plain_name, usual
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.records import Unreadable

TWO_REPLIES = re.compile(r"both '(.+)' and '(.+)' could be the model's reply")

_MODEL = (
    r"(model|llm|ai|bot|chatbot|assistant|agent|rag|system|candidate|generated|predicted|pred|"
    r"actual|((chat)?gpt|claude|gemini|llama|mistral|qwen|deepseek|openai)"
    r"(\d+[ob]?|mini|turbo|pro|flash|sonnet|opus|haiku)*)"
)
_REPLY = "(answer|response|output|reply|completion|prediction|generation)"
_OF_A_MODEL = re.compile(
    rf"{_MODEL}{{1,2}}{_REPLY}|{_REPLY}(by|from)?{_MODEL}|generated(text)?|generation"
    "|pred(ict(ed|ions?)?)?"
)
# Any of these may hold the expected answer, as in a set for tuning.
_NEUTRAL = usual("output response answer completion reply")
_EXPECTED = re.compile(
    "(expected|reference|gold(en)?|correct|ideal|target|true|groundtruth)(answer|output|response)?s?"
)
_OF_A_TRIAL = re.compile("(generated|predicted|actual).+")
_VERDICT = re.compile(r"[\d.]+|true|false|yes|no|pass|fail|(in)?correct", re.IGNORECASE)


def reply_key(usual_key: str, others: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """Return the reply's key, and the other keys that could as well be it.

    Benchmarks call the expected answer `answer`, so it gives way to a model's field. Beside
    `output` or `response`, such a field may also be a raw draft or a classifier's verdict.
    """
    name = plain_name(usual_key)
    if name not in _NEUTRAL:
        return usual_key, ()
    rivals = [key for key in others if _OF_A_MODEL.fullmatch(plain_name(key))]
    if name in ("answer", "output"):
        rivals += keys_named(others, usual("response completion reply"))
    is_clear = len(rivals) == 1 and not any(_EXPECTED.fullmatch(plain_name(key)) for key in others)
    if is_clear and (name == "answer" or _OF_A_TRIAL.fullmatch(plain_name(rivals[0]))):
        return rivals[0], (usual_key,)
    return usual_key, tuple(rivals)


def check_one_reply(record: dict[str, Any], key: str, rivals: Sequence[str]) -> None:
    """Raise `Unreadable` if the values do not settle that the reply is under `key`."""
    if doubted := [each for each in rivals if _could_be_the_reply(record, each, key)]:
        one, other = [*doubted, key][:2]
        raise Unreadable(
            f"both '{one}' and '{other}' could be the model's reply; say which field is the output"
        )


def _could_be_the_reply(record: dict[str, Any], rival: str, key: str) -> bool:
    name, text, reply = (
        plain_name(key),
        as_text(record[rival]).strip(),
        as_text(record[key]).strip(),
    )
    if plain_name(rival) in _NEUTRAL and (plain_name(rival) == "answer" or name not in _NEUTRAL):
        # It gave way, but a prediction may be a classifier's verdict on the written answer.
        return name.startswith("pred") and bool(_VERDICT.fullmatch(reply)) and text.count(" ") > 3
    if not text or isinstance(decoded(record[rival]), dict):  # The API's raw response.
        return False
    # Passing the predictions that equal their answer would keep only those that were right.
    return text != reply or plain_name(rival).startswith("pred")
