"""Ties the parts of a name or an address in an agent's calls to what the user said.

The redactor may give "Mei Garcia", "Mei" and "Garcia" three numbers. An agent that is told the
first could never send the other two, so the user's words are written with the parts instead.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from curation.checks.call_matching import UNKNOWN_NAME
from curation.golden.cases.agent_choices import calls_made
from curation.model.conversation import PLACEHOLDER, Conversation, Message
from curation.model.json_walk import objects_within
from curation.model.output import parsed_json
from curation.model.value_parts import part_after

_Name = tuple[str, str]
# A placeholder that is beside another is already a part of a name.
_LONE_NAME = re.compile(r"(?<!\d> )<PERSON_\d+>(?! <PERSON_)")
_STREET_KEY = re.compile(r"(street|address|line)(_?(address|line))?_?1?$", re.IGNORECASE)
_AFTER_THE_STREET = ("unit", "town", "postcode")


def linked(conversation: Conversation) -> tuple[Conversation, set[str]]:
    """The conversation with the parts in the user's turns, and the parts that stay unknown."""
    made = calls_made(conversation.messages)
    sent = [each for call, _ in made for each in objects_within(call.arguments)]
    read: list[dict[str, Any]] = []
    for place, (_, result) in enumerate(made):
        repeated = _names(
            e for call, _ in made[: place + 1] for e in objects_within(call.arguments)
        )
        objects = objects_within(parsed_json(result or ""))
        read += [each for each in objects if not set(_names([each])) & set(repeated)]
    said = "\n".join(m.content for m in conversation.messages if m.role == "user")
    written, unknown = _full_names(said, _names(sent), _names(read))
    told = "\n".join(m.content for m in conversation.messages if m.role in ("user", "system"))
    addresses = _full_addresses(sent, f"{told}\n{read}")

    def in_parts(message: Message) -> Message:
        def name(found: re.Match[str]) -> str:
            is_a_part = part_after("PERSON", found.string[: found.start()])
            return found[0] if is_a_part else written.get(found[0], found[0])

        text = _LONE_NAME.sub(name, message.content)
        text = PLACEHOLDER.sub(lambda found: addresses.get(found[0], found[0]), text)
        return message.model_copy(update={"content": text})

    messages = tuple(in_parts(m) if m.role == "user" else m for m in conversation.messages)
    return conversation.model_copy(update={"messages": messages}), unknown


def with_unknown(value: Any, unknown: set[str]) -> Any:
    """The value with a mark in place of each unknown name, of which no check can be sure."""
    if isinstance(value, dict):
        return {key: with_unknown(each, unknown) for key, each in value.items()}
    if isinstance(value, list):
        return [with_unknown(each, unknown) for each in value]
    return value.replace("PERSON", UNKNOWN_NAME) if value in unknown else value


def _full_names(
    said: str, sent: Sequence[_Name], read: Sequence[_Name]
) -> tuple[dict[str, str], set[str]]:
    mixed = [name for name in sent if name[0] != name[1]]
    if not mixed:
        return {}, set()
    written, keyed = {}, list(dict.fromkeys([*sent, *read]))
    wholes = []
    for each in dict.fromkeys(_LONE_NAME.findall(said)):
        having = [name for name in keyed if each in name]
        if not having:
            wholes.append(each)
        elif len(having) == 1 and having[0][0] != having[0][1]:
            # A full name shares its number with a word that is in no other name.
            written[each] = " ".join(having[0])
    said += " ".join(written.values())
    new = [name for name in mixed if name not in read and " ".join(name) not in said]
    if len(new) == len(wholes) == 1:
        return written | {wholes[0]: " ".join(new[0])}, set()
    return written, {part for name in new for part in name} if wholes else set()


def _full_addresses(sent: Sequence[dict[str, Any]], told: str) -> dict[str, str]:
    """The rest of each address whose town or postcode was hidden with its street."""
    written = {}
    for fields in sent:
        texts = {key: each for key, each in fields.items() if isinstance(each, str)}
        hidden = (key for key, each in texts.items() if each not in told)
        rest = [f"{k}: {texts[k]}" for k in hidden if part_after("ADDRESS", k) in _AFTER_THE_STREET]
        for key, street in texts.items():
            if rest and _STREET_KEY.search(key) and re.fullmatch(r"<ADDRESS_\d+>", street):
                written[street] = f"{street} ({'; '.join(rest)})"
    return written


def _names(objects: Iterable[dict[str, Any]]) -> list[_Name]:
    names = []
    for fields in objects:
        parts = {
            part_after("PERSON", key): each
            for key, each in fields.items()
            if isinstance(each, str) and _LONE_NAME.fullmatch(each)
        }
        if "first name" in parts and "last name" in parts:
            names.append((parts["first name"], parts["last name"]))
    return list(dict.fromkeys(names))
