"""New failure categories, suggested by what reviewers wrote, for a person to sort and accept."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from curation.errors import BadInput, Conflict
from curation.model.digests import digest_of
from curation.model.label import Category, Stage
from curation.model.queue import Queue
from curation.review.label_validation import failed_questions
from curation.review.note_clusters import MAX_NOTES, SMALLEST_CLUSTER, cluster_notes
from curation.review.notes import MAIN_NOTE, NoteGroups, Suggestion, name_from, notes_of, span_key
from curation.store.access.people import register_person
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction
from curation.store.queues.records import counted_queues
from curation.store.review.applied_categories import applied_to_notes_in, apply_category
from curation.store.review.labels import label_history
from curation.workspace.core.context import Context, needs
from curation.workspace.metrics.reviewed_conversations import reviewed_conversations
from curation.workspace.review.blindness import leased_conversations, note_exposure
from curation.workspace.review.labels import (
    LONGEST_CATEGORY_NAME,
    found_or_added_category,
    storable_category_name,
)
from curation.workspace.review.outcomes import reviewed_queue

MAX_SUGGESTIONS = 30
_NOTES_QUOTED = 3
# A group counts as named if this share of its notes already have the same category.
_ALREADY_NAMED = 0.8


@dataclass(frozen=True)
class _Note:
    label_id: int
    key: str
    conversation_id: str
    text: str
    categories: frozenset[str]

    @property
    def id(self) -> str:
        return f"{self.label_id}:{self.key}"


@needs("curator")
def group_notes(context: Context, queue_name: str | None = None) -> NoteGroups:
    """Group the notes of one queue or all by meaning, those with no category first.

    It shows no note. `describe_groups` and `read_notes` do.
    """
    every = list(_notes(context, queue_name).values())
    notes, clusters = every[-MAX_NOTES:], []
    if len(notes) >= SMALLEST_CLUSTER:
        clusters = cluster_notes([each.text for each in notes], context.redactor.embedder)
    groups = [[notes[at] for at in cluster] for cluster in clusters]
    # Three reviewers of one conversation describe one failure, not a kind.
    groups = [each for each in groups if len({note.conversation_id for note in each}) > 1]
    groups = sorted(groups, key=lambda each: _category_of(each) is not None)[:MAX_SUGGESTIONS]
    placed = {note.id for group in groups for note in group}
    return NoteGroups(
        groups=tuple(tuple(note.id for note in group) for group in groups),
        ungrouped=tuple(note.id for note in notes if note.id not in placed),
        unread=len(every) - len(notes),
    )


@needs("curator")
def describe_groups(
    context: Context, groups: Sequence[Sequence[str]], queue_name: str | None = None
) -> list[Suggestion]:
    """Count and quote each group's notes that still count. That ends blindness to those quoted."""
    return _described(context, _members(context, groups, queue_name))


@needs("curator")
def suggest_categories(context: Context, queue_name: str | None = None) -> list[Suggestion]:
    """Suggest categories from one queue or all. Seeing the quoted notes ends blindness to them."""
    return _described(
        context, [each for each in _groups(context, queue_name) if not _category_of(each)]
    )


@needs("curator")
def read_notes(
    context: Context, note_ids: Sequence[str], queue_name: str | None = None
) -> dict[str, str]:
    """Read notes by id, but for those on items that the person is reviewing. It ends blindness."""
    [notes], held = _members(context, [note_ids], queue_name), _held(context)
    shown = [each for each in notes if each.conversation_id not in held]
    note_exposure(context, {each.conversation_id for each in shown})
    return {each.id: each.text for each in shown}


@needs("curator")
def accept_notes(
    context: Context,
    note_ids: Sequence[str],
    name: str,
    *,
    queue_name: str | None = None,
    stage: Stage = "other",
) -> Category:
    """Count these notes and their labels under a category, which is added unless it exists."""
    if not note_ids:
        raise BadInput("A group needs at least one note.")
    return _accept(context, note_ids, name, queue_name, stage)


@needs("curator")
def accept_suggestion(
    context: Context,
    suggestion_id: str,
    name: str,
    *,
    queue_name: str | None = None,
    stage: Stage = "other",
    apply: bool = False,
) -> Category:
    """Add the category, unless it exists. `apply` counts the group's labels under it as well."""
    group = next((g for g in _groups(context, queue_name) if _id_of(g) == suggestion_id), None)
    if group is None:
        raise Conflict("The notes no longer give that suggestion. Ask for suggestions again.")
    return _accept(context, [each.id for each in group if apply], name, queue_name, stage)


