"""The options that say how logs are read."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from curation.errors import BadInput

LOG_FORMATS = (
    "chat",
    "turns",
    "sharegpt",
    "openai-chat",
    "openai-responses",
    "openai-batch",
    "anthropic",
    "gemini",
    "bedrock",
    "litellm",
    "otel",
    "langfuse",
    "langsmith",
    "mlflow",
    "openai-agents",
    "label-studio",
    "argilla",
    "promptfoo",
    "inspect",
    "deepeval",
    "ai-sdk",
    "mastra",
    "adk",
    "rasa",
    "chatgpt",
    "claude",
)
FILE_KINDS = ("jsonl", "json", "csv", "tsv", "xlsx", "parquet")
FORMAT_NAMES = LOG_FORMATS + FILE_KINDS
MAP_FIELDS = ("id", "messages", "input", "output", "documents", "timestamp", "thread", "subject")
# The two replies of a comparison, and the system behind each: a path, or else the name itself.
REPLIES, NAMES = ("reply_a", "reply_b"), ("name_a", "name_b")
# `--map assistant=NAME` gives no path, but the assistant's name in a transcript.
ASSISTANT = "assistant"
# These give the names of a message's own fields, wherever in a record the messages are.
OF_A_MESSAGE = ("speaker", "text")
# `--map metadata.NAME=PATH` keeps any further field.
KEPT = "metadata."
DATE_ORDERS = ("dmy", "mdy")
DECIMAL_MARKS = ("point", "comma")

_OTHER_NAMES = {
    "openai": "openai-chat",
    "anthropic-messages": "anthropic",
    "openinference": "otel",
    "opentelemetry": "otel",
    "otlp": "otel",
}


@dataclass(frozen=True)
class ReadOptions:
    """The values of `--format`, `--map`, `--date-order`, `--encoding` and `--decimal-mark`."""

    format: str | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)
    date_order: str | None = None
    encoding: str | None = None
    decimal_mark: str | None = None

    def __post_init__(self) -> None:
        if self.format is not None:
            object.__setattr__(self, "format", _format_named(self.format))
        if self.date_order not in (None, *DATE_ORDERS):
            raise BadInput(
                "That is no order of dates.",
                hint="--date-order is dmy (day first) or mdy (month first).",
            )
        if self.decimal_mark not in (None, *DECIMAL_MARKS):
            raise BadInput(
                "That is no decimal mark.",
                hint="--decimal-mark is point (1,200.5) or comma (1.200,5).",
            )
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if unknown := set(dict(self.paths)) - {*MAP_FIELDS, *REPLIES, ASSISTANT}:
            fields = (*MAP_FIELDS, *OF_A_MESSAGE, ASSISTANT, *REPLIES, *NAMES)
            raise BadInput(
                f"A conversation has no field '{min(unknown)}'.",
                hint=f"--map takes {', '.join(fields)}. "
                f"To keep any other field, use --map {KEPT}NAME=PATH.",
            )
        if KEPT in self.mapping:
            raise BadInput(
                "A field to keep as metadata needs a name.", hint=f"Use --map {KEPT}NAME=PATH."
            )
        if {"messages", "input"} <= set(self.mapping):
            raise BadInput(
                "Name the field of the messages or that of the question, not both.",
                hint="--map takes either messages or input.",
            )
        self._check_replies()

    def _check_replies(self) -> None:
        replies = [self.mapping[name] for name in REPLIES if name in self.mapping]
        if replies and (len(set(replies)) < 2 or "output" in self.mapping):
            raise BadInput(
                "A comparison needs two different fields for its replies, and no other answer.",
                hint="Use --map reply_a=PATH and --map reply_b=PATH, without --map output.",
            )

    @property
    def has_two_replies(self) -> bool:
        return REPLIES[0] in self.mapping

    @property
    def paths(self) -> tuple[tuple[str, str], ...]:
        no_paths = (*OF_A_MESSAGE, *NAMES)
        named = (each for each in self.mapping.items() if each[0] not in no_paths)
        return tuple(each for each in named if not each[0].startswith(KEPT))

    @property
    def maps_speakers(self) -> bool:
        return not self.mapping.keys().isdisjoint(OF_A_MESSAGE)

    @property
    def kept_paths(self) -> tuple[tuple[str, str], ...]:
        """The further fields to keep, as pairs of a name in the metadata and a path."""
        kept = (each for each in self.mapping.items() if each[0].startswith(KEPT))
        return tuple((name.removeprefix(KEPT), path) for name, path in kept)

    @property
    def maps_text(self) -> bool:
        """Whether the user has said where the conversation itself is."""
        return not {"messages", "input", "output", *REPLIES}.isdisjoint(self.mapping)


def parse_mapping(pairs: Iterable[str]) -> dict[str, str]:
    """Turn the values of `--map`, such as `messages=traj`, into a path for each field."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        name, _, path = (side.strip() for side in pair.partition("="))
        name = KEPT + name[len(KEPT) :] if name.lower().startswith(KEPT) else name.lower()
        if not path:
            raise BadInput(
                f"'{pair}' gives no path.",
                hint="--map takes FIELD=PATH, such as messages=chat.turns.",
            )
        if mapping.setdefault(name, path) != path:
            raise BadInput(f"There are two paths for {name}.", hint="Keep one --map for it.")
    return dict(ReadOptions(mapping=mapping).mapping)


def _format_named(text: str) -> str:
    name = text.strip().lower().replace("_", "-")
    name = _OTHER_NAMES.get(name, name)
    if name not in FORMAT_NAMES:
        raise BadInput(f"There is no format '{text}'. Use one of {', '.join(FORMAT_NAMES)}.")
    return name


def _check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise BadInput(f"There is no encoding '{name}'. Try utf-8, cp1252 or utf-16.") from None
