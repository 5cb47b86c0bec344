"""ChatGPT's data export. Each conversation is a tree, of which the user last saw one branch."""

import re
from typing import Any

from curation.logs.files.field_names import first, object_at, objects_at
from curation.logs.files.json_values import as_text, decoded
from curation.logs.formats.chat_exports import branch_to, leaves_of
from curation.logs.formats.log_format import LogFormat
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.messages import read_messages
from curation.logs.normalize.metadata import finish_reason, known

Message = dict[str, Any]

# The fields that hold the text of each kind of content, for the kinds that have no `parts`.
_TEXTS = ("title", "name", "text", "result", "output_str", "content")
_CONTEXT = ("user_profile", "user_instructions", "model_set_context")
# The page draws a citation or a widget in place of these runs of private characters.
_MARKUP = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue203\ue204\ue206]")


def recognises(record: dict[str, Any]) -> bool:
    nodes = record.get("mapping")
    return isinstance(nodes, dict) and any(first(each, "message.author") for each in nodes.values())


def convert(record: dict[str, Any]) -> ConversationDraft:
    nodes = record["mapping"]
    parents = {name: node.get("parent") for name, node in nodes.items()}
    leaves = leaves_of(parents)
    leaf = record.get("current_node")
    if leaf not in nodes:
        leaf = max(reversed(leaves), key=lambda n: first(nodes[n], "message.create_time") or 0)
    logged = [each for name in branch_to(leaf, parents) if (each := nodes[name].get("message"))]
    replies = [each for each in logged if first(each, "author.role") == "assistant"]
    models = [model for each in replies if (model := first(each, "metadata.model_slug"))]
    ending = first(replies[-1], "metadata.finish_details.type") if replies else None
    return ConversationDraft(
        messages=read_messages(_with_calls([each for each in map(_message, logged) if each])),
        id=first(record, "conversation_id", "id"),
        timestamp=record.get("create_time"),
        metadata=known(
            title=record.get("title"),
            model=models[-1] if models else record.get("default_model_slug"),
            finish_reason=finish_reason(ending),
            other_branches=len(leaves) - 1 or None,
        ),
    )


def _message(logged: Message) -> Message | None:
    """Convert a message. A hidden one is kept only as context, or as a step of the model's."""
    role, content = first(logged, "author.role"), object_at(logged, "content")
    kind = as_text(content.get("content_type"))
    if kind.endswith("_editable_context"):  # Custom instructions and memories.
        text = "\n".join(as_text(content[key]) for key in _CONTEXT if content.get(key))
        return {"role": "system", "content": text} if text else None
    if kind == "thoughts":
        thoughts = (first(each, "content", "summary") for each in objects_at(content, "thoughts"))
        thought = "\n".join(filter(None, thoughts))
        return {"role": "assistant", "content": "", "reasoning": thought} if thought else None
    text = _text(content, object_at(logged, "metadata"))
    if role == "assistant" and (tool := logged.get("recipient") or "all") != "all":
        arguments = text if isinstance(decoded(text), dict) else {"input": text}
        return {"role": role, "content": "", "tool_calls": [{"name": tool, "arguments": arguments}]}
    is_hidden = first(logged, "metadata.is_visually_hidden_from_conversation") is True
    if not text.strip() or kind == "reasoning_recap" or (is_hidden and role == "assistant"):
        return None
    if role == "tool":
        name = first(logged, "author.name")
        return {"role": role, "content": text, "name": name, "is_error": kind == "system_error"}
    return {"role": "system" if is_hidden else role, "content": text}


def _text(content: dict[str, Any], about: dict[str, Any]) -> str:
    if "parts" in content:
        texts = [_part(part) for part in content["parts"] or ()]
    elif content.keys().isdisjoint(_TEXTS):  # A kind that came later is shown as it is.
        texts = [as_text(content)] * (len(content) > 1)
    else:
        texts = [as_text(content.get(key)) for key in _TEXTS]
    # An attached image is among the parts as well.
    texts += ["[file]"] * (len(objects_at(about, "attachments")) - texts.count("[image]"))
    drawn = {
        each.get("matched_text"): each.get("alt")
        for each in objects_at(about, "content_references")
    }
    return _MARKUP.sub(lambda mark: drawn.get(mark[0]) or "", "\n".join(filter(None, texts)))


def _part(part: Any) -> str:
    kind = as_text(first(part, "content_type"))
    if kind.endswith("asset_pointer"):
        return "[audio]" if "audio" in kind else "[image]" if "image" in kind else "[file]"
    return as_text(part["text"] if isinstance(part, dict) and "text" in part else part)


def _with_calls(messages: list[Message]) -> list[Message]:
    """Give each call one result, and each result a call. The export has neither rule."""
    paired: list[Message] = []
    for message in messages:
        last = paired[-1] if paired else {}
        if message["role"] != "tool" or "tool_calls" in last:
            paired.append(message)
        elif last.get("role") == "tool" and last["name"] == message["name"]:
            last["content"] += f"\n\n{message['content']}"
        else:
            call = {"name": message["name"] or "tool"}
            paired += [{"role": "assistant", "content": "", "tool_calls": [call]}, message]
    return paired


FORMAT = LogFormat("chatgpt", recognises, convert)
