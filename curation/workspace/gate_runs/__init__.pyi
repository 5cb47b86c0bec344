from .failure_queue import failures_queue_name, queue_failures, reviewable
from .history import ComparedCase, ComparedRuns, add_runs, compare_runs, list_runs, run_report
from .replays import replay_queue

__all__ = [
    "ComparedCase",
    "ComparedRuns",
    "add_runs",
    "compare_runs",
    "failures_queue_name",
    "list_runs",
    "queue_failures",
    "replay_queue",
    "reviewable",
    "run_report",
]
