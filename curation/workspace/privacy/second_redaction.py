"""Applies today's redaction settings to stored text. It can only remove more."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from curation.errors import RedactionFailed
from curation.golden.cases.changes import parsed
from curation.model.conversation import Conversation, Origin, RawConversation, Rejection
from curation.model.grouping import grouped
from curation.model.plurals import counted
from curation.model.privacy import RedactedAgain
from curation.model.progress import ReportProgress, unreported
from curation.model.pseudonyms import with_pseudonyms
from curation.redaction.marks.fingerprints import replaced_in
from curation.redaction.text.fields import COMMENT, Text, texts_of, with_texts
from curation.store.access.accounts import teammates
from curation.store.conversations.records import (
    get_conversations,
    ids_not_under,
    provenance_of,
    replace_text,
)
from curation.store.db.schema import Transaction, batches
from curation.store.golden.cases import released_now, revisions_by_id
from curation.store.golden.proposals import all_sets
from curation.store.privacy.case_erasure import rewrite_remarks
from curation.store.privacy.marks import marked_among
from curation.store.privacy.remarks import (
    Remark,
    drop_cached_replies,
    remarks_about,
    rewrite_remark,
    stale_quotes,
)
from curation.store.privacy.stratum_names import stratum_names
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.case_guards import findings_in
from curation.workspace.privacy.cleanup import purge_deleted
from curation.workspace.privacy.text_removal import remove_from_shared, rewrite_strata
from curation.workspace.redaction.removed_text import remember_removed, stored_scopes

if TYPE_CHECKING:
    from curation.redaction.redactor import Redactor

_IN_ONE_WRITE = 25
# The scope of what was removed from text that belongs to no conversation.
_NO_CONVERSATION = ""
_COMMENTS = ("labels.note", "label_notes.note", "resolutions.reason")


@dataclass(frozen=True, repr=False)
class _Stored:
    conversation: Conversation
    remarks: tuple[Remark, ...]


@needs("admin")
def redact_again(
    context: Context, *, everything: bool = False, progress: ReportProgress = unreported
) -> RedactedAgain:
    """Redact again what was stored under other settings or, with `everything`, all of it.

    Each batch is saved as it is done, so a second run carries on where the first stopped.
    """
    with context.database.reading() as tx:
        ids = ids_not_under(tx, "" if everything else context.settings.redaction.digest())
    counts: Counter[str] = Counter()
    if ids:
        redactor = context.redactor
        _redact_the_rest(context, redactor, len(ids))
        for number, batch in enumerate(batches(ids, _IN_ONE_WRITE)):
            progress("Redacting again", number * _IN_ONE_WRITE, len(ids))
            counts += _redact_batch(context, redactor, batch)
    return RedactedAgain(
        read=len(ids),
        changed=counts["changed"],
        left=len(ids) - counts["changed"] - counts["same"],
        personal_ids=counts["personal ids"],
        files_cleared=purge_deleted(context),
        cases_left=tuple(_cases_with_findings(context)) if ids else (),
    )


def _cases_with_findings(context: Context) -> Iterator[tuple[str, str]]:
    with context.database.reading() as tx:
        sets = {each.name: revisions_by_id(tx, released_now(tx, each)) for each in all_sets(tx)}
    for name, revisions in sets.items():
        cases = [parsed(each.case_id, each.line or "") for each in revisions]
        found = {revisions[finding.index].case_id for finding in findings_in(context, cases)}
        yield from ((name, case_id or "the rules") for case_id in sorted(found))


def _redact_batch(context: Context, redactor: "Redactor", ids: list[str]) -> Counter[str]:
    with context.database.reading() as tx:
        before, team = _read(tx, ids), teammates(tx)
    redacted = ((name, _redacted(context.key, redactor, old, team)) for name, old in before.items())
    after = {name: new for name, new in redacted if new}
    counts = Counter({"personal ids": _count_personal(redactor, ids)})
    with context.database.writing() as tx:
        now = _read(tx, ids)
        for name, (conversation, texts) in after.items():
            if now.get(name) == before[name]:
                changed = _save(context, tx, before[name], conversation, texts)
                replace_text(tx, conversation, settings=redactor.settings)
                counts["changed" if changed else "same"] += 1
    return counts


def _remember(
    context: Context, tx: Transaction, pairs: Iterable[tuple[str, str]], scopes: Iterable[str]
) -> None:
    """Record what each text lost, so that a restored backup loses it too."""
    changed = (replaced_in(old, new) for old, new in pairs if old != new)
    values = {value for replaced in changed for _, value in replaced}
    remember_removed(context.key, tx, values, scopes, "redacted")


def _count_personal(redactor: "Redactor", ids: list[str]) -> int:
    """Count the ids that are personal. Goldsift's own digests are left out."""
    own = [each.partition("~")[0] for each in ids if not each.startswith("gs-")]
    nowhere = Origin(file="", line=0)
    tried = redactor.redact_many(RawConversation(id=i, messages=(), origin=nowhere) for i in own)
    return sum(isinstance(each, Rejection) or each.id is None for each in tried)


