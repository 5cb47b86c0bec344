"""Checks the metadata that a queue shows on the card, none of which may sway a reviewer."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from curation.checks.attempt import ABSENT, at_path
from curation.errors import BadInput
from curation.logs.field_lists import field_names
from curation.logs.files.field_names import plain_name
from curation.logs.normalize.call_errors import outcome_rules
from curation.logs.normalize.comparisons import is_of_one_side
from curation.model.comparison import SYSTEM_FIELDS
from curation.model.queue import Queue, SampledItem
from curation.model.sampling import SamplePlan
from curation.store.conversations.search import times_and_metadata
from curation.store.db.schema import Transaction

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_JUDGEMENT = re.compile(
    r"(score|rating|reward|verdict|judge|judge?ment|grade|grader|feedback|thumb|vote|winner"
    r"|preference|preferred|label|annotation|eval|evaluation|csat|nps|passed|correct"
    r"|success|successful|succeeded)s?"
)
# With one of these, as in `expected_label`, a field says what should have happened.
_EXPECTED = frozenset({"expected", "reference", "gold", "golden", "truth", "answer"})
_JUDGE = frozenset({"judge", "grader", "feedback", "score", "verdict"})


def distinct_paths(typed: Sequence[str]) -> tuple[str, ...]:
    """List each typed path once, without the `metadata.` that a filter may begin with too."""
    paths = (each.strip().removeprefix("metadata.") for each in typed)
    return tuple(dict.fromkeys(filter(None, paths)))


def check_shown_fields(paths: Sequence[str], plan: SamplePlan) -> None:
    """Refuse what the names alone show to be a system, a score or the reason for sampling."""
    filters = plan.filters
    named = filter(None, (filters.consent, *(each.field for each in filters.where)))
    filtered = [_plain(name) for name in named]
    by_signals = bool(filters.signals) or plan.strategy == "likely-failures"
    for path in paths:
        _check_name(path)
        own, first = _plain(path), path.partition(".")[0]
        is_filter = any(own[: len(each)] == each[: len(own)] for each in filtered)
        if is_filter or (by_signals and (path == "finish_reason" or outcome_rules((first,)))):
            raise _refused(path, "it is the reason why these items were sampled")


def check_shown_values(
    tx: Transaction, queue: Queue, items: Sequence[SampledItem], *, are_first: bool
) -> None:
    """Refuse a field of one side, one with a score inside, and one that no first item has."""
    if not queue.shown_fields:
        return
    stored = times_and_metadata(tx, (item.conversation_id for item in items))
    every = [metadata for _, metadata in stored.values()]
    for path in queue.shown_fields:
        values = [value for each in every if (value := at_path(each, path)) is not ABSENT]
        for inner in dict.fromkeys([path, *(x for value in values for x in _inside(path, value))]):
            _check_name(inner)
            if queue.rubric.rubric.compares and is_of_one_side(inner):
                raise _refused(inner, "it is about one side, and would tell which reply is whose")
        if are_first and not values:
            names = ", ".join(field_names(every[:50]))
            there = f"Their metadata has: {names}." if names else "They have no metadata."
            raise BadInput(f"No sampled item has '{path}' in its metadata to show. {there}")


def _check_name(path: str) -> None:
    if path in SYSTEM_FIELDS.values():
        raise _refused(path, "it names the system that wrote a reply")
    words = {word.casefold() for word in _WORD.findall(path)}
    if words & _JUDGE or (any(map(_JUDGEMENT.fullmatch, words)) and not words & _EXPECTED):
        raise _refused(path, "its name says that it holds a score, a label or feedback")


def _inside(path: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield f"{path}.{key}"
            yield from _inside(f"{path}.{key}", each)
    elif isinstance(value, list):
        yield from (inner for each in value for inner in _inside(path, each))


def _plain(path: str) -> list[str]:
    return [plain_name(step) for step in path.removeprefix("metadata.").split(".")]


def _refused(path: str, why: str) -> BadInput:
    return BadInput(f"The card cannot show '{path}', because {why}.")
