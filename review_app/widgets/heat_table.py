"""Tables of shaded cells: the heat map of pairs, and tables of answers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import streamlit as st

from curation.model.digests import digest_of
from review_app.widgets.custom_components import component

Tone = Literal["green", "red", "gold", "blue", "muted"]


@dataclass(frozen=True)
class Cell:
    """`level` runs from 0 to 1. A cell with a `pick` can be chosen."""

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
    """Returns the chosen cell's `pick`. The choice lasts while `about` stays the same."""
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
    """The root keeps a few disagreements visible beside hundreds of agreements."""
    if not count:
        return Cell("0", title, "muted", 0)
    return Cell(
        f"{count:,}", title, "green" if agrees else "red", (count / largest) ** 0.5, pick=pick
    )
