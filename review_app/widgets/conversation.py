"""A conversation to read, drawn as the review card draws it.

Another component does the same by sending `drawable(transcript)` in its data, listing
`CONVERSATION_STYLES` among its styles, and calling `renderTranscript` of
`assets/conversation/transcript.js`.
"""

from collections.abc import Mapping
from typing import Any

from curation.model.label import FirstFailure
from review_app.widgets.custom_components import component
from review_app.widgets.markdown_tree import markdown_tree

CONVERSATION_STYLES = ("conversation/transcript.css", "conversation/text.css")


def show_conversation(
    transcript_json: Mapping[str, Any],
    *,
    key: str,
    marked: FirstFailure | None = None,
    height: int | None = 520,
) -> None:
    """It scrolls once it is taller than `height` pixels. With None it takes what it needs."""
    data = {
        "transcript": renderable(transcript_json),
        "marked": marked and marked.model_dump(),
        "height": height,
    }
    # Streamlit refuses a component's key that holds two underscores, and keys often hold ids.
    component("conversation/view.js", *CONVERSATION_STYLES)(key=key.encode().hex(), data=data)


def renderable(transcript_json: Mapping[str, Any]) -> dict[str, Any]:
    """The messages, documents and tools and nothing else, with the Markdown parsed."""
    return {
        "messages": [_with_tree(message) for message in transcript_json["messages"]],
        "documents": list(transcript_json.get("documents") or ()),
        "tools": list(transcript_json.get("tools") or ()),
    }


def _with_tree(message: Mapping[str, Any]) -> dict[str, Any]:
    content = message.get("content") or ""
    tree = None if message["role"] == "tool" else markdown_tree(content)
    return {**message, "content": content, "tree": tree}
