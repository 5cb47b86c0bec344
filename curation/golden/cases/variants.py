"""Variants of a case: the same request in other words, or with one field changed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

from pydantic import JsonValue

from curation.checks.attempt import ABSENT, at_path, listed_messages, strings_in
from curation.errors import BadInput
from curation.golden.case import LONGEST_ID, Case, Source
from curation.golden.cases.files import typed_value
from curation.golden.cases.rewordings import REWORDINGS
from curation.model.json_line import text_of

_TRIES_A_VARIANT = 10
_SMALL_NUMBER = re.compile(r"-?\d{1,5}(\.\d{1,2})?|true|false")


@dataclass(frozen=True)
class Setting:
    """A value for a field, and what is expected with it.

    Only with `same` does it keep its parent's expectation, since 61 days may not be like 60.
    """

    value: JsonValue
    expect: dict[str, JsonValue] | None = None
    checks: Sequence[JsonValue] = ()
    same: bool = False


def setting_from(value: str, expectation: str) -> Setting:
    """The expectation is `same`, `FIELD=VALUE`, a JSON object or a JSON list of checks."""
    given, written = typed_value(value.strip()), typed_value(expectation.strip())
    if isinstance(written, dict):
        return Setting(given, expect=written)
    if isinstance(written, list):
        return Setting(given, checks=written)
    name, _, expected = map(str.strip, expectation.partition("="))
    if name and expected:
        return Setting(given, expect={name: typed_value(expected)})
    return Setting(given, same=name.lower() == "same")


def said_path(case: Case, field: str | None = None) -> str | None:
    """Where the user's words are: `field`, the last user message, or the wordiest text."""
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
    """What tells a case from its variants, for a list."""
    path = said_path(case)
    return text_of(case.input) if path is None else said_in(case, path)


def reworded(case: Case, path: str, method: str, *, count: int, seed: int) -> list[Case]:
    """Up to `count` distinct ones. They depend on the case and the seed alone."""
    random, text = Random(f"{seed}:{method}:{case.id}"), said_in(case, path)
    # What a check looks for, the user must still have said.
    expected = strings_in([case.expect, *(list(c.as_json().values())[1:] for c in case.checks)])
    kept = [each for each in (*case.fictional, *expected) if len(each) > 2 and each in text]
    tries = (REWORDINGS[method](text, random, kept) for _ in range(count * _TRIES_A_VARIANT))
    return with_wordings(case, path, method, tries, count=count, seed=seed)


def with_wordings(
    case: Case, path: str, method: str, wordings: Iterable[str], *, count: int, seed: int
) -> list[Case]:
    """The same seed gives the same ids again, and another seed adds to them."""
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


def templated(case: Case, field: str, settings: Sequence[Setting]) -> list[Case]:
    """One for each value. Where the input's text spells the old value, it follows."""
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
    """A system prompt and documents state the policy, whose figures must not move."""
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
