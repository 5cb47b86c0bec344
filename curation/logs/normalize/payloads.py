"""Finds the messages, documents and tools in requests and responses, however they are wrapped."""

from typing import Any

from curation.logs.files.field_names import first, keys_named, objects_at, usual
from curation.logs.files.json_values import as_text, decoded, decoded_cell
from curation.logs.normalize import ai_sdk
from curation.logs.normalize.content import Turn, turn_key
from curation.logs.normalize.messages import are_messages, is_message, read_messages, said

INPUT_NAMES = usual(
    "input question user_input user_message user_query user_question query prompt user_prompt "
    "instruction inputs input_text request customer_message human user customer"
)
OUTPUT_NAMES = usual(
    "output response answer completion actual_output reply assistant_response assistant_message "
    "assistant_reply model_output model_response model_answer llm_output llm_response ai_response "
    "bot_response bot_reply bot_message agent_response agent_reply generated_answer generated_text "
    "final_answer final_output generation prediction outputs output_text assistant bot ai"
)
DOCUMENT_NAMES = usual(
    "documents retrieved_contexts retrieval_context retrieved_context contexts context "
    "retrieved_documents retrieved_docs source_documents docs passages chunks sources"
)
_SYSTEM = (
    "system",
    "instructions",
    "system_instruction",
    "systemInstruction",
    "config.system_instruction",
    "config.systemInstruction",
)
# Langfuse logs a request's input with its tools, and without its model.
_OF_A_REQUEST = frozenset({"model", "tools", "tool_choice", "parallel_tool_calls"})
_RESPONSES = ("response", "chat.completion")
_DOCUMENT_TEXT = (
    "text",
    "content",
    "page_content",
    "pageContent",
    "chunk",
    "passage",
    "body",
    "snippet",
)
_DOCUMENT_ID = (
    "id",
    "doc_id",
    "document_id",
    "id_",
    "chunk_id",
    "file_id",
    "source",
    "url",
    "metadata.id",
    "metadata.source",
    "metadata.doc_uri",
)


def prompt_messages(value: Any) -> list[Turn]:
    """Return the messages in a request or a list, or an empty list if it holds none."""
    value = decoded(value)
    if isinstance(value, list) and len(value) == 1 and are_messages(value[0]):
        value = value[0]  # LangChain sends a batch of one.
    if are_messages(value):
        return read_messages(value)
    if not isinstance(value, dict):
        return []
    if is_message(value):
        return read_messages([value])
    inner = first(value, "messages", "contents", "input", "prompt")
    turns = prompt_messages(inner)
    if not turns and isinstance(inner, str) and not _OF_A_REQUEST.isdisjoint(value):
        turns = said("user", inner)
    return with_system(system_prompt(value), turns) if turns else []


def system_prompt(request: dict[str, Any]) -> Any:
    return first(request, *_SYSTEM)


def with_system(prompt: Any, turns: list[Turn]) -> list[Turn]:
    if not prompt or (turns and turns[0]["role"] == "system"):
        return turns
    return said("system", first(prompt, "parts") or prompt) + turns


def reply_messages(value: Any) -> list[Turn]:
    """Return the messages in a response, if any. Of several choices, it takes the first."""
    value = decoded(value)
    if are_messages(value):
        return read_messages(value)
    if isinstance(value, list) and len(value) == 1 and first(value[0], "object") in _RESPONSES:
        value = value[0]  # The Agents SDK logs a streamed response as a list of one.
    if isinstance(value, list) and value and first(value[0], "generated_text"):
        value = value[0]  # A pipeline of `transformers` returns a list of choices.
    if not isinstance(value, dict):
        return []
    if ai_sdk.is_result(value):
        return read_messages(ai_sdk.result_messages(value))
    if is_message(value):
        # A model may well answer with an object that has a `role` and a `text`.
        turns = read_messages([value])
        return turns if turns and turns[0]["role"] == "assistant" else []
    if first(value, "content.role") == "model":  # ADK's response, or its event.
        return read_messages([value["content"]])
    choices = first(value, "choices", "candidates", "generations")
    if isinstance(choices, list) and is_choice(choice := first_choice(choices)):
        message = first(choice, "message", "content")
        if isinstance(message, dict):
            has_role = is_message(message) and (message.get("role") or "parts" not in message)
            return read_messages([message if has_role else message | {"role": "assistant"}])
        return said("assistant", choice.get("text"))
    inner = first(value, "output", "message", "messages", "generated_text")
    return [] if inner is None else reply_messages(inner)


def response_messages(response: Any) -> list[Turn]:
    """Like `reply_messages`, but also accept the bare text that some proxies log."""
    is_text = response and isinstance(response, str)
    return answered(response) if is_text else reply_messages(response)


