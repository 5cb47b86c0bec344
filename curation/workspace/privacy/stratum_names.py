"""Renames strata when the metadata that they are named by is removed."""

from collections.abc import Callable, Collection

from curation.model.privacy import ERASED_TEXT
from curation.sampling.strategies.strata import unused_name
from curation.store.db.schema import Transaction
from curation.store.privacy.stratum_names import rename_strata, strata_with_items, stratum_names


def rewrite_strata(
    tx: Transaction, rewrite: Callable[[str], str], queue_ids: Collection[int] | None = None
) -> None:
    for queue_id, names in stratum_names(tx).items():
        if queue_ids is None or queue_id in queue_ids:
            _rename(tx, queue_id, names, {name: rewrite(name) for name in names})


def erase_emptied_strata(tx: Transaction, strata: Collection[tuple[int, str]]) -> None:
    """Erase the names of emptied strata. Their sizes stay, since a rate still needs them."""
    for queue_id, names in stratum_names(tx).items():
        emptied = {name for queue, name in strata if queue == queue_id}
        emptied -= strata_with_items(tx, queue_id)
        _rename(tx, queue_id, names, dict.fromkeys(sorted(emptied), ERASED_TEXT))


def _rename(tx: Transaction, queue_id: int, names: list[str], wanted: dict[str, str]) -> None:
    renamed: dict[str, str] = {}
    for old, new in wanted.items():
        if new != old:
            renamed[old] = unused_name(new, {*names, *renamed.values()})
    if renamed:
        rename_strata(tx, queue_id, renamed)
