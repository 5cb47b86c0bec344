"""Makes one comparison of two runs, and reads one that was exported."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby, takewhile
from typing import Any

from curation.logs.files.records import Unreadable
from curation.logs.normalize.content import Turn, turn_key
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.messages import read_messages
from curation.logs.normalize.metadata import CALL_FACTS
from curation.model.comparison import OWN_METADATA, SIDES
from curation.model.conversation import Side

INPUTS_DIFFER = "its two runs do not have the same input"

_Runs = Mapping[Side, ConversationDraft]


def compared(runs: _Runs, unequal_keys: Collection[str] = ()) -> ConversationDraft:
    """Join two runs, with what they share once. Raises `Unreadable` if their inputs differ.

    A run's facts about its call, and its values under `unequal_keys`, go under its side.
    """
    # Placeholders are numbered in the stored order, which would show a reviewer which side is a.
    runs = {side: runs[side] for side in sorted(SIDES, key=lambda side: _lot(runs[side]))}
    documents = _with_sides({side: run.documents for side, run in runs.items()})
    tools = _with_sides({side: run.tools for side, run in runs.items()})
    draft = ConversationDraft(_messages(runs), documents=documents, tools=tools)
    for side in SIDES:
        logged = runs[side].metadata
        own = {key: logged[key] for key in logged if key in CALL_FACTS or key in unequal_keys}
        draft.metadata |= {key: value for key, value in logged.items() if key not in own}
        draft.metadata |= {OWN_METADATA[side]: own} if own else {}
    return draft


def is_of_one_side(field: str) -> bool:
    """Whether a comparison's metadata at this path is about one of its two runs."""
    steps = field.casefold().split(".")
    return any(step in SIDES or step.endswith(("_a", "_b")) for step in steps)


def exported_comparison(messages: list[Any]) -> list[Turn]:
    """Read messages that have sides as an export writes them, or else return an empty list."""
    if not all(isinstance(each, dict) and each.get("side") in (None, *SIDES) for each in messages):
        return []
    spoken = [each for each in messages if each.get("role") != "system"]
    blocks = [side for side, _ in groupby(each.get("side") for each in spoken)]
    if blocks not in (["a", "b"], ["b", "a"], [None, "a", "b"], [None, "b", "a"]):
        return []
    return [
        turn | {"side": side}
        for side, own in groupby(messages, lambda each: each.get("side"))
        for turn in read_messages(list(own))
    ]


def _lot(run: ConversationDraft) -> bytes:
    content = json.dumps([[*map(_key, run.messages)], run.documents], default=str)
    return hashlib.sha256(content.encode()).digest()


def _key(turn: Turn) -> tuple[Any, ...]:
    return *turn_key(turn), turn.get("reasoning"), turn["role"] != "tool" and turn.get("name")


def _messages(runs: _Runs) -> list[Turn]:
    """Two system prompts that differ come first, so that the question after them is shared."""
    prompts = {
        side: list(takewhile(lambda turn: turn["role"] == "system", run.messages))
        for side, run in runs.items()
    }
    spoken = {side: run.messages[len(prompts[side]) :] for side, run in runs.items()}
    first, second = prompts.values()
    if [*map(_key, first)] != [*map(_key, second)]:
        first = [turn | {"side": side} for side in runs for turn in prompts[side]]
    count = _shared_length(*spoken.values())
    shared = next(iter(spoken.values()))[:count]
    messages = first + shared
    for side, turns in spoken.items():
        ids = dict(zip(_call_ids(turns[:count]), _call_ids(shared), strict=True))
        for turn in turns[count:] + [{"role": "assistant"}] * (not _has_reply(turns[count:])):
            if turn["role"] != "tool":
                ids = {}  # The results that follow answer this side's own calls.
            answers = ids.get(turn.get("tool_call_id") or "")
            messages.append(turn | {"side": side} | ({"tool_call_id": answers} if answers else {}))
    return messages


def _shared_length(first: Sequence[Turn], second: Sequence[Turn]) -> int:
    pairs = zip(first, second, strict=False)
    count = len(list(takewhile(lambda pair: _key(pair[0]) == _key(pair[1]), pairs)))
    following = [turns[count]["role"] for turns in (first, second) if turns[count:]]
    if "user" in following:
        raise Unreadable(INPUTS_DIFFER)
    if _has_reply(first[count:]) and _has_reply(second[count:]):
        return count
    # One run ends inside the other. Each still shows its last reply, unless a question came since.
    ends = ("assistant", "user") if following else ("assistant",)
    last = max((at for at in range(count) if first[at]["role"] in ends), default=None)
    return last if last is not None and first[last]["role"] == "assistant" else count


def _has_reply(turns: Sequence[Turn]) -> bool:
    return any(turn["role"] == "assistant" for turn in turns)


def _call_ids(turns: Sequence[Turn]) -> list[str]:
    return [call["id"] for turn in turns for call in turn.get("tool_calls", ())]


def _with_sides(parts: Mapping[Side, list[dict[str, Any]]]) -> list[dict[str, Any]]:
    """The documents or tools that both runs have, and then each run's own."""
    first, second = parts.values()
    shared = [each for each in first if each in second]
    own = ((side, each) for side in parts for each in parts[side])
    return shared + [each | {"side": side} for side, each in own if each not in shared]