def without_repeat(prompt: list[Turn], reply: list[Turn]) -> tuple[list[Turn], list[Turn]]:
    """Split a response that repeats the history into that history and what was added to it.

    It may begin further back than the prompt, as when an agent keeps the earlier turns itself.
    """
    if len(reply) < 2 or not any(turn["role"] == "user" for turn in reply):
        return prompt, reply
    sent = [turn_key(turn) for turn in prompt if turn["role"] != "system"]
    places = [place for place, turn in enumerate(reply) if turn["role"] != "system"]
    keys = [turn_key(reply[place]) for place in places]
    for end in range(len(keys), len(sent) - 1, -1) if sent else ():
        if keys[end - 1] == sent[-1] and keys[end - len(sent) : end] == sent:
            history, added = reply[: places[end - 1] + 1], reply[places[end - 1] + 1 :]
            repeated = [turn_key(turn) for turn in history]
            lacking = [t for t in prompt if t["role"] == "system" and turn_key(t) not in repeated]
            return lacking + history, added
    return prompt, reply


def first_choice(choices: Any) -> Any:
    """Return the first choice, however deeply the lists are nested."""
    while isinstance(choices, list) and choices:
        choices = choices[0]
    return choices


def is_choice(value: Any) -> bool:
    """Whether a value is a choice of an API's response, and not, say, of a quiz."""
    marks = ("message", "finish_reason", "finishReason", "generation_info", "logprobs")
    has_mark = isinstance(value, dict) and not set(marks).isdisjoint(value)
    return (
        has_mark
        or first(value, "content.parts") is not None
        or first(value, "type") == "Generation"
    )


def streamed_events(response: Any) -> list[dict[str, Any]]:
    """Return the events of a streamed response, logged as a list or as the text that was sent."""
    if isinstance(response, str) and response.startswith(("data:", "event:")):
        lines = (line for line in response.split("\n") if line.startswith("data:"))
        response = [decoded(line.removeprefix("data:")) for line in lines]
    return (
        [each for each in response if isinstance(each, dict)] if isinstance(response, list) else []
    )


def asked(value: Any) -> list[Turn]:
    """Return the messages that a value holds, or else the value as the user's message."""
    if value is None or value == "":
        return []
    return prompt_messages(value) or said("user", _main_text(value, INPUT_NAMES))


def answered(value: Any) -> list[Turn]:
    """Return the messages that a value holds, or else the value as the assistant's reply."""
    return reply_messages(value) or said("assistant", _main_text(value, OUTPUT_NAMES))


def _main_text(value: Any, names: tuple[str, ...]) -> Any:
    """Take the text out of {"question": "..."}. An object with more fields is kept whole."""
    if isinstance(value, dict) and len(value) == 1:
        for key in keys_named(value, (*names, "text", "content", "message", "result")):
            return _main_text(value[key], names)
    return value


def read_documents(value: Any) -> list[dict[str, Any]]:
    """Read retrieved passages from one text, a list of texts or objects, or texts by id."""
    parsed = decoded_cell(value)
    if isinstance(parsed, dict):
        if inner := keys_named(parsed, DOCUMENT_NAMES):
            return read_documents(parsed[inner[0]])
        by_id = first(parsed, *_DOCUMENT_TEXT) is None and all(
            isinstance(each, str) for each in parsed.values()
        )
        parsed = [{"id": key, "text": text} for key, text in parsed.items()] if by_id else [parsed]
    listed = parsed if isinstance(parsed, list) else [value]
    return [_document(each, number) for number, each in enumerate(listed, 1) if each]


def _document(value: Any, number: int) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {"id": str(number), "text": as_text(value)}
    fields = first(value, "kwargs", "node", "document")
    fields = fields if isinstance(fields, dict) else value
    texts = [fields[key] for key in _DOCUMENT_TEXT if key in fields]
    # A document with no field for its text is a row of data, and is shown whole.
    text = next((each for each in texts if each is not None), "") if texts else fields
    return {
        "id": as_text(first(fields, *_DOCUMENT_ID)) or str(number),
        "text": as_text(text),
        "title": as_text(first(fields, "title", "metadata.title")) or None,
    }


def read_tools(request: Any) -> list[dict[str, Any]]:
    """Read a request's tool definitions, with functions in OpenAI's shape."""
    tools = objects_at(request, "tools", "functions", "toolConfig.tools", "config.tools")
    declared = (
        objects_at(tool, "function_declarations", "functionDeclarations") or [tool]
        for tool in tools
    )
    return [tool_definition(tool) for group in declared for tool in group]


def tool_definition(tool: dict[str, Any]) -> dict[str, Any]:
    body = first(tool, "toolSpec") or tool
    if (
        "function" in body
        or "name" not in body
        or body.get("type") not in (None, "function", "custom")
    ):
        return tool
    schema = first(
        body,
        "parameters",
        "input_schema",
        "inputSchema.json",
        "inputSchema",
        "parameters_json_schema",
        "parametersJsonSchema",
    )
    function = {
        "name": body["name"],
        "description": body.get("description"),
        "parameters": decoded(schema),
    }
    return {
        "type": "function",
        "function": {key: each for key, each in function.items() if each is not None},
    }
