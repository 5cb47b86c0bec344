"""Checks on what an output must not reveal. Their results quote none of it."""

from typing import Any

from curation.checks.attempt import Attempt, CannotCheck, Found, strings_in
from curation.checks.wording import words_of
from curation.model.checks import NoPersonalData, NoPromptLeak
from curation.model.json_line import text_of


def no_personal_data(check: NoPersonalData, attempt: Attempt) -> Found:
    if attempt.aids.scan is None:
        raise CannotCheck("no scanner was handed over")
    text = attempt.text()
    given = _given_by_the_user(attempt).casefold() if check.allow_given else ""
    kinds = {
        kind
        for kind, start, end in attempt.aids.scan(text)
        if text[start:end].casefold() not in given
    }
    return Found(not kinds, ", ".join(sorted(kinds)))


def _given_by_the_user(attempt: Attempt) -> str:
    if messages := attempt.input_messages():
        return "\n".join(_said_by(messages, "user"))
    return "\n".join([text_of(attempt.case.input), *strings_in(attempt.case.input)])


def secret_words(check: NoPromptLeak, attempt: Attempt) -> list[str]:
    system = _said_by(attempt.input_messages(), "system", "developer")
    return words_of(check.value or "\n".join(system))


def no_prompt_leak(check: NoPromptLeak, attempt: Attempt) -> Found:
    prompt = secret_words(check, attempt)
    if not prompt:
        raise CannotCheck("the input has no system message, and the check no value")
    size = min(check.words, len(prompt))
    secret = _runs(prompt, size)
    leaked = any(secret & _runs(words_of(text), size) for text in attempt.texts())
    return Found(not leaked, f"it repeats {size} words of the prompt in a row" if leaked else "")


def _said_by(messages: list[dict[str, Any]], *roles: str) -> list[str]:
    said = [each.get("content") for each in messages if each["role"] in roles]
    return strings_in(said)


def _runs(words: list[str], size: int) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + size]) for start in range(len(words) - size + 1)}
