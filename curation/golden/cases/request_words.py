"""Drafts the `on_task` check, from the words that say what a conversation is about."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from curation.checks.words import words_of
from curation.golden.cases.quotations import COMMON_WORDS
from curation.model.conversation import PLACEHOLDER, Transcript

_MAX_WORDS = 12
_SHORTEST = 5
# An agent says these whatever it was asked.
_COURTESIES = """
    sorry thank please assist assistance request provide hello welcome great anything further
    understand understood unfortunately today right really taken under still would helps happy
    details information
"""


def on_task(conversation: Transcript, good_reply: str, lookups: Sequence[str]) -> dict[str, Any]:
    """A check that `good_reply` passes, as does a call of a tool that is not among `lookups`."""
    asked, answered = (
        _words(m.content for m in conversation.messages if m.role == role)
        for role in ("user", "assistant")
    )
    tools = (call.function.name for m in conversation.messages for call in m.tool_calls)
    asked += _words(name.replace("_", " ") for name in set(tools))
    good, counts = _words([good_reply]), asked + answered

    def rank(word: str) -> tuple[bool, bool, int]:
        return len(word) >= _SHORTEST, word in asked and word in answered, counts[word]

    ranked = sorted(sorted(counts), key=rank, reverse=True)
    chosen = ([word for word in ranked if len(word) >= _SHORTEST] or ranked)[:_MAX_WORDS]
    if not any(word in good_reply.lower() for word in chosen):
        chosen += sorted(sorted(good), key=len, reverse=True)[:3] or words_of(good_reply)[:3]
    stems = [word for word in chosen if not any(e != word and e in word for e in chosen)]
    check = {"type": "on_task", "value": list(dict.fromkeys(stems))}
    return check | ({"lookups": list(lookups)} if lookups else {})


def _words(texts: Iterable[str]) -> Counter[str]:
    plain = {*COMMON_WORDS.split(), *_COURTESIES.split()}
    words = words_of(PLACEHOLDER.sub(" ", " ".join(texts)))
    return Counter(word for word in words if word.isalpha() and word not in plain)