def _read(tx: Transaction, ids: list[str]) -> dict[str, _Stored]:
    """Read conversations, except those with a waiting mark, whose dismissal would undo this."""
    remarks = grouped((each.conversation_id, each) for each in remarks_about(tx, ids))
    stored = get_conversations(tx, set(ids) - marked_among(tx, ids))
    return {name: _Stored(each, tuple(remarks.get(name, ()))) for name, each in stored.items()}


def _redacted(
    key: bytes, redactor: "Redactor", stored: _Stored, team: Sequence[str]
) -> tuple[Conversation, list[str]] | None:
    """Redact a conversation with its remarks, so that a value has one placeholder in all."""
    own = texts_of(stored.conversation)
    along = [Text(r.text, within=COMMENT if r.column in _COMMENTS else "") for r in stored.remarks]
    try:
        texts = redactor.redact_texts([*own, *along], teammates=team)
    except RedactionFailed:
        return None
    whole = with_texts(stored.conversation, texts)
    metadata = with_pseudonyms(key, stored.conversation.metadata, whole.metadata)
    return whole.model_copy(update={"metadata": metadata}), texts[len(own) :]


def _save(
    context: Context, tx: Transaction, old: _Stored, new: Conversation, texts: Sequence[str]
) -> bool:
    """Save the remarks' new `texts`, record what was removed, and say whether anything was."""
    rewritten = [pair for pair in zip(old.remarks, texts, strict=True) if pair[0].text != pair[1]]
    if not rewritten and new == old.conversation:
        return False
    before, after = ([each.text for each in texts_of(c)] for c in (old.conversation, new))
    pairs = zip([*before, *(r.text for r in old.remarks)], [*after, *texts], strict=False)
    for remark, text in rewritten:
        rewrite_remark(tx, remark, text)
    for remark in stale_quotes(tx, new):
        rewrite_remark(tx, remark, "")
    drop_cached_replies(tx, [new.id])
    _remember(context, tx, pairs, stored_scopes(context.key, tx, [new.id]))
    return True


def _redact_the_rest(context: Context, redactor: "Redactor", conversations: int) -> None:
    """Redact strata's names, runs, categories' descriptions, models and proposals' remarks."""
    texts: set[str] = set()

    def collect(text: str) -> str:
        texts.add(text)
        return text

    with context.database.reading() as tx:
        rewrite_remarks(tx, collect)
        comments, team = set(texts), teammates(tx)
        remove_from_shared(context, tx, collect)
        texts.update(*stratum_names(tx).values())
        texts -= provenance_of(tx, texts).keys()  # Evidence cites conversations by their ids.
    given = (Text(text, within=COMMENT if text in comments else "") for text in texts)
    redacted = {each.text: redactor.redact_texts([each], teammates=team)[0] for each in given}
    with context.database.writing() as tx:
        record_event(context, tx, "settings.applied", "", counted(conversations, "conversation"))
        rewrite_remarks(tx, lambda text: redacted.get(text, text))
        remove_from_shared(context, tx, lambda text: redacted.get(text, text))
        _remember(context, tx, redacted.items(), [_NO_CONVERSATION])
        rewrite_strata(tx, lambda text: redacted.get(text, text))