def _accept(
    context: Context, note_ids: Sequence[str], name: str, queue_name: str | None, stage: Stage
) -> Category:
    name, known = storable_category_name(context, name), _notes(context, queue_name)
    if not known.keys() >= set(note_ids):
        raise Conflict("Some of those notes were changed meanwhile. Ask for suggestions again.")
    with context.database.writing() as tx:
        category = found_or_added_category(context, tx, name, stage)
        notes = [(known[each].label_id, known[each].key) for each in note_ids]
        apply_category(tx, category, notes, by=register_person(tx, context.actor), at=context.now())
    return category


def _groups(context: Context, queue_name: str | None) -> list[list[_Note]]:
    return _members(context, group_notes(context, queue_name).groups, queue_name)


def _members(
    context: Context, groups: Sequence[Sequence[str]], queue_name: str | None
) -> list[list[_Note]]:
    known = _notes(context, queue_name)
    return [[known[each] for each in dict.fromkeys(group) if each in known] for group in groups]


def _described(context: Context, groups: Sequence[Sequence[_Note]]) -> list[Suggestion]:
    held = _held(context)
    quoted = [_worth_quoting(group, held) for group in groups]
    note_exposure(context, {note.conversation_id for notes in quoted for note in notes})
    names = [name_from([note.text for note in each], LONGEST_CATEGORY_NAME) for each in quoted]
    return [
        Suggestion(
            id=_id_of(group),
            name=name,
            words=tuple(name.casefold().split()),
            labels=len({note.label_id for note in group}),
            conversations=len({note.conversation_id for note in group}),
            notes=tuple(note.text for note in notes),
            note_ids=tuple(note.id for note in group),
            category=(category := _category_of(group)),
            counted=sum(category in note.categories for note in group),
        )
        for group, notes, name in zip(groups, quoted, names, strict=True)
    ]


def _id_of(group: Sequence[_Note]) -> str:
    return digest_of(sorted(note.id for note in group))[:8]


def _category_of(group: Sequence[_Note]) -> str | None:
    named = Counter(name for note in group for name in sorted(note.categories))
    return next(
        (name for name, n in named.most_common(1) if n >= _ALREADY_NAMED * len(group)), None
    )


def _held(context: Context) -> set[str]:
    with context.database.reading() as tx:
        return leased_conversations(context, tx)


def _worth_quoting(group: Sequence[_Note], held: Set[str]) -> list[_Note]:
    different: dict[str, _Note] = {}
    for note in group:
        if note.conversation_id not in held:
            different.setdefault(note.text.casefold(), note)
    return list(different.values())[:_NOTES_QUOTED]


def _notes(context: Context, queue_name: str | None) -> Mapping[str, _Note]:
    with context.database.reading() as tx:
        return _notes_by_id(tx, queue_name)


@kept(most=2)
def _notes_by_id(tx: Transaction, queue_name: str | None) -> dict[str, _Note]:
    queues = [reviewed_queue(tx, queue_name)] if queue_name else counted_queues(tx)
    notes = (note for queue in queues for note in _notes_in(tx, queue))
    return {note.id: note for note in sorted(notes, key=lambda note: note.label_id)}


def _notes_in(tx: Transaction, queue: Queue) -> Iterator[_Note]:
    """The notes of the labels whose categories count, so that what is accepted counts too."""
    upheld = {label.id for each in reviewed_conversations(tx, queue) for label in each.upheld}
    rubric, applied = queue.rubric.rubric, applied_to_notes_in(tx, queue)
    can_fail = any(question.passing for question in queue.questions)
    for label in label_history(tx, queue):
        if label.id not in upheld:
            continue
        notes = notes_of(label, rubric)
        if can_fail and not (label.categories or failed_questions(rubric, label.answers)):
            notes.pop(MAIN_NOTE, None)  # It explains a pass.
        of_span = {span_key(at): each.category for at, each in enumerate(label.span_notes)}
        of_whole = set(label.categories).difference(of_span.values())
        for key, text in notes.items():
            given = [of_span[key]] if key in of_span else list(of_whole)
            categories = frozenset(filter(None, [*given, *applied.get((label.id, key), ())]))
            yield _Note(label.id, key, label.conversation_id, text, categories)
