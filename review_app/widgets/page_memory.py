"""What a page remembers, kept in the browser so that it outlives Streamlit's session.

A restart, or two minutes without a connection, wipes `st.session_state`. The browser then sends the
value of every widget to a new session. So each run ends by writing the memory into a hidden widget,
and a new session starts from that. `assets/drafts.js` keeps the drafts over a reload as well.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from secrets import token_hex
from typing import Any, NoReturn

import streamlit as st
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from streamlit.delta_generator import DeltaGenerator
from streamlit.proto.WidgetStates_pb2 import WidgetState
from streamlit.runtime.scriptrunner import get_script_run_ctx

from curation.model.digests import digest_of
from review_app.widgets.custom_components import component

CARRIER = "gs-memory"
# `assets/drafts.js` recognises the keys of kept fields by this prefix.
KEPT_FIELD = "gs-kept"
# And by this one, the ids of the fields that it must keep out of the browser's storage.
PRIVATE_FIELD = "private_"

_SESSION = "page memory"
_KEEPER = "gs-drafts"
_MAX_DISCARDED = 20


class Day(BaseModel):
    """A date, wrapped so that JSON tells it from a text."""

    day: date


FieldValue = bool | int | float | str | Day | list[int | str | Day] | None
_FIELD_VALUE: TypeAdapter[FieldValue] = TypeAdapter(FieldValue)


class DraftState(BaseModel):
    """`emptied` has the private fields whose edits a reload lost, and `labels` their names."""

    id: str = Field(default_factory=lambda: token_hex(6))
    private: bool
    data: dict[str, Any]
    first_data: str
    values: dict[str, FieldValue] = {}
    edited: set[str] = set()
    shown: set[str] = set()
    restored: bool = False
    labels: dict[str, str] = {}
    emptied: set[str] = set()

    def key_of(self, field_id: str) -> str:
        return f"{KEPT_FIELD}-{self.id}-{field_id}"


class Memory(BaseModel):
    """The drafts on the page, those that the browser must forget, and the open dialog."""

    drafts: dict[str, DraftState] = {}
    discarded: list[str] = []
    dialog: str | None = None

    def discard(self, name: str) -> None:
        if state := self.drafts.pop(name, None):
            self.forget(state.id)

    def forget(self, *draft_ids: str) -> None:
        self.discarded = [*self.discarded, *draft_ids][-_MAX_DISCARDED:]


@dataclass
class Session:
    """The memory, and what the present run has shown of it."""

    memory: Memory
    id: str = field(default_factory=lambda: token_hex(6))
    fields_shown: dict[str, set[str]] = field(default_factory=dict)
    place: DeltaGenerator | None = None
    owner: str = ""


def session() -> Session:
    if _SESSION not in st.session_state:
        st.session_state[_SESSION] = Session(_sent_by_browser())
    kept: Session = st.session_state[_SESSION]
    return kept


@contextmanager
def remembered(owner: str) -> Iterator[None]:
    """Show a screen in this block. `owner` keeps people's drafts apart in a shared browser."""
    present = session()
    present.fields_shown, present.owner = {}, owner
    present.place = st.container(key=f"{CARRIER}-place")
    try:
        yield
    except Exception:
        # A rerun is no `Exception`, and leaves the sending to the next run.
        _send()
        raise
    _send()


def stop() -> NoReturn:
    """End the screen here. After a bare `st.stop`, nothing more could be sent to the browser."""
    _send()
    st.stop()


def widget_value(kept: FieldValue) -> object:
    if isinstance(kept, list):
        return [widget_value(each) for each in kept]
    return kept.day if isinstance(kept, Day) else kept


def sent_widgets(key: str) -> Iterator[tuple[str, WidgetState]]:
    """What the browser has for the widgets whose keys start so, each with the rest of its key.

    The public API gives a widget's value only once it is shown, and only if it is still valid.
    """
    run = get_script_run_ctx()
    for widget in run.session_state.get_widget_states() if run else ():
        # An id is a prefix, a hash and the key, joined by hyphens.
        if (its_key := widget.id.split("-", 2)[-1]).startswith(key):
            yield its_key.removeprefix(key), widget


def _sent_by_browser() -> Memory:
    for _, widget in sent_widgets(CARRIER):
        with suppress(ValidationError):
            return Memory.model_validate_json(widget.string_value)
    return Memory()


def _send() -> None:
    present = session()
    memory, shown = present.memory, present.fields_shown
    memory.drafts = {name: each for name, each in memory.drafts.items() if name in shown}
    memory.dialog = memory.dialog if memory.dialog in shown else None
    for name, state in memory.drafts.items():
        _read_fields(state, shown[name])
    if present.place is None or memory == Memory():
        return
    changed = [name for name, each in memory.drafts.items() if _is_changed(each)]
    data = memory.model_dump(mode="json") | {"owner": present.owner, "changed": changed}
    sent = json.dumps(data | {"session": present.id})
    with present.place:
        st.session_state[CARRIER] = sent
        st.text_input("What this page remembers", key=CARRIER, autocomplete="off")
        component("drafts.js")(key=_KEEPER, data=data, on_restore_change=_restore)


def _read_fields(state: DraftState, shown: set[str]) -> None:
    state.shown = shown
    for field_id in shown:
        # A choice among objects has no JSON form, and starts from its default after a reload.
        with suppress(KeyError, ValidationError):
            value = _kept_value(st.session_state[state.key_of(field_id)])
            if state.values.get(field_id, value) != value:
                state.edited.add(field_id)
            state.values[field_id] = value


def _kept_value(value: object) -> FieldValue:
    if isinstance(value, list | tuple):
        value = [_kept_value(each) for each in value]
    return Day(day=value) if isinstance(value, date) else _FIELD_VALUE.validate_python(value)


def _is_changed(state: DraftState) -> bool:
    return bool(state.edited) or digest_of(state.data) != state.first_data


def _restore() -> None:
    """Put the drafts that the browser kept in the place of the fresh ones."""
    memory = session().memory
    for name, sent in (st.session_state[_KEEPER].get("restore") or {}).items():
        with suppress(ValidationError):
            kept = DraftState.model_validate(sent)
            if name in memory.drafts and kept.id not in memory.discarded:
                memory.discard(name)
                memory.forget(kept.id)
                # A new id makes new widgets, which start from the kept values.
                anew = {"id": token_hex(6), "shown": set(), "restored": True}
                memory.drafts[name] = kept.model_copy(update=anew)
