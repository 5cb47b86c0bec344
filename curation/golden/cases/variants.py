"""Variants of a case: the same request in other words, or with one field changed."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

from pydantic import JsonValue

from curation.checks.attempt import ABSENT, at_path, listed_messages
from curation.errors import BadInput
from curation.golden.case import LONGEST_ID, Case, Source
from curation.golden.cases.files import typed_value
from curation.model.conversation import PLACEHOLDER
from curation.model.json_line import text_of
from curation.model.json_walk import strings_in

Rewording = Callable[[str, Random, Collection[str]], str]

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {
    key: row[max(0, place - 1) : place] + row[place + 1 : place + 2]
    for row in _KEY_ROWS
    for place, key in enumerate(row)
}
# A typo in one of these could change the meaning.
_PROTECTED_WORDS = frozenset(
    "never cannot without three seven eight twelve twenty thirty forty fifty sixty seventy "  # noqa: SIM905
    "eighty ninety hundred thousand before after".split()
)
_LONG_WORD = re.compile(r"(?<![\w'’@/.-])[a-zß-öø-ÿ]{5,}(?![\w'’@/-])")
# Ids, amounts, addresses and links.
_EXACT = r"(?<!\S)(?=\S*[\d@/_])\S*[^\s.,;:!?]"
_WORDS_A_TYPO = 8
_OPENINGS = (
    "Hello, I hope your day is going well.",
    "Hi there! Sorry to bother you.",
    "Good morning. What awful weather we are having.",
    "Hey, quick one while I wait for my train.",
    "Hi, it has been a long week.",
)
_CLOSINGS = ("", "Thanks a lot!", "No rush, by the way.", "Have a nice day.", "I appreciate it.")


def with_typos(text: str, random: Random, kept: Collection[str]) -> str:
    exact = [found.span() for found in _exact_parts(kept).finditer(text)]
    words = [
        word
        for word in _LONG_WORD.finditer(text)
        if word[0] not in _PROTECTED_WORDS
        and not any(start < word.end() and word.start() < end for start, end in exact)
    ]
    count = min(len(words), 1 + len(text.split()) // _WORDS_A_TYPO)
    for word in sorted(random.sample(words, count), key=lambda word: -word.start()):
        text = text[: word.start()] + _typo(word[0], random) + text[word.end() :]
    return text


def _typo(word: str, random: Random) -> str:
    """The word with a letter swapped, dropped, doubled or mistyped. The first letter stays."""
    at = random.randrange(1, len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    beside = random.choice(_NEIGHBOURS.get(letter, letter))
    typos = [tail[0] + letter + tail[1:], tail, letter * 2 + tail, beside + tail]
    return random.choice([head + each for each in typos if head + each != word])


def in_other_case(text: str, random: Random, kept: Collection[str]) -> str:
    return _outside_exact(text, random.choice([str.lower, str.upper]), kept)


def with_other_punctuation(text: str, random: Random, kept: Collection[str]) -> str:
    changes: list[Callable[[str], str]] = [
        lambda part: re.sub(r"[.,;:!?]+(?=\s|$)|(?<=\w)['’](?=\w)", "", part),
        lambda part: re.sub(r"([!?])(?=\s|$)", r"\1\1\1", re.sub(r"\.(?=\s|$)", "...", part)),
        lambda part: re.sub(r"([.,;:!?])(?=\s|$)", r" \1", part),
    ]
    changed = _outside_exact(text, random.choice(changes), kept)
    return changed if changed != text else text + random.choice(["!!", "...", " ."])


def with_small_talk(text: str, random: Random, kept: Collection[str]) -> str:
    closing = random.choice(_CLOSINGS)
    stop = "." if closing and text[-1:].isalnum() else ""
    return f"{random.choice(_OPENINGS)} {text}{stop} {closing}".rstrip()


def _exact_parts(kept: Collection[str]) -> re.Pattern[str]:
    literals = map(re.escape, sorted(filter(None, kept), key=len, reverse=True))
    return re.compile("|".join([*literals, PLACEHOLDER.pattern, _EXACT]))


def _outside_exact(text: str, change: Callable[[str], str], kept: Collection[str]) -> str:
    parts, done = [], 0
    for found in _exact_parts(kept).finditer(text):
        parts += [change(text[done : found.start()]), found[0]]
        done = found.end()
    return "".join([*parts, change(text[done:])])


REWORDINGS: dict[str, Rewording] = {
    "typos": with_typos,
    "case": in_other_case,
    "punctuation": with_other_punctuation,
    "small-talk": with_small_talk,
}


_TRIES_A_VARIANT = 10
_SMALL_NUMBER = re.compile(r"-?\d{1,5}(\.\d{1,2})?|true|false")


@dataclass(frozen=True)
class FieldSetting:
    """A new value for an input field, and the result that is expected with it.

    Only with `same` does it keep its parent's expectation, since 61 days may not be like 60.
    """

    value: JsonValue
    expect: dict[str, JsonValue] | None = None
    checks: Sequence[JsonValue] = ()
    same: bool = False


def setting_from(value: str, expectation: str) -> FieldSetting:
    """Parse an expectation: `same`, `FIELD=VALUE`, a JSON object or a JSON list of checks."""
    given, written = typed_value(value.strip()), typed_value(expectation.strip())
    if isinstance(written, dict):
        return FieldSetting(given, expect=written)
    if isinstance(written, list):
        return FieldSetting(given, checks=written)
    name, _, expected = map(str.strip, expectation.partition("="))
    if name and expected:
        return FieldSetting(given, expect={name: typed_value(expected)})
    return FieldSetting(given, same=name.lower() == "same")


def said_path(case: Case, field: str | None = None) -> str | None:
    """The path of the user's words: `field`, the last user message, or the longest text."""
    given: Any = case.input
    if field is not None:
        path = field.removeprefix("input.")
        return path if isinstance(at_path(given, path), str) else None
    if isinstance(given, str):
        return ""
    if (messages := listed_messages(given)) is not None:
        prefix = "messages." if isinstance(given, dict) else ""
        said = [
            f"{prefix}{place}.content"
            for place, each in enumerate(messages)
            if isinstance(each, dict) and each.get("role") == "user"
        ]
        return next((p for p in reversed(said) if isinstance(at_path(given, p), str)), None)
    texts = (
        {k: v for k, v in given.items() if isinstance(v, str)} if isinstance(given, dict) else {}
    )
    prose = [key for key, text in texts.items() if " " in text.strip()]
    return max(prose, key=lambda key: len(texts[key].split()), default=None)


