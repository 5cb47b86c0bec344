"""Makes a field's path fit to show. A key may be data, as in a map from emails to notes."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from curation.logs.accounting.logged_texts import ANY, Path
from curation.logs.field_lists import has_field_word

# Lists, for each of some names, the personal data that it holds.
FindPersonal = Callable[[Sequence[str]], Sequence[Sequence[object]]]

_DEEPEST, _LONGEST_KEY = 14, 200
# An object with more keys than this that hold left-out text is a map. A record has more columns.
_MOST_KEYS, _MOST_COLUMNS = 12, 50
_NAME = re.compile(r"(?=.{1,50}\Z)[_$@]?[^\W\d]+(\d{1,2}[^\W\d]+)?([ -][^\W\d]+){0,3}[ -]?\d{0,2}")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_OF_A_MAP = re.compile(
    r"(.* )?((by|per) \w+|users|customers|members|patients|people|contacts|participants|authors)"
)


def without_data(path: Path, subject: object = None) -> Path:
    """Replace with * each key that is not shaped like a field's name, or names the end user."""
    shown: list[str] = []
    for above, key in zip(("", *path), path[:_DEEPEST], strict=False):
        is_in_map = _OF_A_MAP.fullmatch(_words(above[-_LONGEST_KEY:]).lower())
        is_data = is_in_map or key == subject or len(key) > _LONGEST_KEY or "@" in key[1:]
        steps = [] if is_data else [_step(each, is_column=not shown) for each in key.split(".")]
        shown.append(".".join(steps) if steps and steps[0] != ANY else ANY)
    return tuple(shown)


def _step(name: str, *, is_column: bool) -> str:
    may_be_a_person = name[:1].isupper() or " " in name
    is_plain = is_column or not may_be_a_person or has_field_word(name)
    return name if is_plain and _NAME.fullmatch(name) else ANY


def shown_paths(paths: set[Path], find_personal: FindPersonal) -> dict[Path, Path]:
    """Also replace each key in which the redactor finds something, and all the keys of a map."""
    shown = _without_maps({path: path for path in paths})
    keys = sorted({key for path in shown.values() for key in path} - {ANY})
    # A name shows in `mia_castellan` once it is words, and a team's pattern only as it is written.
    found = find_personal([f"{_words(key)}\n{key}" for key in keys]) if keys else ()
    personal = {key for key, findings in zip(keys, found, strict=True) if findings}
    return _without_maps(
        {path: tuple(ANY if key in personal else key for key in shown[path]) for path in paths}
    )


def _without_maps(shown: dict[Path, Path]) -> dict[Path, Path]:
    """An object is a map if it has many keys, or if one of its keys is data."""
    for depth in range(_DEEPEST):
        keys: defaultdict[Path, set[str]] = defaultdict(set)
        # A tracer's attributes are many, and their dots set them apart from a map's keys.
        plain = {old: new for old, new in shown.items() if new[depth:] and "." not in new[depth]}
        for new in plain.values():
            keys[new[:depth]].add(new[depth])
        for old, new in plain.items():
            beside = keys[new[:depth]]
            if len(beside) > _MOST_COLUMNS or (
                depth and (ANY in beside or len(beside) > _MOST_KEYS)
            ):
                shown[old] = (*new[:depth], ANY, *new[depth + 1 :])
    return shown


def _words(key: str) -> str:
    return _WORD_BREAK.sub(" ", key).strip()
