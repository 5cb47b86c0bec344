"""Which conversations belong to a population, and how their metadata is compared."""

import json
import operator
import re
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from functools import lru_cache

from pydantic import JsonValue

from curation.errors import BadInput
from curation.logs.files.field_names import MISSING, follow, steps_of
from curation.logs.files.records import Unreadable
from curation.logs.normalize.times import AmbiguousDate, parse_time
from curation.logs.normalize.values import number
from curation.model.grouping import grouped
from curation.model.pseudonyms import tag_in, tag_of, value_digest
from curation.model.sampling import Condition, Filters
from curation.sampling.catalog.signals import Metadata, signal_bits

Matcher = Callable[[datetime | None, Metadata, int], bool]

_CONDITION = re.compile(
    r"(?P<field>[^=!<>]+)(?P<operator>!=|<=|>=|==?|<|>)(?P<value>.*)", re.DOTALL
)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CONSENTS = frozenset({"true", "yes", "y", "1", "granted", "given", "opt_in", "opt-in", "opted_in"})
_SPANS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}


def field_text(metadata: Metadata, field: str) -> str | None:
    """Return a field's value as text, the same whether it came from JSON or a spreadsheet."""
    value: JsonValue = metadata.get(field)
    if value is None:
        value = follow(metadata, steps_of(field.removeprefix("metadata.")))
    if value is None or value is MISSING:
        return None
    return _spelled(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def parse_condition(key: bytes, text: str) -> Condition:
    found = _CONDITION.fullmatch(text)
    if not found or not found["field"].strip():
        raise BadInput("A filter is FIELD=VALUE, FIELD!=VALUE, or such as 'latency_ms>2000'.")
    fields = {"field": found["field"].strip(), "operator": found["operator"].replace("==", "=")}
    if fields["operator"] not in _ORDERINGS:
        return Condition(**fields, digest=_digest(key, _spelled(found["value"])))
    if (limit := number(found["value"])) is None:
        raise BadInput(
            f"{fields['field']} {fields['operator']} needs a number, such as 2000 or 0.5."
        )
    return Condition(**fields, number=limit)


def value_sought(key: bytes, condition: Condition, among: Iterable[Metadata]) -> str | None:
    """Recover the text that a condition compares with, if any of this metadata still has it."""
    texts = dict.fromkeys(["", *(field_text(each, condition.field) for each in among)])
    found = (text or "(blank)" for text in texts if _digest(key, text) == condition.digest)
    return next(found, None)


def parse_moment(
    text: str, now: datetime, *, end: bool = False, date_order: str | None = None
) -> datetime:
    """Parse a time, or a span before now such as `7d`. As an `end`, a date includes its day."""
    if span := re.fullmatch(r"(\d{1,4}) ?([hdw])", text.strip().lower()):
        return now - int(span[1]) * _SPANS[span[2]]
    try:
        if moment := parse_time(text, date_order):
            is_a_date = ":" not in text and moment.time() == datetime.min.time()
            return moment + timedelta(days=end and is_a_date)
    except AmbiguousDate:
        raise BadInput(
            f"'{text}' could have the day or the month first. Write 2026-01-05."
        ) from None
    except (Unreadable, OverflowError):
        pass
    raise BadInput(f"'{text}' is not a time. Write 2026-01-05, 2026-01-05T09:30Z, 24h, 7d or 2w.")


def check_filters(filters: Filters) -> None:
    signal_bits(filters.signals)
    if filters.since and filters.until and filters.since >= filters.until:
        raise BadInput("The period ends before it starts.", hint="Swap --since and --until.")


def alternatives(where: Iterable[Condition]) -> list[list[Condition]]:
    """Group the `=` conditions on each field, since any one of them is enough."""
    keyed = ((each.field.casefold() if each.operator == "=" else each, each) for each in where)
    return list(grouped(keyed).values())


def matcher_for(key: bytes, filters: Filters) -> Matcher:
    """Build a test of all the filters. Of several signals or values of a field, one is enough."""
    wanted_signals = signal_bits(filters.signals)
    groups, consent = alternatives(filters.where), filters.consent

    def admits(time: datetime | None, metadata: Metadata, signals: int) -> bool:
        if wanted_signals and not signals & wanted_signals:
            return False
        if filters.since and not (time and time >= filters.since):
            return False
        if filters.until and not (time and time < filters.until):
            return False
        if consent and (field_text(metadata, consent) or "").casefold() not in _CONSENTS:
            return False
        return not groups or all(any(_holds(key, each, metadata) for each in g) for g in groups)

    return admits


def _holds(key: bytes, condition: Condition, metadata: Metadata) -> bool:
    text = field_text(metadata, condition.field)
    if condition.number is None:
        same = _digest(key, text) == condition.digest
        if not same and text and (tag := tag_in(text)):
            same = tag == tag_of(condition.digest or "")
        return same == (condition.operator == "=")
    value = number(text)
    return value is not None and _ORDERINGS[condition.operator](value, condition.number)


@lru_cache(maxsize=1024)
def _digest(key: bytes, text: str | None) -> str:
    return value_digest(key, text or "")


@lru_cache(maxsize=1024)
def _spelled(text: str) -> str | None:
    text = text.strip()
    if text.lower() in ("true", "false"):
        return text.lower()
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdecimal() else text or None
