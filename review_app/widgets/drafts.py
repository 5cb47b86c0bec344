"""A form's unsaved work, which survives a lost session, a reload and Back.

draft = Draft("note", case.id, start=lambda: {"revision": case.revision})
note = st.text_area("Note", key=draft.key("note"))
if st.button("Save", key=draft.control("save")):
    save_note(context, case.id, note, revision=draft.data["revision"])
    draft.discard()
    done("Saved.")
"""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

import streamlit as st

from curation.model.digests import digest_of
from review_app.widgets.literal_text import literal
from review_app.widgets.page_memory import PRIVATE_FIELD, DraftState, session, widget_value


class Draft:
    """One form's fields and data. Make it on each run that shows the form, outside `st.form`.

    `form` names the kind of form, and `about` what it is for, such as a case's id. `start` gives
    the first `data`: JSON that the form needs besides its fields, such as its rows, or the version
    that it was opened on. It stays as it is when a colleague changes the original.

    A `private` draft may hold personal data. The page keeps it, and the browser's storage never
    does, so a reload empties it. Where only some fields may, give those a `private_key`.
    """

    def __init__(
        self,
        form: str,
        *about: object,
        start: Callable[[], dict[str, Any]] = dict,
        private: bool = False,
    ) -> None:
        self.name = ":".join(map(str, (form, *about)))
        self._session, self._part = session(), tuple[object, ...]()
        drafts = self._session.memory.drafts
        if self.name not in drafts:
            data = start()
            drafts[self.name] = DraftState(private=private, data=data, first_data=digest_of(data))
        self._state = drafts[self.name]
        is_first_use = self.name not in self._session.fields_shown
        self._shown = self._session.fields_shown.setdefault(self.name, set())
        if is_first_use and self._state.restored and not private:
            self._say_restored()

    @property
    def data(self) -> dict[str, Any]:
        """The form's own JSON, to be changed in place."""
        return self._state.data

    @property
    def is_restored(self) -> bool:
        """Whether it came back from the browser, after a reload or a visit to another page."""
        return self._state.restored

    def key(self, *field: object) -> str:
        """The key of an input whose value is kept, also while the input is not shown."""
        return self._kept(self._id_of(field))

    def private_key(self, label: str) -> str:
        """The key of an input that may hold personal data. A reload empties it, and says so."""
        field_id = PRIVATE_FIELD + self._id_of((label,))
        self._state.labels[field_id] = label
        return self._kept(field_id)

    def _kept(self, field_id: str) -> str:
        state = self._state
        key = state.key_of(field_id)
        self._shown.add(field_id)
        # While the browser shows an input, what it has is newer than what was kept.
        if field_id in state.values and field_id not in state.shown and key not in st.session_state:
            st.session_state[key] = widget_value(state.values[field_id])
        return key

    def control(self, *name: object) -> str:
        """The key of a button, form or expander, or of a password or a confirmation.

        Its value outlives a lost session like a field's, but is never kept for a later visit.
        """
        return f"gs-control-{self._state.id}-{self._id_of(name)}"

    def value(self, *field: object) -> Any:
        """An input's latest value, before it is shown in this run. None if it never was."""
        field_id = self._id_of(field)
        kept = widget_value(self._state.values.get(field_id))
        return st.session_state.get(self._state.key_of(field_id), kept)

    def part(self, *name: object) -> Self:
        """The same draft, with keys of its own for one row or section."""
        part = copy(self)
        part._part = (*self._part, *name)
        return part

    def discard(self) -> None:
        """Empty the form from the next run on. Call it when the work is saved or given up."""
        self._session.memory.discard(self.name)

    def make_private(self) -> None:
        """Take it out of the browser's storage, because it turns out to hold personal data."""
        self._state.private = True

    def _id_of(self, field: tuple[object, ...]) -> str:
        return digest_of([str(each) for each in (*self._part, *field)])[:12]

    def _say_restored(self) -> None:
        state = self._state
        lost = [
            label for each, label in state.labels.items() if each in state.emptied - state.edited
        ]
        with st.container():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(":orange[These are your unsaved changes from earlier.]", width="content")
                discard = self.control("discard")
                st.button("Discard them", discard, on_click=self.discard, type="tertiary")
            if lost:
                st.warning(
                    f"Fill in again: {literal(', '.join(lost))}. What you typed there may hold "
                    "personal data, so the browser did not keep it over the reload."
                )
