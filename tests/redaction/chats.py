"""Shortcuts for raw conversations."""

from itertools import cycle

from curation.model.conversation import Message, Origin, RawConversation


def chat(*turns, line=1, **fields):
    """Turns are messages, or texts that user and assistant say in turn."""
    messages = tuple(
        turn if isinstance(turn, Message) else Message(role=role, content=turn)
        for role, turn in zip(cycle(("user", "assistant")), turns)
    )
    return RawConversation(messages=messages, origin=Origin(file="log.jsonl", line=line), **fields)


def said(conversation):
    return [message.content for message in conversation.messages]
