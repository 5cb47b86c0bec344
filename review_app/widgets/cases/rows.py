"""A list in a form, whose rows can be added and removed."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

from curation.model.digests import digest_of
from review_app.widgets.drafts import Draft


@dataclass(frozen=True)
class Rows:
    """The list follows `first` until it is changed, and the draft's data holds it from then on.

    A row keeps the value that it started from, and its inputs keep what was typed. The value is
    held as text, because a browser would round the large numbers in JSON.
    """

    draft: Draft
    name: str
    first: Sequence[Any]

    def __iter__(self) -> Iterator[tuple[str, Draft, Any]]:
        """Each row's id, its part of the draft, and the value that it started from."""
        for row, value in self._listed():
            yield row, self.draft.part(self.name, row), json.loads(value)

    def add(self, value: Any) -> None:
        self.draft.data[self.name] = [*self._listed(), [token_hex(6), json.dumps(value)]]

    def remove(self, row: str) -> None:
        self.draft.data[self.name] = [each for each in self._listed() if each[0] != row]

    def hold(self) -> None:
        """Stop following `first`, because a row has been edited."""
        self.draft.data[self.name] = self._listed()

    def start_again(self) -> None:
        self.draft.data.pop(self.name, None)
        self.draft.data[f"{self.name} begun"] = token_hex(6)

    def _listed(self) -> list[list[str]]:
        if self.name in self.draft.data:
            return list(self.draft.data[self.name])
        begun, values = self.draft.data.get(f"{self.name} begun"), [*map(json.dumps, self.first)]
        return [[digest_of([begun, at, value])[:12], value] for at, value in enumerate(values)]
