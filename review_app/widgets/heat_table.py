"""Tables of shaded cells: the heat map of reviewer pairs, and confusion matrices.

They are HTML tables and not Altair charts, because a cell is a button that opens its conversations.
The marks of a Vega chart cannot be reached with the keyboard.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import streamlit as st

from curation.model.digests import digest_of
from review_app.widgets.custom_components import component

Tone = Literal["green", "red", "gold", "blue", "muted"]


@dataclass(frozen=True)
class Cell:
    """One cell. `level` is its shading from 0 to 1, and a cell with a `pick` can be chosen."""

    text: str
    title: str
    tone: Tone
    level: float
    aside: str = ""
    pick: tuple[str, str] | None = None


def show_heat_table(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Sequence[Sequence[Cell | None]],
    *,
    heading: str,
    note: str,
    corner: Sequence[str] = (),
    picked: tuple[str, str] | None = None,
    on_pick: Callable[[str | None, str | None], None] = lambda *_: None,
) -> None:
    """Show the table between its heading and its note. `title` names it to a screen reader.

    `on_pick` gets a cell's `pick`, or Nones when the choice is undone.
    """
    key = f"heat-{digest_of(title)}"

    def pick() -> None:
        row, column = st.session_state[key].get("pick") or (None, None)
        on_pick(row, column)

    data = {
        "title": title,
        "heading": heading,
        "note": note,
        "rows": list(rows),
        "columns": list(columns),
        "corner": list(corner),
        "cells": [[cell and vars(cell) for cell in row] for row in cells],
        "picked": picked,
    }
    component("heat_table.js", "heat_table.css")(key=key, data=data, on_pick_change=pick)


def count_cell(
    count: int, largest: int, title: str, *, agrees: bool, pick: tuple[str, str] | None = None
) -> Cell:
    """A cell shaded by the square root of its count, so that small counts stay visible."""
    if not count:
        return Cell("0", title, "muted", 0)
    return Cell(
        f"{count:,}", title, "green" if agrees else "red", (count / largest) ** 0.5, pick=pick
    )
