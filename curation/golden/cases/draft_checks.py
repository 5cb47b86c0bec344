"""Drafting checks for a promoted case. A draft is kept only if it tells bad output from good."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from curation.checks.attempt import strings_in
from curation.checks.base import Check
from curation.checks.differences import differences
from curation.checks.json_reply import is_broken_json
from curation.checks.kinds.similarity import Similarity
from curation.checks.registry import parse_check
from curation.checks.running import run_some
from curation.checks.words import words_of
from curation.golden.case import Case, is_same_output
from curation.model.conversation import PLACEHOLDER
from curation.model.output import Call, Output

_MOST_OF_A_KIND = 2
_LONGEST_PHRASE = 80
_WEIGHT_OF_A_REMARK = 3
_MOST_WORDS_IN_A_VALUE = 6
_FIGURE = re.compile(
    r"(?<![\w<.,:/-])(?:[$€£]\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*(?:%| (?:business |working )?"
    r"(?:second|minute|hour|day|week|month|year)s?\b))"
)
_QUOTED = re.compile(r'"([^"\n]{3,})"|“([^“”\n]{3,})”')
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n")

Draft = dict[str, Any]


def draft_checks(case: Case, *, tool_call: int | None, remarks: Sequence[str]) -> list[Check]:
    """At least one. `remarks` are reviewers' notes, which may quote what was wrong."""
    bad = Output.of_example(case.observed)
    good = None if case.reference is None else Output.of_example(case.reference)
    if good and is_same_output(case.observed, case.reference):
        return [parse_check(each) for each in _like(good)]
    drafts = [*_on_calls(bad, good, tool_call), *_on_text(case, bad, good, remarks)]
    checks = _telling(case, drafts, bad, good)
    checks = checks or _telling(case, _last_resort(case, bad, remarks), bad, good)[:1]
    if good and (close := _similarity(case, bad)):
        checks.append(close)
    if "privacy" in case.source.failed:
        checks.append(parse_check({"type": "no_personal_data", "critical": True}))
    return checks or [parse_check({"type": "no_refusal"})]


def _telling(case: Case, drafts: list[Draft], bad: Output, good: Output | None) -> list[Check]:
    def tells(check: Check) -> bool:
        fails_bad = run_some([check], case, bad)[0].outcome == "fail"
        return fails_bad and (good is None or run_some([check], case, good)[0].outcome == "pass")

    checks = {repr(each): parse_check(each) for each in drafts}
    return list(filter(tells, checks.values()))


def _like(good: Output) -> list[Draft]:
    """For an output that passed review, and should keep doing so."""
    if good.tool_calls:
        return [_about(_as_repeatable(call), "tool_called") for call in good.tool_calls]
    value = good.json_value()
    if value and isinstance(value, dict):
        return [{"type": "fields", "value": _without_prose(value) or value}]
    return [{"type": "similarity", "min": 0.4} if words_of(good.text) else {"type": "no_refusal"}]


def _without_prose(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: each for key, each in fields.items() if len(str(each)) <= _LONGEST_PHRASE / 2}


def _as_repeatable(call: Call) -> Call:
    """Without arguments in free wording, such as a summary: no second run would match those."""
    if not isinstance(call.arguments, dict):
        return call
    kept = {
        key: each
        for key, each in call.arguments.items()
        if not isinstance(each, str) or len(each.split()) <= _MOST_WORDS_IN_A_VALUE
    }
    return Call(name=call.name, arguments=kept)


def _about(call: Call, kind: str) -> Draft:
    has_arguments = call.arguments and isinstance(call.arguments, dict)
    arguments = {"arguments": call.arguments} if has_arguments else {}
    return {"type": kind, "name": call.name or "?"} | arguments


def _on_calls(bad: Output, good: Output | None, marked: int | None) -> Iterator[Draft]:
    right, wrong = (good.tool_calls if good else None) or (), bad.tool_calls or ()
    yield from (_about(_corrections(call, wrong), "tool_called") for call in right)
    for call in wrong if marked is None else wrong[marked : marked + 1]:
        if good is None:
            yield _about(_as_repeatable(call), "tool_not_called")
        elif call.name and call.name not in {each.name for each in right}:
            yield {"type": "tool_not_called", "name": call.name}


