from .creation import create_queue, logs_as_before, recipe_of, top_up_queue
from .flags import (
    LARGEST_FLAG,
    LONGEST_REASON,
    FlagReceipt,
    flag_conversation,
    flag_file,
    flag_stored,
)
from .practice import PracticeScore, create_practice_queue, practice_scores
from .status import (
    QueueReport,
    QueueSummary,
    close_queue,
    describe_queue,
    distinct_names,
    limit_reviewers,
    list_queues,
    reopen_queue,
)

__all__ = [
    "LARGEST_FLAG",
    "LONGEST_REASON",
    "FlagReceipt",
    "PracticeScore",
    "QueueReport",
    "QueueSummary",
    "close_queue",
    "create_practice_queue",
    "create_queue",
    "describe_queue",
    "distinct_names",
    "flag_conversation",
    "flag_file",
    "flag_stored",
    "limit_reviewers",
    "list_queues",
    "logs_as_before",
    "practice_scores",
    "recipe_of",
    "reopen_queue",
    "top_up_queue",
]
