"""Shows a conversation as the review card does.

To show one in another component, send `renderable(transcript)` in its data, list
`CONVERSATION_STYLES` among its styles, and call `renderTranscript` in `transcript.js`.
"""

from collections.abc import Mapping
from typing import Any

from curation.model.conversation import Side
from curation.model.label import FirstFailure
from curation.review.resolution_views import ResolvingItem
from curation.workspace.review import CardItem
from review_app.widgets.custom_components import component
from review_app.widgets.markdown_tree import markdown_tree

CONVERSATION_STYLES = ("conversation/transcript.css", "conversation/text.css")


def show_conversation(
    transcript_json: Mapping[str, Any],
    *,
    key: str,
    marked: FirstFailure | None = None,
    height: int | None = 520,
    side_titles: Mapping[Side, str] | None = None,
) -> None:
    """Show the conversation. It scrolls beyond `height` pixels, unless None or on a phone."""
    data = {
        "transcript": renderable(transcript_json),
        "marked": marked and marked.model_dump(),
        "height": height,
        "side_titles": side_titles,
    }
    # Streamlit refuses a component's key that holds two underscores, and keys often hold ids.
    component("conversation/view.js", *CONVERSATION_STYLES)(key=key.encode().hex(), data=data)


def renderable_item(item: CardItem | ResolvingItem) -> dict[str, Any]:
    """An item for a card. The metadata that its queue shows is drawn with the conversation."""
    parts = dict(item)
    fields = parts.pop("shown_fields")
    shown = renderable(item.transcript) | ({"fields": fields} if fields else {})
    return parts | {"transcript": shown}


def renderable(transcript_json: Mapping[str, Any]) -> dict[str, Any]:
    """Keep only the messages, documents and tools, and parse the messages' Markdown."""
    return {
        "messages": [_with_tree(message) for message in transcript_json["messages"]],
        "documents": list(transcript_json.get("documents") or ()),
        "tools": list(transcript_json.get("tools") or ()),
    }


def _with_tree(message: Mapping[str, Any]) -> dict[str, Any]:
    content = message.get("content") or ""
    tree = None if message["role"] == "tool" else markdown_tree(content)
    return {**message, "content": content, "tree": tree}
