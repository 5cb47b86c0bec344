"""The formats that log one API call in each record. A file may mix them, so they share a reader."""

from collections.abc import Callable
from typing import Any

from curation.logs.files.records import FileEntry
from curation.logs.formats import (
    anthropic,
    bedrock,
    chat,
    gemini,
    litellm,
    openai_chat,
    openai_responses,
)
from curation.logs.formats.call_chains import ApiCall, conversations_of
from curation.logs.formats.conversion import remapped
from curation.logs.formats.exchanges import Exchange, exchange_in
from curation.logs.formats.log_format import Drafts, LogEntries, LogFormat

_APIS: dict[str, tuple[Callable[[Exchange], bool], Callable[[Exchange], ApiCall]]] = {
    "bedrock": (bedrock.is_converse_call, bedrock.read_converse),
    "gemini": (gemini.recognises, gemini.read),
    "anthropic": (anthropic.recognises, anthropic.read),
    "openai-responses": (openai_responses.recognises, openai_responses.read),
    "openai-chat": (openai_chat.recognises, openai_chat.read),
}


def read_exchange(exchange: Exchange) -> ApiCall | None:
    return next(
        (read(exchange) for recognises, read in _APIS.values() if recognises(exchange)), None
    )


def _read(record: dict[str, Any]) -> ApiCall:
    if litellm.recognises(record):
        return litellm.read(record)
    if logged := bedrock.invocation_in(record):
        return bedrock.read_invocation(logged)
    return read_exchange(exchange_in(record)) or ApiCall(chat.convert(record), sent=None)


def _join(records: LogEntries) -> Drafts:
    def read_call(entry: FileEntry) -> ApiCall:
        call = _read(chat.as_record(entry.value))
        remapped(call.draft, entry.value, records.paths)
        return call

    return conversations_of(records, read_call)


def _format(name: str) -> LogFormat:
    return LogFormat(name, lambda record: _APIS[name][0](exchange_in(record)), join=_join)


FORMATS = (
    LogFormat("litellm", litellm.recognises, join=_join),
    LogFormat("bedrock", bedrock.recognises, join=_join),
    *(_format(name) for name in _APIS if name != "bedrock"),
)
