from .agreement import conversations_in_cell, queue_agreement
from .calibration import calibrate, questions_of
from .category_suggestions import accept_suggestion, suggest_categories
from .failures import EXAMPLES_A_PAGE, failure_examples, failure_report
from .judge_tuning import compare_versions, dev_disagreements
from .pass_rates import queue_rates

__all__ = [
    "EXAMPLES_A_PAGE",
    "accept_suggestion",
    "calibrate",
    "compare_versions",
    "conversations_in_cell",
    "dev_disagreements",
    "failure_examples",
    "failure_report",
    "questions_of",
    "queue_agreement",
    "queue_rates",
    "suggest_categories",
]
