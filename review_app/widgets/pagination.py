"""A long list, shown a page at a time."""

import math
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass(frozen=True)
class Pages:
    """The page that was chosen is known before the control is drawn below the list."""

    key: str
    size: int

    @property
    def number(self) -> int:
        return int(st.session_state.get(self.key, 1))

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.size

    def show(self, total: int, **options: Any) -> None:
        """It stays if the list has shrunk to before this page, so that there is a way back."""
        count = max(math.ceil(total / self.size), self.number)
        if count > 1:
            st.pagination(count, key=self.key, **options)
