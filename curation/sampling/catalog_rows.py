"""What the catalog notes of each conversation: numbers, times, signals and hashes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from curation.model.conversation import Conversation, RawConversation
from curation.model.sampling import Filters
from curation.sampling.filters import admitting, field_text
from curation.sampling.identity import Identity, lot_of, short
from curation.sampling.signals import Metadata, signals_of

# `lot`, `stratum` and `model` could give a personal value away, so they stay in memory as they are.
SCHEMA = pa.schema(
    {
        "part": pa.int32(),
        "file": pa.int32(),
        "line": pa.int64(),
        "position": pa.int64(),
        "id_hash": pa.uint64(),
        "content_hash": pa.uint64(),
        "subject_hash": pa.uint64(),
        "occurrence": pa.uint64(),
        "lot": pa.uint64(),
        "stratum": pa.uint64(),
        "admitted": pa.bool_(),
        "seconds": pa.float64(),
        "signals": pa.int32(),
        "model": pa.dictionary(pa.int32(), pa.string()),
        "latency_ms": pa.float64(),
        "tokens": pa.float64(),
        "cost_usd": pa.float64(),
    }
)
NO_STRATUM = 0

_ROWS_IN_A_BATCH = 10_000


class Place(NamedTuple):
    """What finds a conversation again. `file` numbers the files in the order of their names."""

    part: int
    file: int
    line: int
    position: int


@dataclass(frozen=True)
class Survey:
    """What one pass looks for. `refused` holds the hashes of erased conversations."""

    key: bytes = field(repr=False)
    filters: Filters = field(default_factory=Filters)
    by: tuple[str, ...] = ()
    refused: frozenset[str] = frozenset()


Sighting = tuple[tuple[int, int, int, int], Identity, RawConversation | Conversation]


def table_of(survey: Survey, sightings: Iterable[Sighting]) -> pa.Table:
    rows, batches = _rows(survey, sightings), []
    while batch := list(islice(rows, _ROWS_IN_A_BATCH)):
        batches.append(pa.record_batch(list(zip(*batch, strict=True)), schema=SCHEMA))
    return pa.Table.from_batches(batches, SCHEMA)


def _rows(survey: Survey, sightings: Iterable[Sighting]) -> Iterable[tuple[Any, ...]]:
    admits = None if survey.filters == Filters() else admitting(survey.key, survey.filters)
    for place, identity, conversation in sightings:
        source_id, id_hash, content_hash, subject_hash, occurrence = identity
        metadata, time = conversation.metadata, conversation.timestamp
        signals = signals_of(conversation, metadata)
        model = metadata.get("model")
        yield (
            *place,
            id_hash and short(id_hash),
            short(content_hash),
            subject_hash and short(subject_hash),
            occurrence,
            source_id and lot_of(source_id),
            _stratum(metadata, survey.by) if survey.by else NO_STRATUM,
            admits is None or admits(time, metadata, signals),
            time and time.timestamp(),
            signals,
            model if isinstance(model, str) else None,
            _amount(metadata.get("latency_ms")),
            _amount(metadata.get("tokens")),
            _amount(metadata.get("cost_usd")),
        )


def _stratum(metadata: Metadata, by: tuple[str, ...]) -> int:
    return _stratum_of(*[field_text(metadata, name) or "" for name in by])


@lru_cache(maxsize=1024)
def _stratum_of(*values: str) -> int:
    return lot_of("\0".join(values)) if any(values) else NO_STRATUM


def _amount(value: object) -> float | None:
    """The readers leave as text only what is no number."""
    if type(value) is int or type(value) is float:
        return float(value) if abs(value) < 2**63 else None
    return None
