"""Applies `--map speaker=` and `--map text=`, for messages whose fields have unusual names."""

from collections.abc import Mapping
from typing import Any

from curation.logs.files.field_names import keys_named, plain_name
from curation.logs.files.json_values import as_text, decoded_cell
from curation.logs.normalize.messages import CONTENT_KEYS
from curation.logs.normalize.speakers import ROLE_KEYS, role_named


class SpeakerFields:
    """Rewrites such messages, wherever they are in a record, to have a `role` and a `content`."""

    def __init__(self, mapping: Mapping[str, str]) -> None:
        self._speaker = [plain_name(mapping["speaker"])] if "speaker" in mapping else ROLE_KEYS
        self._text = [plain_name(mapping["text"])] if "text" in mapping else CONTENT_KEYS
        self._assistants = set(map(plain_name, mapping.get("assistant", "").split(","))) - {""}

    def are_among(self, keys: list[str]) -> bool:
        return bool(keys_named(keys, self._speaker) and keys_named(keys, self._text))

    def renamed(self, value: Any) -> Any:
        if isinstance(value, str):
            opened = decoded_cell(value)
            is_same = opened is value or (inner := self.renamed(opened)) == opened
            return value if is_same else inner
        if isinstance(value, list):
            return [self.renamed(each) for each in value]
        if not isinstance(value, dict):
            return value
        if not self.are_among(list(value)):
            return {key: self.renamed(each) for key, each in value.items()}
        speaker, text = keys_named(value, self._speaker)[0], keys_named(value, self._text)[0]
        # A `role` or `content` that means something else must not be lost.
        rest = {
            key + "_" * (key in ("role", "content")): each
            for key, each in value.items()
            if key not in (speaker, text)
        }
        return rest | {"role": self._role(as_text(value[speaker])), "content": value[text]}

    def _role(self, name: str) -> str:
        """Once the assistant is named, any other unknown speaker is the user."""
        if plain_name(name) in self._assistants:
            return "assistant"
        return "user" if self._assistants and name and not role_named(name) else name
