"""A table that is only read.

`st.dataframe` loads more than a megabyte of script and draws on a canvas, which cuts long text off.
This one wraps its text, and lists each row's cells one under another where it has little room.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from curation.model.digests import digest_of
from review_app.widgets.custom_components import component


class Link(NamedTuple):
    """A cell that leads to an address from `screen_url`."""

    text: str
    address: str


def show_table(title: str, rows: Iterable[Mapping[str, object]]) -> None:
    """Show rows that have the same keys. Text shows as written. A title is used once a screen."""
    if listed := list(rows):
        cells = [[_cell(row[name]) for name in listed[0]] for row in listed]
        data = {"title": title, "columns": list(listed[0]), "rows": cells}
        component("plain_table.js", "plain_table.css")(key=f"table-{digest_of(title)}", data=data)


def _cell(value: object) -> object:
    if isinstance(value, Link):
        return value._asdict()
    return f"{value:,}" if type(value) is int else "" if value is None else str(value)
