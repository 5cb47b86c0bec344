"""Opens what a framework returned in place of a reply: a chain's result, or a printed object."""

import re
from typing import Any

from curation.logs.files.field_names import first, keys_named, plain_name, usual
from curation.logs.files.json_values import decoded_object
from curation.logs.normalize.content import Turn
from curation.logs.normalize.listed_calls import listed_calls
from curation.logs.normalize.payloads import read_documents, reply_messages

_QUESTION = usual("query input question")
_REPLY = usual("result output answer response text")
_DOCUMENTS = usual("source_documents source_nodes context sources")
_OF_A_CHAIN = frozenset(
    {*_QUESTION, *_REPLY, *_DOCUMENTS, *usual("chat_history history intermediate_steps")}
)
_OF_A_CLIENT = re.compile(r"\b(additional_kwargs|response_metadata|(finish|stop|done)_reason)[=']")


def unprinted(output: Any) -> Any:
    """Return the object if the output is a printed response, and any other output unchanged."""
    if isinstance(output, str) and _OF_A_CLIENT.search(output):
        value = decoded_object(output)
        if isinstance(value, dict) and "additional_kwargs" in value:
            value = {"role": "assistant"} | value  # A printed `AIMessage` may not say its type.
        if reply_messages(value):
            return value
    return output


def chain_result(output: Any, asked: list[Turn]) -> dict[str, Any]:
    """Return the result of a LangChain or LlamaIndex chain, or nothing if the output is not one.

    A model's own JSON may also have an answer and sources, so a chain is known by its framework's
    documents or steps, or by returning the question beside nothing but a chain's usual fields.
    """
    value = decoded_object(output)
    if not isinstance(value, dict) or len(value) < 2 or not keys_named(value, _REPLY):
        return {}
    names = set(map(plain_name, value))
    question = first(value, *keys_named(value, _QUESTION))
    repeats = bool(asked) and question == asked[-1]["content"]
    is_usual = names <= _OF_A_CHAIN and not names <= {"question", "answer", "sources"}
    return value if (repeats and is_usual) or has_chain_parts(value) else {}


def has_chain_parts(value: dict[str, Any]) -> bool:
    for key in keys_named(value, _DOCUMENTS):
        for each in value[key][:1] if isinstance(value[key], list) else ():
            if first(each, "page_content", "pageContent", "kwargs.page_content", "node.text"):
                return True
    steps = {key: value[key] for key in keys_named(value, usual("intermediate_steps"))}
    return bool(steps and listed_calls(steps)[0])


def reply_of(chain: dict[str, Any]) -> Any:
    return chain[keys_named(chain, _REPLY)[0]]


def documents_of(chain: dict[str, Any]) -> list[dict[str, Any]]:
    return read_documents(first(chain, *keys_named(chain, _DOCUMENTS)))
