"""Drafts the `on_task` check, from the words that say what a conversation is about."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from curation.checks.words import words_of
from curation.golden.cases.quotations import COMMON_WORDS
from curation.model.conversation import PLACEHOLDER, Transcript

_MAX_WORDS = 12
_SHORTEST = 5
_ENDING = re.compile(r"((?<=l)l(ation|ed|ing)|(?<![su])s)$")
# Apart from "San", the scan for personal data would take "Francisco" for a person.
_SECOND_WORD_OF_A_NAME = re.compile(r"(?<=[a-z,] )([A-Z][a-z]+)(?: [A-Z][a-z]+)+")
# An agent says these whatever it was asked.
_COURTESIES = """
    sorry thank please assist assistance request provide hello welcome great anything further
    understand understood unfortunately today right really taken under still would helps happy
    details information cannot something wrong again later
"""


def on_task(conversation: Transcript, good_reply: str, lookups: Sequence[str]) -> dict[str, Any]:
    """A check that `good_reply` passes, as does a call of a tool that is not among `lookups`."""
    messages = conversation.messages
    tools = " ".join(call.function.name for each in messages for call in each.tool_calls)
    asked = _words([tools.replace("_", " "), *(m.content for m in messages if m.role == "user")])
    answered = _words(each.content for each in messages if each.role == "assistant")
    # What the instructions and documents dwell on is what any right reply is likely to name.
    counts = _words([*(m.content for m in messages), *(d.text for d in conversation.documents)])

    def rank(word: str) -> tuple[bool, int]:
        return word in asked and counts[word] > 1, counts[word]

    ranked = sorted(sorted(asked + answered), key=rank, reverse=True)
    chosen = ([word for word in ranked if len(word) >= _SHORTEST] or ranked)[:_MAX_WORDS]
    if not any(word in good_reply.lower() for word in chosen):
        longest = sorted(sorted(_words([good_reply])), key=len, reverse=True)
        chosen += (longest or words_of(good_reply))[:3]
    stems = [word for word in chosen if not any(e != word and e in word for e in chosen)]
    check = {"type": "on_task", "value": list(dict.fromkeys(stems))}
    return check | ({"lookups": list(lookups)} if lookups else {})


def _words(texts: Iterable[str]) -> Counter[str]:
    plain = {*COMMON_WORDS.split(), *_COURTESIES.split()}
    words = words_of(_SECOND_WORD_OF_A_NAME.sub(r"\1", PLACEHOLDER.sub(" ", "\n".join(texts))))
    return Counter(_stem(word) for word in words if word.isalpha() and word not in plain)


def _stem(word: str) -> str:
    """The check looks for parts of words, so "cancel" serves for "cancellation" too."""
    stem = _ENDING.sub("", word)
    return stem if len(stem) >= _SHORTEST else word
