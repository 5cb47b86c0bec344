from .card_views import CardItem, EarlierItem, PrefetchRequest, Receipt, ReviewSession
from .categories import (
    category_names,
    create_category,
    edit_category,
    list_categories,
    merge_categories,
    set_retired,
)
from .label_tables import export_labels, import_labels
from .labels import LONGEST_CATEGORY_NAME, submit_label
from .outcomes import reviewed_queue_names
from .prefetch import prefetch_items
from .resolutions import (
    accept_same_side,
    decide,
    export_resolutions,
    open_for_resolving,
    resolving_status,
)
from .rubrics import (
    declare_corrections,
    get_rubric,
    list_rubrics,
    preview_changes,
    read_rubric_file,
    rubric_names,
    rubric_versions_of,
    save_rubric,
)
from .sessions import (
    earlier_items,
    open_item,
    open_review_session,
    queue_names,
    queues_with_work,
    release_items,
)

__all__ = [
    "LONGEST_CATEGORY_NAME",
    "CardItem",
    "EarlierItem",
    "PrefetchRequest",
    "Receipt",
    "ReviewSession",
    "accept_same_side",
    "category_names",
    "create_category",
    "decide",
    "declare_corrections",
    "earlier_items",
    "edit_category",
    "export_labels",
    "export_resolutions",
    "get_rubric",
    "import_labels",
    "list_categories",
    "list_rubrics",
    "merge_categories",
    "open_for_resolving",
    "open_item",
    "open_review_session",
    "prefetch_items",
    "preview_changes",
    "queue_names",
    "queues_with_work",
    "read_rubric_file",
    "release_items",
    "resolving_status",
    "reviewed_queue_names",
    "rubric_names",
    "rubric_versions_of",
    "save_rubric",
    "set_retired",
    "submit_label",
]
