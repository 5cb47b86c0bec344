from .erasure import erase, erasure_log, finish_erasures, preview_erasure
from .erasure_targets import MOST_DAYS
from .marks import (
    ApprovedCases,
    confirm_mark,
    dismiss_mark,
    mark_personal,
    pending_marks,
    reach_of_mark,
)
from .second_redaction import redact_again
from .wording import (
    LOG_STILL_HELD,
    cases_named,
    erased_what,
    erasure_caveats,
    mark_result_lines,
    redacted_again,
    removed,
    removed_by_name,
    settings_summary,
)

__all__ = [
    "LOG_STILL_HELD",
    "MOST_DAYS",
    "ApprovedCases",
    "cases_named",
    "confirm_mark",
    "dismiss_mark",
    "erase",
    "erased_what",
    "erasure_caveats",
    "erasure_log",
    "finish_erasures",
    "mark_personal",
    "mark_result_lines",
    "pending_marks",
    "preview_erasure",
    "reach_of_mark",
    "redact_again",
    "redacted_again",
    "removed",
    "removed_by_name",
    "settings_summary",
]
