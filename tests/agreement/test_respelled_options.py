"""A typo in an option can be declared a correction, and both spellings then count as one."""

import pytest

from curation.errors import BadInput
from curation.review.rubric_files import parse_rubric
from curation.workspace.metrics import calibrate
from curation.workspace.review import export_labels, get_rubric, save_rubric
from tests.agreement.scenes import judge_says, people_say
from tests.builders import conversation, make_queue


def save_scale(context, *options, corrections=()):
    written = f'[[questions]]\nkey="task"\nprompt="How?"\nkind="scale"\noptions={list(options)}\n'
    rubric = parse_rubric(f"{written}passing=['{options[-1]}']".encode(), name="default", where="")
    save_rubric(context, rubric, replaces=get_rubric(context, "default"), corrections=corrections)


def review_and_judge(context, name, best):
    answers = {f"{name}{n}": best if n < 20 else "poor" for n in range(32)}
    make_queue(context, name, [conversation(each) for each in answers], reviews=2)
    judge_says(context, name, answers)
    for reviewer in ("ann", "bo"):
        people_say(context, name, answers, reviewer)


def test_answers_in_both_spellings_add_up(context):
    save_scale(context, "poor", "fair", "graet")
    review_and_judge(context, "old", "graet")
    save_scale(context, "poor", "fair", "great", corrections=["task"])
    review_and_judge(context, "new", "great")

    report = calibrate(context, "judge")

    assert (report.n, report.tpr.value, report.tnr.value, report.standing) == (64, 1, 1, "trusted")
    assert (report.reviewers.shared_items, report.reviewers.agreement.value) == (64, 1)
    people_say(context, "old", {"old31": "great"}, "cy")
    assert [row.answer for row in export_labels(context, "old") if row.rater == "cy"] == ["graet"]


@pytest.mark.parametrize(
    "options",
    [
        ("fair", "poor", "level 3"),
        ("poor", "fair", "level 4"),
        ("poor", "fair", "best"),
        ("poor", "level 3"),
    ],
)
def test_a_moved_renumbered_or_other_option_is_no_typo(context, options):
    save_scale(context, "poor", "fair", "level 3")

    with pytest.raises(BadInput, match="no mere correction"):
        save_scale(context, *options, corrections=["task"])
