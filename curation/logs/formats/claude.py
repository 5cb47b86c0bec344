"""Claude's data export. One message holds a whole turn, with its tool calls and their results."""

from typing import Any

from curation.logs.files.field_names import first, objects_at
from curation.logs.files.json_values import as_text
from curation.logs.formats.chat_exports import branch_to, leaves_of
from curation.logs.formats.log_format import LogFormat
from curation.logs.normalize.ai_sdk import in_steps
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.messages import read_messages
from curation.logs.normalize.metadata import known
from curation.logs.normalize.payloads import read_documents

Message = dict[str, Any]

# Blocks that the page does not show.
_UNSHOWN = ("token_budget", "flag", "injected_prompt_block")


def recognises(record: dict[str, Any]) -> bool:
    return "uuid" in record and any(
        "sender" in each for each in objects_at(record, "chat_messages")
    )


def convert(record: dict[str, Any]) -> ConversationDraft:
    logged, other_branches = _current_branch(record)
    attached = [
        {"title": each.get("file_name"), "text": each["extracted_content"]}
        for message in logged
        for each in objects_at(message, "attachments")
        if each.get("extracted_content")
    ]
    steps = [step for each in logged for step in in_steps(each.get("sender"), _blocks(each))]
    return ConversationDraft(
        messages=read_messages(steps),
        id=record.get("uuid"),
        timestamp=record.get("created_at"),
        subject=first(record, "account.uuid"),
        documents=read_documents(attached),
        metadata=known(
            title=record.get("name"),
            summary=record.get("summary"),
            model=record.get("model"),
            other_branches=other_branches or None,
        ),
    )


def _current_branch(record: dict[str, Any]) -> tuple[list[Message], int]:
    """Return the newest branch and the count of others. An older export names no parents."""
    logged = objects_at(record, "chat_messages")
    by_id = {each.get("uuid"): each for each in logged}
    parents = {name: each.get("parent_message_uuid") for name, each in by_id.items()}
    if None in by_id or not any(parent in by_id for parent in parents.values()):
        return logged, 0
    leaves = leaves_of(parents)
    leaf = record.get("current_leaf_message_uuid")
    if leaf not in by_id:
        leaf = max(reversed(leaves), key=lambda name: as_text(by_id[name].get("created_at")))
    return [by_id[name] for name in branch_to(leaf, parents)], len(leaves) - 1


def _blocks(message: Message) -> list[dict[str, Any]]:
    blocks = [
        _block(each) for each in objects_at(message, "content") if each.get("type") not in _UNSHOWN
    ]
    # `text` has a notice in place of each tool call, so it is read only if there is nothing else.
    blocks = blocks or [{"type": "text", "text": message.get("text")}]
    blocks = [each for each in blocks if each["type"] != "text" or each.get("text")]
    files = [*objects_at(message, "attachments"), *objects_at(message, "files")]
    names = {each.get("file_name") for each in files}
    shown = sum(each["type"] in ("image", "document") for each in blocks)
    return blocks + [{"type": "file"}] * (len(names) - shown)


def _block(block: dict[str, Any]) -> dict[str, Any]:
    kind = block.get("type")
    if kind == "tool_result" and isinstance(block.get("content"), list):
        return block | {"content": [_block(each) for each in objects_at(block, "content")]}
    if kind in ("voice_note", "knowledge"):
        texts = (block.get(key) for key in ("title", "url", "text"))
        return {"type": "text", "text": "\n".join(filter(None, texts))}
    return {"type": "text"} | block


FORMAT = LogFormat("claude", recognises, convert)
