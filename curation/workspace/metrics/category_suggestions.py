"""New failure categories, suggested by what reviewers wrote, for a person to accept."""

from collections import Counter
from dataclasses import dataclass

from curation.errors import Conflict
from curation.model.digests import digest_of
from curation.model.label import Category, ShownLabel, Stage
from curation.model.queue import Queue
from curation.review.failures import Suggestion
from curation.review.label_validation import failed_questions
from curation.review.note_clusters import MAX_NOTES, cluster_notes
from curation.store.access.people import register_person
from curation.store.queues.records import counted_queues
from curation.store.review.applied_categories import apply_category
from curation.workspace.core.context import Context, needs
from curation.workspace.review.blindness import leased_conversations, note_exposure
from curation.workspace.review.labels import (
    LONGEST_CATEGORY_NAME,
    found_or_added_category,
    storable_category_name,
)
from curation.workspace.review.outcomes import reviewed_queue, shown_labels

MAX_SUGGESTIONS = 8
_NOTES_SHOWN = 3
# A group is not suggested if this share of its labels already have the same category.
_ALREADY_NAMED = 0.8


@dataclass(frozen=True)
class _Group:
    labels: list[ShownLabel]
    words: tuple[str, ...]

    @property
    def id(self) -> str:
        return digest_of(sorted(label.id for label in self.labels))[:8]

    @property
    def is_named(self) -> bool:
        named = Counter(name for label in self.labels for name in label.all_categories)
        return max(named.values(), default=0) >= _ALREADY_NAMED * len(self.labels)


@needs("curator")
def suggest_categories(context: Context, queue_name: str | None = None) -> list[Suggestion]:
    """Suggest categories from one queue or all. Seeing the quoted notes ends blindness to them."""
    groups = [each for each in _groups(context, queue_name) if not each.is_named][:MAX_SUGGESTIONS]
    with context.database.reading() as tx:
        held = leased_conversations(context, tx)
    quoted = [_worth_quoting(group, held) for group in groups]
    note_exposure(context, {label.conversation_id for labels in quoted for label in labels})
    return [
        Suggestion(
            id=group.id,
            name=" ".join(group.words).capitalize()[:LONGEST_CATEGORY_NAME],
            words=group.words,
            labels=len(group.labels),
            conversations=len({label.conversation_id for label in group.labels}),
            notes=tuple(label.note for label in labels),
        )
        for group, labels in zip(groups, quoted, strict=True)
    ]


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
    group = next((each for each in _groups(context, queue_name) if each.id == suggestion_id), None)
    if group is None:
        raise Conflict("The notes no longer give that suggestion. Ask for suggestions again.")
    name = storable_category_name(context, name)
    with context.database.writing() as tx:
        category = found_or_added_category(context, tx, name, stage)
        if apply:
            by, label_ids = register_person(tx, context.actor), (each.id for each in group.labels)
            apply_category(tx, category, label_ids, by=by, at=context.now())
    return category


def _groups(context: Context, queue_name: str | None) -> list[_Group]:
    with context.database.reading() as tx:
        queues = [reviewed_queue(tx, queue_name)] if queue_name else counted_queues(tx)
        noted = [
            label
            for queue in queues
            for label in shown_labels(tx, queue)
            if _describes_a_failure(queue, label)
        ]
    noted = sorted(noted, key=lambda label: label.id)[-MAX_NOTES:]
    clusters = cluster_notes([label.note for label in noted])
    groups = [_Group([noted[each] for each in c.members], c.words) for c in clusters]
    # Three reviewers of one conversation describe one failure, not a kind.
    return [each for each in groups if len({label.conversation_id for label in each.labels}) > 1]


def _describes_a_failure(queue: Queue, label: ShownLabel) -> bool:
    nothing_can_fail = not any(question.passing for question in queue.questions)
    failed = label.categories or failed_questions(queue.rubric.rubric, label.answers)
    return label.status == "answered" and bool(label.note) and bool(failed or nothing_can_fail)


def _worth_quoting(group: _Group, held: set[str]) -> list[ShownLabel]:
    different: dict[str, ShownLabel] = {}
    for label in group.labels:
        if label.conversation_id not in held:
            different.setdefault(label.note.casefold(), label)
    return list(different.values())[:_NOTES_SHOWN]
