"""The team's own names, which stay in what its members write to each other."""

from collections.abc import Iterable

from curation.redaction.repeats.known_values import tokens_of


class Teammates:
    def __init__(self, names: Iterable[str]) -> None:
        whole = {tokens_of(name.partition("@")[0]) for name in names}
        self._names = whole | {(word,) for name in whole for word in name}

    def include(self, kind: str, value: str) -> bool:
        """Someone else who shares a teammate's first name is not one of them."""
        return kind in ("PERSON", "USERNAME") and tokens_of(value) in self._names
