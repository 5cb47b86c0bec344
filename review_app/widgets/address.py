"""Choices that live in the page's address, so that Back, a reload and a link return to them.

    TAB = Choice("tab", resets=("page",))
    tab = TAB.among(names, names[0])
    st.radio("Show", names, **TAB.control(tab))

Streamlit's own `bind="query-params"` replaces the address in place, which leaves Back no step.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

T = TypeVar("T")
D = TypeVar("D")


def change_address(changes: Mapping[str, object]) -> None:
    """Set some parameters, as one step of the browser's history. None removes one."""
    # A second Back may send a control's old value before the first has reset it. That is no choice.
    if (run := get_script_run_ctx()) and run.is_history_navigation:
        return
    changed = {**st.query_params.to_dict(), **changes}
    st.query_params.from_dict({name: str(x) for name, x in changed.items() if x is not None})


@dataclass(frozen=True)
class Choice:
    """One parameter. A new choice removes those that it `resets`, which were made within it."""

    parameter: str
    resets: tuple[str, ...] = ()

    @property
    def asked(self) -> str | None:
        return st.query_params.get(self.parameter)

    @property
    def is_on(self) -> bool:
        return self.asked == "on"

    @property
    def number(self) -> int | None:
        asked = self.asked or ""
        return int(asked) if asked.isdecimal() and len(asked) < 10 and int(asked) else None

    @property
    def day(self) -> date | None:
        with suppress(ValueError):
            return date.fromisoformat(self.asked or "")
        return None

    def among(self, options: Iterable[T], default: D) -> T | D:
        return next((each for each in options if str(each) == self.asked), default)

    def choose(self, value: object, **also: object) -> None:
        """`also` pins defaults that the choice rests on, which may be others for a later reader."""
        written = ("on" if value else None) if isinstance(value, bool) else value
        change_address(dict.fromkeys(self.resets) | also | {self.parameter: written})

    def control(self, value: object, **also: object) -> dict[str, Any]:
        """The arguments that make a widget show this value, and write a new one to the address."""
        key = f"address:{self.parameter}"
        st.session_state[key] = value
        return {"key": key, "on_change": lambda: self.choose(st.session_state[key], **also)}

    def open_tab(
        self, labels: Mapping[str, str], first: str | None = None
    ) -> tuple[str, DeltaGenerator]:
        """Show a tab for each name. Return the open one, which is the only one to fill."""
        name, key = self.among(labels, first or next(iter(labels))), f"address:{self.parameter}"
        names = {label: each for each, label in labels.items()}
        st.session_state[key] = labels[name]
        tabs = st.tabs(
            list(names), key=key, on_change=lambda: self.choose(names[st.session_state[key]])
        )
        return name, tabs[list(labels).index(name)]


PAGE = Choice("page")


def show_pages(total: int, size: int) -> None:
    """Show the control of `PAGE`. It stays if the list has shrunk, so that there is a way back."""
    number = PAGE.number or 1
    if (count := max(-(-total // size), number)) > 1:
        st.pagination(count, **PAGE.control(number))


def ask_for_days(place: DeltaGenerator) -> dict[str, date | None]:
    """Ask for the first and the last day to list, which are `since` and `until` in the address."""
    choices = [Choice(name, resets=(PAGE.parameter,)) for name in ("since", "until")]
    days = {choice.parameter: choice.day for choice in choices}
    span = " ".join(f"{name} {day}" for name, day in days.items() if day).capitalize()
    # Date fields are slow to draw, so they are there only while their popover is open.
    dates = place.popover(span or "Any time", key="dates", on_change="rerun", width="stretch")
    if dates.open:
        for label, choice in zip(("From (UTC)", "Up to and including"), choices, strict=True):
            dates.date_input(label, None, date.min, date.max, **choice.control(choice.day))
    return days
