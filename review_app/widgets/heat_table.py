"""Tables of shaded cells: the heat map of reviewer pairs, and confusion matrices.

They are HTML tables and not Altair charts, because a cell is a button that opens its conversations.
The marks of a Vega chart cannot be reached with the keyboard.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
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
    pick: str | None = None


def show_heat_table(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Sequence[Sequence[Cell | None]],
    *,
    about: Sequence[object],
    corner: Sequence[str] = (),
) -> str | None:
    """Show the table and return the chosen cell's `pick`. A new `about` clears the choice."""
    key = f"heat-{digest_of([title, *about])}"
    picked = st.session_state.get(key, {}).get("picked")
    if not any(cell and cell.pick == picked for row in cells for cell in row):
        picked = None
    data = {
        "title": title,
        "rows": list(rows),
        "columns": list(columns),
        "corner": list(corner),
        "cells": [[cell and asdict(cell) for cell in row] for row in cells],
        "picked": picked,
    }
    component("heat_table.js", "heat_table.css")(key=key, data=data, on_picked_change=lambda: None)
    return None if picked is None else str(picked)


def count_cell(
    count: int, largest: int, title: str, *, agrees: bool, pick: str | None = None
) -> Cell:
    """A cell shaded by the square root of its count, so that small counts stay visible."""
    if not count:
        return Cell("0", title, "muted", 0)
    return Cell(
        f"{count:,}", title, "green" if agrees else "red", (count / largest) ** 0.5, pick=pick
    )
