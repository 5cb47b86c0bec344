from .files import add_judge_example, draft_judge, judge_addresses, judge_file
from .logged_answers import expect_answers, import_answers
from .runs import JudgeRun, RunOptions, run_judge
from .verdicts import VerdictOptions, export_verdicts, import_verdicts
from .versions import JudgeSummary, list_judges, set_threshold, show_judge

__all__ = [
    "JudgeRun",
    "JudgeSummary",
    "RunOptions",
    "VerdictOptions",
    "add_judge_example",
    "draft_judge",
    "expect_answers",
    "export_verdicts",
    "import_answers",
    "import_verdicts",
    "judge_addresses",
    "judge_file",
    "list_judges",
    "run_judge",
    "set_threshold",
    "show_judge",
]
