"""Uploading logs, saying how to read them, and seeing them as they would be stored.

An upload is unredacted, so it stays in memory, and only its redacted preview is ever shown.
"""

from dataclasses import dataclass, field

import streamlit as st

from curation.errors import BadInput
from curation.logs.files.locations import InputFile
from curation.logs.options import FORMAT_NAMES, ReadOptions
from curation.model.conversation import RedactedConversation, Rejection
from curation.sampling.catalog.scan import Logs
from curation.workspace.core import Context
from review_app.widgets.encoding_choice import pick_encoding
from review_app.widgets.page import literal, show_conversation

PREVIEWED = 5

_MAX_LISTED = 20
_FIELDS = {
    "messages": "The list of messages",
    "input": "Or the question",
    "output": "and the answer",
    "documents": "Retrieved documents",
    "id": "Id",
    "timestamp": "Time",
    "thread": "Thread or session",
    "subject": "End user",
}
_DATE_ORDERS = {None: "Detect", "dmy": "Day first", "mdy": "Month first"}
_DECIMAL_MARKS = {None: "Detect", "point": "1,200.5", "comma": "1.200,5"}
# The readers' errors name command-line options. On this screen, they name its fields instead.
_BOXES = {
    "with --map messages=FIELD, or with --map input=FIELD --map output=FIELD": "in the boxes below",
    "with --date-order dmy or --date-order mdy": "under Dates, below",
    "with --decimal-mark point or --decimal-mark comma": "under Numbers, below",
    "such as --encoding cp1252": "under Encoding, below",
}


@dataclass
class Rejections:
    """Counts the rejected records, and keeps the first few to show."""

    count: int = 0
    first: list[str] = field(default_factory=list)

    def __call__(self, rejection: Rejection) -> None:
        self.count += 1
        if len(self.first) < _MAX_LISTED:
            self.first.append(str(rejection))

    def show(self) -> None:
        if self.count:
            with st.expander(f"Records left out: {self.count:,}", icon=":material/warning:"):
                st.code("\n".join(self.first), language=None, wrap_lines=True)


@dataclass
class Preview:
    conversations: list[RedactedConversation] = field(default_factory=list)
    rejections: Rejections = field(default_factory=Rejections)

    @property
    def metadata_fields(self) -> list[str]:
        return sorted({name for each in self.conversations for name in each.metadata})


def uploaded_files() -> list[InputFile]:
    uploads = st.file_uploader(
        "Log files: JSON, JSONL, CSV, Excel or Parquet, or an export from a tracing or eval tool",
        accept_multiple_files=True,
        key=f"logs:{st.session_state.get('uploads', 0)}",
    )
    return [InputFile.in_memory(each.name, each.getvalue()) for each in uploads]


def forget_uploads() -> None:
    """Empty the uploader, by giving it a new key, and drop the preview."""
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
    for kept in ("preview", "unreadable"):
        st.session_state.pop(kept, None)


def ask_how_to_read() -> tuple[ReadOptions, str]:
    """Ask for the reading options and the name of the source."""
    st.caption("Fill in only what was not detected. Write a nested field as `chat.turns`.")
    with st.container(horizontal=True):
        paths = {
            name: st.text_input(label, key=f"map:{name}", width=150)
            for name, label in _FIELDS.items()
        }
        log_format = st.selectbox("Format", FORMAT_NAMES, None, placeholder="Detect", width=150)
        order = st.selectbox("Dates", _DATE_ORDERS, format_func=_DATE_ORDERS.__getitem__, width=150)
        mark = st.selectbox(
            "Numbers", _DECIMAL_MARKS, format_func=_DECIMAL_MARKS.__getitem__, width=150
        )
        encoding = pick_encoding()
        source = st.text_input("Source", help="Keeps ids from different systems apart.", width=150)
    mapping = {name: path.strip() for name, path in paths.items() if path.strip()}
    return ReadOptions(log_format, mapping, order, encoding, mark), source.strip()


def in_plain_words(error: BadInput) -> str:
    message = str(error)
    for option, box in _BOXES.items():
        message = message.replace(option, box)
    return literal(message)


def preview_of(context: Context, logs: Logs) -> Preview:
    """Redact the first conversations. The result is cached until the files or settings change."""
    settings = context.settings.redaction
    asked = logs, settings
    if st.session_state.get("preview", (None,))[0] != asked:
        with st.spinner("Reading the first conversations and removing personal data"):
            # Presidio takes seconds to import, which the empty screen need not wait for.
            from curation.workspace.redaction import preview_logs

            preview = Preview()
            found = preview_logs(logs, settings, limit=PREVIEWED, on_rejection=preview.rejections)
            preview.conversations = list(found)
        st.session_state["preview"] = asked, preview
    kept: Preview = st.session_state["preview"][1]
    return kept


def show_preview(preview: Preview) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("As it would be stored", anchor=False, width="stretch")
        count = len(preview.conversations)
        number = st.pagination(count) if count > 1 else 1
    preview.rejections.show()
    if not preview.conversations:
        return
    shown = preview.conversations[number - 1]
    facts = {
        "id": shown.id or "none that can be kept, so one will be made",
        "time": f"{shown.timestamp:%Y-%m-%d %H:%M} UTC" if shown.timestamp else "none",
    }
    pairs = [*facts.items(), *list(shown.metadata.items())[:12]]
    st.caption(literal(" · ".join(f"{name}: {str(value)[:60]}" for name, value in pairs)))
    show_conversation(shown.transcript_json(), key=f"preview:{number}", height=400)
