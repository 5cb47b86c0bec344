"""Lists a file's fields for an error message, without quoting any key that is really data."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

_MAX_LISTED = 30
_WORDLIKE = re.compile(r"[_$@]?[^\W\d]{1,40}([ .-][^\W\d]{1,20}){0,2}[ _]?\d{0,2}")
_PLAINLY_DATA = re.compile(r".*@.*|.*[?!.]|[\d\W]+|(\S+\s+){4}.*", re.DOTALL)
_FIELD_WORDS = frozenset(
    re.findall(
        r"\w+",
        """id text message messages query question answer reply response input output prompt user
        bot customer agent assistant model date time name type score label rating comment content
        said request result context source ticket chat session ai llm turns log history info""",
    )
)


def fields_found(records: Sequence[Any], *, is_table: bool) -> str:
    if is_table and not _is_header(records):
        return "Its first row does not look like a header, so add one that names the columns."
    # A header applies to every row, so counting it twice makes each name a common one.
    if names := field_names([records[0]] * 2 if is_table else records):
        return f"Its fields are: {', '.join(names)}."
    return "It has no fields that can be named here."


def field_names(records: Sequence[Any]) -> list[str]:
    """List the paths of the fields in some records, without any key that may really be data."""
    found = Counter(path for record in records for path in _paths(record))
    fields = [path for path, count in found.items() if _is_field(path, count, len(records))]
    return [".".join(path) for path in sorted(fields, key=len)][:_MAX_LISTED]


def _is_header(rows: Sequence[dict[str, str]]) -> bool:
    names = list(rows[0])
    if any(_PLAINLY_DATA.fullmatch(name[:200]) for name in names if len(name) > 1):
        return False
    heads_other_things = any(
        _WORDLIKE.fullmatch(name) and not any(_WORDLIKE.fullmatch(row[name]) for row in rows)
        for name in names
    )
    return heads_other_things or any(map(has_field_word, names)) or "".join(names).islower()


def _paths(record: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if not isinstance(record, dict) or len(above) > 1 or _is_look_up(record):
        return
    for key, value in record.items():
        # `Ann Lee` and `ann.lee` could be columns, but may be a person.
        if _WORDLIKE.fullmatch(key) and (has_field_word(key) or not re.search(r"[ .-]", key)):
            yield (*above, key)
            yield from _paths(value, (*above, key))


def _is_look_up(record: dict[str, Any]) -> bool:
    """Whether the keys are data, as they probably are if all hold lists or all hold objects."""
    kinds = {type(each) for each in record.values()}
    is_uniform = len(record) > 1 and kinds in ({dict}, {list})
    return is_uniform and not any(map(has_field_word, record))


def _is_field(path: tuple[str, ...], count: int, records: int) -> bool:
    """Whether a key is a field name. One that few of many records have is probably data."""
    if count > 1 and count * 2 >= records:
        return True
    outer, *inner = path
    is_plain = has_field_word(outer) or (outer[0].islower() and records < 3)
    return is_plain and all(map(has_field_word, inner))


def has_field_word(name: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return not _FIELD_WORDS.isdisjoint(map(str.lower, words))
