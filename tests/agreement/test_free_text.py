"""A remark that was typed in place of an answer is counted, and never quoted."""

import pytest

from curation.agreement.tables.options import TableSettings
from curation.agreement.tables.questions import Tables
from curation.agreement.tables.reports import table_agreement, table_rates
from curation.model.rubric_answers import AnswerRow


def reported(usual, odd, scale=None):
    answers = [each for each in usual * 2 for _ in "ab"] + [usual[0], odd]
    rows = [
        AnswerRow(item_id=str(n // 2), rater="ab"[n % 2], question="q", answer=x, line=n // 2 + 2)
        for n, x in enumerate(answers)
    ]
    tables = Tables(rows, [], TableSettings.parse(scale, usual[0], None))
    return table_agreement(tables).model_dump_json() + table_rates(tables).model_dump_json()


@pytest.mark.parametrize("usual", [["pass", "fail"], ["billing", "late delivery"]])
@pytest.mark.parametrize(
    "remark",
    ["Odile Varga rang and it failed", "Odile Varga", "odile@example.org", "+33 612345678"],
)
def test_a_remark_is_shown_by_its_line(usual, remark):
    text = reported(usual, remark)
    assert "text_on_line_6" in text
    assert "odile" not in text.lower()
    assert "612345678" not in text


@pytest.mark.parametrize(
    ("usual", "option", "scale"),
    [
        (["pass", "fail"], "partial", None),
        (["pass", "fail"], "partly_correct", None),
        (["billing", "delivery"], "account_access", None),
        (["pass", "fail"], "sent_to_a_person", "fail,sent_to_a_person,pass"),
    ],
)
def test_a_rare_option_keeps_its_name(usual, option, scale):
    assert option in reported(usual, option, scale)
