"""Managing the list of failure categories. No change here alters a label."""

from curation.errors import BadInput, Conflict, NotFound
from curation.model.audit import Event
from curation.model.label import Category, Stage
from curation.review.failures import CategoryUse
from curation.store.db.schema import Transaction
from curation.store.review.categories import (
    add_category,
    all_categories,
    find_category,
    merge_category,
    update_category,
    was_merged,
)
from curation.store.review.votes import category_uses
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs
from curation.workspace.redaction.written_text import redact_written
from curation.workspace.review.labels import storable_category_name

LONGEST_DESCRIPTION = 500


@needs("curator")
def list_categories(context: Context) -> list[CategoryUse]:
    """List the categories and their use, oldest first, including the retired ones."""
    with context.database.reading() as tx:
        used = category_uses(tx)
        return [CategoryUse(**dict(each), labels=used[each.id]) for each in all_categories(tx)]


@needs("curator")
def category_names(context: Context) -> list[str]:
    with context.database.reading() as tx:
        return [each.name for each in all_categories(tx) if not each.retired]


@needs("curator")
def create_category(
    context: Context, name: str, *, stage: Stage = "other", description: str = ""
) -> Category:
    name, description = storable_category_name(context, name), _described(context, description)
    with context.database.writing() as tx:
        if known := find_category(tx, name):
            advice = "Restore it." if known.retired else "Choose another name."
            raise Conflict(f"That name already stands for the category '{known.name}'. {advice}")
        record_event(context, tx, "category.added", name)
        return add_category(tx, name, stage=stage, description=description)


@needs("curator")
def edit_category(
    context: Context,
    name: str,
    *,
    new_name: str | None = None,
    stage: Stage | None = None,
    description: str | None = None,
) -> Category:
    """Rename or describe it. Labels follow, and files that use the old name are still read."""
    with context.database.reading() as tx:
        before = _to_change(tx, name)
    changes: dict[str, str] = {"stage": stage} if stage else {}
    if new_name is not None and new_name != before.name:
        changes["name"] = _as_typed(context, new_name)
    if description is not None and description != before.description:
        changes["description"] = _described(context, description)
    with context.database.writing() as tx:
        before = _to_change(tx, name)
        edited = before.model_copy(update=changes)
        if (other := find_category(tx, edited.name)) and other.id != edited.id:
            raise Conflict(f"That name already stands for '{other.name}'. Merge the two instead.")
        update_category(tx, edited)
        if edited.name != before.name:
            record_event(context, tx, "category.renamed", before.name, edited.name)
        if (edited.stage, edited.description) != (before.stage, before.description):
            record_event(context, tx, "category.edited", edited.name)
    return edited


@needs("curator")
def merge_categories(context: Context, name: str, into: str) -> Category:
    """Merge a category into another, so that its labels count under that one from now on."""
    with context.database.writing() as tx:
        source, target = _named(tx, name), _named(tx, into)
        if source.id == target.id:
            raise BadInput(f"Both names stand for '{target.name}'. Choose two categories.")
        if target.retired:
            raise Conflict(f"'{target.name}' is retired. Restore it, or merge the other way.")
        merge_category(tx, _to_change(tx, name), target)
        record_event(context, tx, "category.merged", source.name, target.name)
    return target


@needs("curator")
def set_retired(context: Context, name: str, retired: bool) -> Category:
    """Retire or restore a category. A retired one leaves the card, but stays on its labels."""
    with context.database.writing() as tx:
        category = _to_change(tx, name).model_copy(update={"retired": retired})
        update_category(tx, category)
        action: Event = "category.retired" if retired else "category.restored"
        record_event(context, tx, action, category.name)
    return category


def _named(tx: Transaction, name: str) -> Category:
    if category := find_category(tx, name):
        return category
    raise NotFound(f"There is no category named '{name}'. It may have been mistyped.")


def _to_change(tx: Transaction, name: str) -> Category:
    """A merged category's name leads to another category, which nobody meant to change by it."""
    category = _named(tx, name)
    if was_merged(tx, name):
        raise Conflict(f"Nothing was changed, because '{name}' was merged into '{category.name}'.")
    return category


def _as_typed(context: Context, name: str) -> str:
    """Keep a known name as it was typed, so that a rename can change just its spelling."""
    storable, typed = storable_category_name(context, name), " ".join(name.split())
    with context.database.reading() as tx:
        known = find_category(tx, typed)
    return typed if known else storable


def _described(context: Context, description: str) -> str:
    if len(description) > LONGEST_DESCRIPTION:
        raise BadInput(f"A category's description has at most {LONGEST_DESCRIPTION} characters.")
    return redact_written(context, [description], None)[0]