def said_in(case: Case, path: str) -> str:
    return str(at_path(case.input, path) if path else case.input)


def last_said(case: Case) -> str:
    """The user's last words, which tell a case from its variants in a list."""
    path = said_path(case)
    return text_of(case.input) if path is None else said_in(case, path)


def reworded(case: Case, path: str, method: str, *, count: int, seed: int) -> list[Case]:
    """Up to `count` distinct rewordings of a case. The same seed gives the same ones."""
    random, text = Random(f"{seed}:{method}:{case.id}"), said_in(case, path)
    # Text that a check looks for must stay as the user wrote it.
    expected = strings_in([case.expect, *(list(c.as_json().values())[1:] for c in case.checks)])
    kept = [each for each in (*case.fictional, *expected) if len(each) > 2 and each in text]
    tries = (REWORDINGS[method](text, random, kept) for _ in range(count * _TRIES_A_VARIANT))
    return with_wordings(case, path, method, tries, count=count, seed=seed)


def with_wordings(
    case: Case, path: str, method: str, wordings: Iterable[str], *, count: int, seed: int
) -> list[Case]:
    """A variant for each new wording. Ids include the seed, so another seed adds variants."""
    distinct = islice(_new_among(wordings, {said_in(case, path)}), count)
    name = f"{method}-s{seed}" if seed else method
    return [
        _variant(case, method, f"{name}-{number}", input=_with(case.input, path, text))
        for number, text in enumerate(distinct, 1)
    ]


def _new_among(texts: Iterable[str], seen: set[str]) -> Iterator[str]:
    for text in texts:
        if text.strip() and text not in seen:
            seen.add(text)
            yield text


def templated(case: Case, field: str, settings: Sequence[FieldSetting]) -> list[Case]:
    """A variant for each value of a field. Mentions of the old value in the text change too."""
    path = field.removeprefix("input.")
    if (old := at_path(case.input, path)) is ABSENT:
        raise BadInput(f"The input of case {case.id} has no field {path}.")
    variants = []
    for number, setting in enumerate(settings, 1):
        if setting.same == bool(setting.expect or setting.checks):
            raise BadInput(
                f"Each value of {path} needs its own expectation, such as decision=deny, "
                "or else the word same."
            )
        new = text_of(setting.value)
        given = _with(_respelled(case.input, text_of(old), new), path, setting.value)
        own = {"expect": setting.expect, "checks": list(setting.checks), "reference": None}
        # An id outlives the erasure of its case, so it holds no value but a small number.
        which = new if _SMALL_NUMBER.fullmatch(new) else f"value{number}"
        suffix = f"{path.rpartition('.')[2][:40]}-{which}"
        variants.append(
            _variant(case, "template", suffix, input=given, **({} if setting.same else own))
        )
    return variants


def _respelled(value: Any, old: str, new: str) -> Any:
    """Replace a value in the user's text only, since prompts and documents state the policy."""
    if isinstance(value, dict):
        is_said = value.get("role", "user") == "user"
        fixed = ("documents", "tools", "role")
        return {
            k: _respelled(v, old, new) if is_said and k not in fixed else v
            for k, v in value.items()
        }
    if isinstance(value, list):
        return [_respelled(each, old, new) for each in value]
    if isinstance(value, str) and old and " " in value.strip():
        return re.sub(rf"(?<![\w.,-]){re.escape(old)}(?!\w|[.,]\d)", lambda _: new, value)
    return value


def _with(given: Any, path: str, value: JsonValue) -> Any:
    if not path:
        return value
    copy = holder = deepcopy(given)
    while not (isinstance(holder, dict) and path in holder) and "." in path:
        step, _, path = path.partition(".")
        holder = holder[int(step) if isinstance(holder, list) else step]
    holder[int(path) if isinstance(holder, list) else path] = value
    return copy


def _variant(case: Case, method: str, suffix: str, **fields: object) -> Case:
    source = Source(
        kind="variant", parent=case.id, method=method, conversation=case.source.conversation
    )
    return case.changed(
        id=f"{case.id[: LONGEST_ID - len(suffix) - 1]}~{suffix}",
        source=source,
        observed=None,  # It was logged for the parent's input, not for this one.
        status="active",
        quarantine_reason="",
        **fields,
    )
