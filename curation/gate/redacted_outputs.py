"""Redacts outputs that are shown, stored or judged. They are shortened only after redaction."""

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from curation.checks.attempt import Embedder
from curation.errors import BadInput, GoldsiftError
from curation.golden.case import Case
from curation.model.conversation import (
    Document,
    FunctionCall,
    Message,
    Origin,
    RawConversation,
    ToolCall,
    Transcript,
)
from curation.model.json_line import text_of
from curation.model.output import Output
from curation.model.run_report import Quote, QuotedCall

if TYPE_CHECKING:
    from curation.redaction.redactor import Redactor

LONGEST_QUOTE = 20_000
_ORIGIN = Origin(file="The output", line=1)


def default_redactor() -> "Redactor":
    from curation.model.redaction_settings import RedactionSettings
    from curation.redaction.redactor import Redactor

    return Redactor(RedactionSettings())


class LazyRedactor:
    """Loads the NER model when a check first needs it, and tries that only once."""

    def __init__(self, load: Callable[[], "Redactor"] = default_redactor) -> None:
        self._load, self._loading = load, threading.Lock()
        self._loaded: Redactor | GoldsiftError | None = None

    def __call__(self) -> "Redactor":
        with self._loading:
            if self._loaded is None:
                try:
                    self._loaded = self._load()
                except GoldsiftError as error:
                    self._loaded = error
        if isinstance(self._loaded, GoldsiftError):
            raise self._loaded.with_traceback(None)
        return self._loaded

    def scan(self, text: str) -> Sequence[tuple[str, int, int]]:
        return self().scan(text)

    def embedder(self) -> Embedder:
        return self().embedder


def input_transcript(given: Any) -> Transcript:
    """A case's input as a transcript. Anything but a chat becomes one user message."""
    fields = {"messages": given} if isinstance(given, list) else given
    if isinstance(fields, dict) and fields.get("messages"):
        try:
            return Transcript.checked(fields, where="The input")
        except BadInput:
            pass
    return Transcript(messages=(Message(role="user", content=text_of(given)),))


def with_reply(before: Transcript, quote: Quote) -> RawConversation:
    calls = tuple(
        ToolCall(id=f"call_{number}", function=FunctionCall(**dict(call)))
        for number, call in enumerate(quote.tool_calls, len(before.messages))
    )
    reply = Message(role="assistant", content=quote.text, tool_calls=calls)
    return RawConversation(
        **dict(before) | {"messages": (*before.messages, reply), "origin": _ORIGIN}
    )


def with_output(before: Transcript, output: Output) -> RawConversation:
    return with_reply(before, _raw_quote(output))


def redacted_exchange(redactor: "Redactor", case: Case, output: Output) -> Transcript:
    """Redact the input and output together, so that a value in both gets one placeholder."""
    return redactor.redact(raw_exchange(case, output))


def raw_exchange(case: Case, output: Output) -> RawConversation:
    before = input_transcript(case.input)
    if output.documents and any(each.text for each in output.documents):
        retrieved = tuple(Document(id=each.id, text=each.text) for each in output.documents)
        before = before.model_copy(update={"documents": retrieved})
    return with_output(before, output)


def redacted_quote(
    redactor: "Redactor", case: Case, output: Output, remarks: Sequence[str] = ()
) -> tuple[Quote, list[str]]:
    """Redact an output and remarks on it. Placeholder numbers continue from the input's."""
    raw = _raw_quote(output)
    texts = redactor.redact_texts([*raw.texts(), *remarks], after=input_transcript(case.input))
    rest = map(_cut, texts)
    return raw.with_texts(rest), list(rest)


def _raw_quote(output: Output) -> Quote:
    calls = (
        QuotedCall(name=call.name, arguments=text_of(call.arguments))
        for call in output.tool_calls or ()
    )
    return Quote(text=output.error or output.text, tool_calls=tuple(calls))


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…"
