"""The formats that log a call to a record. One file may mix them, so they are read together."""

from collections.abc import Callable, Iterator
from typing import Any

from curation.logs.files.records import Entry
from curation.logs.formats import anthropic, chat, litellm, openai_chat, openai_responses
from curation.logs.formats.exchanges import Exchange, exchange_in
from curation.logs.normalize.calls import Call, conversations_of
from curation.logs.normalize.drafts import Found, LogFormat, Records
from curation.logs.normalize.mapping import remapped

_APIS: dict[str, tuple[Callable[[Exchange], bool], Callable[[Exchange], Call]]] = {
    "anthropic": (anthropic.recognises, anthropic.read),
    "openai-responses": (openai_responses.recognises, openai_responses.read),
    "openai-chat": (openai_chat.recognises, openai_chat.read),
}


def read_exchange(exchange: Exchange) -> Call | None:
    return next(
        (read(exchange) for recognises, read in _APIS.values() if recognises(exchange)), None
    )


def _read(record: dict[str, Any]) -> Call:
    if litellm.recognises(record):
        return litellm.read(record)
    return read_exchange(exchange_in(record)) or Call(chat.convert(record), sent=None)


def _join(records: Records) -> Iterator[Found]:
    def read_call(entry: Entry) -> Call:
        call = _read(chat.as_record(entry.value))
        remapped(call.draft, entry.value, records.paths)
        return call

    return conversations_of(records, read_call)


def _format(name: str) -> LogFormat:
    return LogFormat(name, lambda record: _APIS[name][0](exchange_in(record)), join=_join)


FORMATS = (LogFormat("litellm", litellm.recognises, join=_join), *map(_format, _APIS))
