"""Editing a case or a set's rules, which a colleague may change meanwhile.

The form stays on the version that it was opened on, so nothing typed is lost. What the person
changed in it is carried over onto the version that there is when they send it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from curation.errors import NotFound
from curation.golden.cases.merging import R, merged
from curation.golden.releases.differences import line_changes
from curation.workspace.golden import Editable, Version
from review_app.widgets.cases.case_view import field_name, show_field_changes
from review_app.widgets.drafts import Draft
from review_app.widgets.page import literal

_MAX_NAMED = 10

Read = Callable[[Version | None], Editable]


@dataclass(frozen=True)
class Editing:
    """`now` is None once a colleague has taken the case out of its proposal."""

    draft: Draft
    opened: Editable
    now: Editable | None

    @classmethod
    def of(cls, read: Read, *about: object) -> "Editing":
        draft = Draft("edit", *about, start=lambda: {"version": read(None).version})
        version = Version(*draft.data["version"])
        try:
            now = read(None)
        except NotFound:
            now = None
        try:
            return cls(draft, now if now and now.version == version else read(version), now)
        except NotFound:
            # It was erased, and what was typed may quote it.
            draft.discard()
            st.rerun()

    def settled(self, mine: R | None) -> R | None:
        """Show what others changed, and give the record to propose. None while none may be."""
        opened, now = self.opened, self.now
        if opened.overtaken:
            st.info(
                "The case changed after this was proposed, as shown here. The form has those "
                "changes, and the proposal's own on top of them."
            )
            show_field_changes(opened.overtaken)
        if now is None:
            st.warning("Someone took this case out meanwhile. What you typed is kept here.")
            return None
        result = merged(opened.record, mine, now.record) if mine else None
        if theirs := line_changes(opened.record.as_line(), now.record.as_line()):
            st.warning(
                "Someone changed this while you had it open, as shown here. What you typed is "
                "kept, and only your own changes will be added to theirs."
            )
            show_field_changes(theirs)
            again = self.draft.control("again")
            st.button("Drop my changes and start again", again, on_click=self.draft.discard)
        if result and (own := line_changes(now.record.as_line(), result.record.as_line())):
            listed = ", ".join(f"{field_name(each.field)} {each.kind}" for each in own[:_MAX_NAMED])
            st.caption(literal(f"Your changes: {listed}") + ", …" * (len(own) > _MAX_NAMED))
        if result is None or not self._may_overrule([*now.clashes, *result.clashes], now.version):
            return None
        assert isinstance(result.record, type(mine))
        return result.record

    def _may_overrule(self, clashes: list[str], version: Version) -> bool:
        if not clashes:
            return True
        fields = literal(", ".join(map(field_name, dict.fromkeys(clashes))))
        label = f"You both changed {fields}. Put what this form has in the place of theirs"
        return st.checkbox(label, key=self.draft.control("overrule", *version))