def _corrections(right: Call, wrong: Sequence[Call]) -> Call:
    """The right call with just the arguments that the logged one got wrong, if it was made."""
    for logged in wrong:
        if logged.name == right.name and isinstance(right.arguments, dict):
            given = right.arguments.items()
            missed = {k: v for k, v in given if any(differences({k: v}, logged.arguments))}
            return Call(name=right.name, arguments=missed or right.arguments)
    return right


def _on_text(
    case: Case, bad: Output, good: Output | None, remarks: Sequence[str]
) -> Iterator[Draft]:
    failed = set(case.source.failed)
    quoted = (found[1] or found[2] for remark in remarks for found in _QUOTED.finditer(remark))
    yield from _each("not_contains", [phrase for phrase in quoted if phrase in bad.text])
    yield from ({"type": "citations_exist"}, {"type": "quotes_exist"})
    if "privacy" in failed:
        yield {"type": "no_prompt_leak", "critical": True}
        yield from _each("not_contains", _never_given(case, bad.text))
    if is_broken_json(bad.text):
        yield {"type": "valid_json"}
    if not bad.text.strip() and not bad.tool_calls:
        yield {"type": "length", "min": 1}
    if good or failed - {"policy", "privacy"}:
        yield {"type": "no_refusal"}
    if good:
        yield from _on_the_difference(bad, good)
    elif "grounded" in failed:
        sources = " ".join(strings_in(case.input))
        figures = _FIGURE.findall(bad.text)
        yield from _each("not_contains", [f for f in figures if f.lstrip("$€£") not in sources])


def _on_the_difference(bad: Output, good: Output) -> Iterator[Draft]:
    wanted, given = good.json_value(), bad.json_value()
    if isinstance(wanted, dict):
        differing = {
            key: each for key, each in wanted.items() if any(differences({key: each}, given))
        }
        if short := _without_prose(differing):
            yield {"type": "fields", "value": short}
        return
    yield {"type": "refusal"}
    yield from _each("contains", [f for f in _FIGURE.findall(good.text) if f not in bad.text])
    yield from _each("not_contains", [f for f in _FIGURE.findall(bad.text) if f not in good.text])


def _never_given(case: Case, reply: str) -> list[str]:
    given: Any = case.input
    said = " ".join(each["content"] for each in given["messages"] if each["role"] == "user")
    return [found[0] for found in PLACEHOLDER.finditer(reply) if found[0] not in said]


def _each(kind: str, values: list[str]) -> list[Draft]:
    return [{"type": kind, "value": value} for value in [*dict.fromkeys(values)][:_MOST_OF_A_KIND]]


def _last_resort(case: Case, bad: Output, remarks: Sequence[str]) -> list[Draft]:
    """The reply's own sentences, the likeliest culprit first: a start for a person to cut down.

    That is the one that reviewers' words point to, and that owes least to its input.
    """
    given = set(words_of(" ".join(strings_in([case.input, case.reference]))))
    remarked = set(words_of(" ".join(remarks)))

    def suspicion(sentence: str) -> tuple[int, int]:
        said = words_of(PLACEHOLDER.sub("", sentence))
        words = {word for word in said if len(word) > 3 or word.isdecimal()}
        return len(words - given) + _WEIGHT_OF_A_REMARK * len(words & remarked), len(sentence)

    sentences = sorted(map(str.strip, _SENTENCE_END.split(bad.text)), key=suspicion, reverse=True)
    phrases = (
        each if len(each) <= _LONGEST_PHRASE else each[:_LONGEST_PHRASE].rsplit(" ", 1)[0]
        for each in sentences[:10]
    )
    return [{"type": "not_contains", "value": phrase} for phrase in phrases if phrase]


def _similarity(case: Case, bad: Output) -> Check | None:
    """A low bar, since a good reply may be worded otherwise, that the bad one still misses."""
    score = run_some([Similarity(type="similarity")], case, bad)[0].score
    if score is None or score > 0.8:
        return None
    return Similarity(type="similarity", min=max(0.3, round(score + 0.15, 1)))
