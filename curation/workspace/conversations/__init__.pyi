from .imports import import_logs
from .log_export import export_logs
from .search import (
    metadata_choices,
    open_conversation,
    reveal_answers,
    search_conversations,
    summarise_stored,
)
from .traffic import TrafficView, record_traffic, traffic_in, traffic_so_far

__all__ = [
    "TrafficView",
    "export_logs",
    "import_logs",
    "metadata_choices",
    "open_conversation",
    "record_traffic",
    "reveal_answers",
    "search_conversations",
    "summarise_stored",
    "traffic_in",
    "traffic_so_far",
]
