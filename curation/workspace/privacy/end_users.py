"""Finds an end user's conversations, in any spelling of their id and under any key."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from curation.model.pseudonyms import is_lost, tag_in, tag_of, value_digest
from curation.sampling.catalog.end_users import end_user_in, letter_cases, own_names, people_in
from curation.sampling.catalog.files import CatalogFiles
from curation.sampling.catalog.identity import short, spelling_hash, subject_hash
from curation.store.conversations.records import metadata_of_all, provenance_of
from curation.store.db.schema import Transaction
from curation.store.privacy.erasure import ids_in_threads, ids_where
from curation.workspace.core.context import Context


@dataclass(frozen=True)
class EndUser:
    """An end user's conversations, the hashes of their id, and the threads that are only theirs."""

    ids: set[str]
    hashes: set[str]
    threads: set[int]


def find_end_user(context: Context, tx: Transaction, name: str) -> EndUser:
    """Find an end user's conversations, including the anonymous turns of their threads."""
    spellings = {short(h): h for h in (spelling_hash(context.key, s) for s in letter_cases(name))}
    ids = ids_where(tx, "subject_hash", spellings.values())
    ids |= _named_in_metadata(context.key, tx, name)
    known = provenance_of(tx, ids).values()
    # The turn that names them may be in the catalog only, because it was not sampled.
    catalog = CatalogFiles(context.folder).traffic("subject_hash", "thread_hash")
    is_theirs = pc.field("subject_hash").isin(pa.array(spellings, pa.uint64()))
    seen = catalog.filter(is_theirs)
    used = {*seen["subject_hash"].to_pylist(), *(short(k.subject_hash or "0") for k in known)}
    threads = {*seen["thread_hash"].drop_null().to_pylist(), *(short(k.thread_hash) for k in known)}

    turns = provenance_of(tx, ids_in_threads(tx, threads) - ids)
    threads -= {short(each.thread_hash) for each in turns.values() if each.subject_hash}
    in_threads = pc.field("thread_hash").isin(pa.array(threads, pa.uint64()))
    others = catalog.filter(in_threads & pc.field("subject_hash").is_valid())
    others = others.filter(~pc.field("subject_hash").isin(pa.array(used, pa.uint64())))
    threads -= set(others["thread_hash"].to_pylist())
    return EndUser(
        ids | {each for each, its in turns.items() if short(its.thread_hash) in threads},
        {subject_hash(context.key, name), *(spellings[each] for each in used & spellings.keys())},
        threads,
    )


def with_unknown_end_user(tx: Transaction) -> set[str]:
    """Find the conversations whose end user's id was redacted and has no stored hash."""
    return {
        conversation_id
        for conversation_id, end_user, metadata in metadata_of_all(tx)
        if end_user is None and is_lost(end_user_in(metadata) or "")
    }


def named_as_someone_else(key: bytes, tx: Transaction, name: str) -> set[str]:
    """Find the conversations that name this person under any key, as their agent for instance."""
    is_theirs = _matcher(key, name)
    return {
        conversation_id
        for conversation_id, _, metadata in metadata_of_all(tx)
        if not name.isdigit() and any(is_theirs(value) for value, _ in people_in(metadata))
    }


def _named_in_metadata(key: bytes, tx: Transaction, name: str) -> set[str]:
    is_theirs = _matcher(key, name)
    return {
        conversation_id
        for conversation_id, end_user, metadata in metadata_of_all(tx)
        if any(map(is_theirs, own_names(metadata, has_end_user=end_user is not None)))
    }


def _matcher(key: bytes, name: str) -> Callable[[str], bool]:
    """Match a value as it was logged, or as its pseudonym."""
    folded, tag = name.casefold(), tag_of(value_digest(key, name))
    return lambda value: value.casefold() == folded or tag_in(value) == tag
