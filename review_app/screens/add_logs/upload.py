"""Uploading logs, saying how to read them, and seeing them as they would be stored.

An upload is unredacted, so it stays in memory, and only its redacted preview is ever shown.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import streamlit as st

from curation.errors import BadInput, GoldsiftError
from curation.logs.files.locations import InputFile
from curation.logs.options import FORMAT_NAMES, KEPT, ReadOptions, parse_mapping
from curation.model.conversation import RedactedConversation, Rejection
from curation.model.left_out import LeftOutText
from curation.model.sampling import Recipe
from curation.sampling.catalog.scan import Logs
from curation.workspace.core import Context
from curation.workspace.queues import logs_as_before
from review_app.widgets.app_wording import in_app_words
from review_app.widgets.drafts import Draft
from review_app.widgets.encoding_choice import pick_encoding
from review_app.widgets.left_out import show_left_out
from review_app.widgets.page import literal, show_conversation
from review_app.widgets.side_titles import side_titles
from review_app.widgets.uploads import uploaded_files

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
    "speaker": "A message's speaker",
    "text": "and its text",
    "assistant": "Assistant's name",
}
_OF_A_COMPARISON = {
    "reply_a": "Reply A",
    "reply_b": "Reply B",
    "name_a": "System A",
    "name_b": "System B",
}
_DATE_ORDERS = {"Detect": None, "Day first": "dmy", "Month first": "mdy"}
_DECIMAL_MARKS = {"Detect": None, "1,200.5": "point", "1.200,5": "comma"}


@dataclass
class Rejections:
    """Counts the rejected records, and keeps the first few to show."""

    count: int = 0
    first: list[str] = field(default_factory=list)

    def __call__(self, rejection: Rejection) -> None:
        self.count += 1
        if len(self.first) < _MAX_LISTED:
            self.first.append(in_app_words(rejection))

    def show(self) -> None:
        if self.count:
            with st.expander(f"Records left out: {self.count:,}", icon=":material/warning:"):
                st.code("\n".join(self.first), language=None, wrap_lines=True)


@dataclass
class Preview:
    conversations: list[RedactedConversation] = field(default_factory=list)
    rejections: Rejections = field(default_factory=Rejections)
    left_out: list[str] = field(default_factory=list)

    def note_left_out(self, left_out: LeftOutText) -> None:
        self.left_out = [*map(str, left_out.sheets), *left_out.field_lines()]

    @property
    def compares(self) -> bool:
        return bool(self.conversations) and all(each.is_comparison for each in self.conversations)

    @property
    def metadata_fields(self) -> list[str]:
        return sorted({name for each in self.conversations for name in each.metadata})


def ask_for_logs(
    context: Context, draft: Draft, recipe: Recipe | None
) -> tuple[Logs, Preview] | None:
    """Show the uploader and the preview. Return None until there are files that can be read."""
    label = (
        "Log files: JSON, JSONL, CSV, Excel or Parquet, or an export from a tracing or eval tool"
    )
    files = uploaded_files(draft, label, several=True)
    problem, was_unreadable = st.empty(), st.session_state.get("unreadable", False)
    if not files:
        forget_preview()
        st.caption(
            "You will see how the files are read before anything is stored. Uploads stay in "
            "memory. Only the conversations that are sampled are stored, after names, addresses, "
            "card numbers and other personal data (PII) have been replaced."
        )
        return None
    try:
        with st.expander("How to read these files", expanded=was_unreadable or draft.is_restored):
            logs = _ask_how_to_read(draft.part("reading"), files)
        logs = logs_as_before(logs, recipe) if recipe else logs
        preview = _preview_of(context, logs)
    except GoldsiftError as error:
        if isinstance(error, BadInput) and not was_unreadable:
            st.session_state["unreadable"] = True
            st.rerun()  # This opens the reading options, where the problem can be fixed.
        problem.error(literal(in_app_words(error)))
        return None
    _show_preview(preview)
    return logs, preview


def forget_preview() -> None:
    for kept in ("preview", "unreadable"):
        st.session_state.pop(kept, None)


def _ask_how_to_read(draft: Draft, files: Sequence[InputFile]) -> Logs:
    """Ask for the reading options, the name of the source, and what to compare."""

    def choose(label: str, choices: Mapping[str, str | None]) -> str | None:
        return choices[st.selectbox(label, list(choices), key=draft.key(label), width=150)]

    st.caption(
        "Fill in only what was not detected. Write a nested field as `chat.turns`. A reload "
        "empties the names of fields, since they may hold personal data."
    )
    with st.container(horizontal=True):
        paths = _ask_for_fields(draft, _FIELDS)
        log_format = choose("Format", {"Detect": None} | {name: name for name in FORMAT_NAMES})
        order, mark = choose("Dates", _DATE_ORDERS), choose("Numbers", _DECIMAL_MARKS)
        encoding = pick_encoding(draft.key("encoding"))
        hint = "Keeps ids from different systems apart."
        source = st.text_input("Source", key=draft.key("source"), help=hint, width=150)
    compared, against = _ask_what_to_compare(draft, files)
    further = st.text_area(
        "Further fields to keep, one a line",
        placeholder="task.expected_outcome\nnote=review.comment",
        help="Each becomes metadata, and is redacted. Write NAME=FIELD to choose its name.",
        height=68,
        key=draft.private_key("Further fields to keep"),
    )
    mapping = {name: path.strip() for name, path in (paths | compared).items() if path.strip()}
    mapping |= parse_mapping(map(_as_kept, filter(str.strip, further.splitlines())))
    if len(against) == len(files):
        raise BadInput("Every file is on side B. Leave at least one for side A.")
    options = ReadOptions(log_format, mapping, order, encoding, mark)
    return Logs([each for each in files if each not in against], options, source.strip(), against)


def _ask_for_fields(draft: Draft, labels: Mapping[str, str]) -> dict[str, str]:
    return {
        name: st.text_input(label, key=draft.private_key(label), width=150)
        for name, label in labels.items()
    }


def _ask_what_to_compare(
    draft: Draft, files: Sequence[InputFile]
) -> tuple[dict[str, str], list[InputFile]]:
    """Return the fields of a comparison, and the files of its second log."""
    st.caption(
        "To compare two systems, name the fields of their replies, or upload a log of each. "
        "A system is a name, or a field that holds one."
    )
    with st.container(horizontal=True):
        fields = _ask_for_fields(draft, _OF_A_COMPARISON)
    if len(files) < 2:
        return fields, []
    named = {f"{number}. {file.name}": file for number, file in enumerate(files, 1)}
    label, hint = "The log of system B", "Its conversations are paired with the other files' by id."
    chosen = st.multiselect(
        label, named, key=draft.private_key(label), help=hint, placeholder="None, so do not compare"
    )
    return fields, [named[each] for each in chosen if each in named]


def _as_kept(line: str) -> str:
    """Write a line as `--map` takes it. A field without a name gets its path as its name."""
    name, is_named, path = line.strip().partition("=")
    if not is_named:
        name, path = name.replace(".*", "").replace(".", "_"), name
    return f"{KEPT}{name.removeprefix(KEPT)}={path}"


def _preview_of(context: Context, logs: Logs) -> Preview:
    """Redact the first conversations. The result is cached until the files or settings change."""
    settings = context.settings.redaction
    asked = logs, settings
    if st.session_state.get("preview", (None,))[0] != asked:
        with st.spinner("Reading the first conversations and removing personal data"):
            # Presidio takes seconds to import, which the empty screen need not wait for.
            from curation.workspace.redaction import preview_logs

            preview = Preview()
            found = preview_logs(
                logs,
                settings,
                limit=PREVIEWED,
                on_rejection=preview.rejections,
                on_left_out=preview.note_left_out,
            )
            preview.conversations = list(found)
        st.session_state["preview"] = asked, preview
    kept: Preview = st.session_state["preview"][1]
    return kept


def _show_preview(preview: Preview) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("As it would be stored", anchor=False, width="stretch")
        count = len(preview.conversations)
        number = st.pagination(count) if count > 1 else 1
    preview.rejections.show()
    if preview.left_out:
        show_left_out("Some text would be left out, judging by these first ones", preview.left_out)
    if not preview.conversations:
        return
    shown = preview.conversations[number - 1]
    facts = {
        "id": shown.id or "none that can be kept, so one will be made",
        "time": f"{shown.timestamp:%Y-%m-%d %H:%M} UTC" if shown.timestamp else "none",
    }
    pairs = [*facts.items(), *list(shown.metadata.items())[:12]]
    st.caption(literal(" · ".join(f"{name}: {str(value)[:60]}" for name, value in pairs)))
    key, titles = f"preview:{number}", side_titles(shown.metadata)
    show_conversation(shown.transcript_json(), key=key, height=400, side_titles=titles)
