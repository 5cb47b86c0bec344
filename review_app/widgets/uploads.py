"""Choosing files. They stay in the session's memory, so a lost session loses them, and says so."""

from collections.abc import Sequence

import streamlit as st

from curation.logs.files.locations import InputFile
from review_app.widgets.drafts import Draft
from review_app.widgets.page_memory import session

_UPLOAD = "upload"


def uploaded_files(
    draft: Draft, label: str, *, types: Sequence[str] | None = None, several: bool = False
) -> list[InputFile] | None:
    """The chosen files, or None while they are lost and nothing may be done in their place.

    Call it outside `st.form`, where the server would not hear of a file until it is submitted.
    """
    # The uploader that holds files is named by its session and its draft. Another one has none.
    uploader = f"{session().id} {draft.control(_UPLOAD)}"
    upload = draft.data.get(_UPLOAD, {"held by": None, "lost": False, "losses": 0})
    if upload["held by"] not in (None, uploader):
        # A new key empties the control, which would go on showing the files.
        upload = {"held by": None, "lost": True, "losses": upload["losses"] + 1}
    key = draft.control(_UPLOAD, upload["losses"])
    chosen = st.file_uploader(label, types, several, key)
    files = chosen if isinstance(chosen, list) else [chosen] if chosen else []
    if files or upload["losses"] or _UPLOAD in draft.data:
        now = {"held by": uploader if files else None, "lost": upload["lost"] and not files}
        upload = draft.data[_UPLOAD] = upload | now
    # The place is always there, so that the fields below it are not made anew.
    place = st.empty()
    if not upload["lost"]:
        return [InputFile.in_memory(each.name, each.getvalue()) for each in files]
    with place.container():
        st.warning(
            "Choose the file again. An upload is never written to disk, so it was lost when this "
            "page was left or disconnected. What you typed is kept."
        )
        st.button(
            "Go on without a file",
            draft.control(_UPLOAD, "give up"),
            on_click=lambda: draft.data[_UPLOAD].update(lost=False),
            type="tertiary",
        )
    return None
