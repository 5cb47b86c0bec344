"""A long list, shown a page at a time."""

import math
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass(frozen=True)
class Pages:
    """The chosen page of a list. It can be read before the control is shown below the list."""

    key: str
    size: int

    @property
    def number(self) -> int:
        return int(st.session_state.get(self.key, 1))

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.size

    def show(self, total: int, **options: Any) -> None:
        """Show the control. It stays if the list has shrunk, so that there is a way back."""
        count = max(math.ceil(total / self.size), self.number)
        if count > 1:
            st.pagination(count, key=self.key, **options)
