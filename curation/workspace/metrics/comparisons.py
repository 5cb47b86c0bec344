"""What the statistics need to know of a queue's comparisons: systems, lengths and groups."""

from collections.abc import Collection, Mapping
from typing import Any

from curation.agreement.inter_rater.leanings import length_leanings, side_leanings
from curation.agreement.majority import TeamAnswers
from curation.agreement.rates.matchups import UNNAMED, Pair
from curation.agreement.reports import Leaning
from curation.errors import BadInput
from curation.model.comparison import SIDES, SYSTEM_FIELDS, reply_length, systems_of
from curation.model.grouping import grouped
from curation.review import groups as grouping
from curation.review.metadata_values import comparable_values, nested_values
from curation.store.conversations.records import get_conversations
from curation.store.conversations.search import times_and_metadata
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction, batches
from curation.workspace.metrics.queue_evidence import QueueEvidence

# Each conversation's metadata, by its id.
Metadata = Mapping[str, Mapping[str, Any]]


def metadata_in(tx: Transaction, evidence: QueueEvidence) -> Metadata:
    return {each: noted for each, (_, noted) in times_and_metadata(tx, evidence.items).items()}


def systems_in(key: bytes, metadata: Metadata) -> dict[str, Pair]:
    """Each item's two systems. Left out are items that name none, or whose names were redacted."""
    named = {each: systems_of(noted) for each, noted in metadata.items()}
    sides = {f"{side}:{each}": names[side] for each, names in named.items() for side in SIDES}
    same = comparable_values(key, sides)
    pairs = {each: (same.get(f"a:{each}", ""), same.get(f"b:{each}", "")) for each in named}
    return {each: pair for each, pair in pairs.items() if all(pair) and pair != UNNAMED}


def fields_in(metadata: Metadata, read: Collection[str]) -> tuple[str, ...]:
    """The keys worth splitting by. The matchups already split by system."""
    fields = grouping.fields_to_group_by({each: nested_values(metadata[each]) for each in read})
    return tuple(each for each in fields if each not in SYSTEM_FIELDS.values())


def groups_in(
    key: bytes, metadata: Metadata, read: Collection[str], by: str
) -> dict[str, list[str]]:
    """Group the items that were read by a metadata key, or by a path into the metadata."""
    path = by.removeprefix("metadata.")
    found = {each: nested_values(noted) for each, noted in metadata.items()}
    if not any(path in values for values in found.values()):
        fields = ", ".join(fields_in(metadata, metadata)) or "none"
        raise BadInput(f"No item has the metadata key '{by}'. Keys to split by: {fields}.")
    names = grouping.by_field(key, {each: found[each] for each in sorted(read)}, path)
    groups = grouped((name, each) for each, name in names.items())
    return {name: groups[name] for name in sorted(groups, key=grouping.group_order)}


def leanings_in(
    tx: Transaction, evidence: QueueEvidence, question: str, team: TeamAnswers
) -> list[Leaning]:
    longer = _longer_sides(tx, tuple(evidence.items)) if team.sides else {}
    return [*side_leanings(evidence.blind, question), *length_leanings(team.sides, longer)]


@kept(most=4)
def _longer_sides(tx: Transaction, ids: tuple[str, ...]) -> dict[str, str]:
    """This reads every transcript, so it takes the ids alone, and outlasts new labels."""
    gaps = {
        each.id: reply_length(each, "a") - reply_length(each, "b")
        for batch in batches(ids)
        for each in get_conversations(tx, batch).values()
    }
    return {each: "a" if gap > 0 else "b" for each, gap in gaps.items() if gap}
