"""Every command reads the same sheets, and the same spellings in them."""

import pytest

from curation.model.rubric import Question
from curation.review.answer_spellings import answer_meant
from curation.store.judges.verdicts import latest_verdicts
from curation.workspace.review import export_labels
from tests.builders import make_queue

SHEET = (
    "id,topic,Ana,Ben,gpt4\nc0,bills,Y,TRUE,✓\nc1,keys,n,0,FALSE\nc2,keys,-,,TBD\nc3,keys,N/A,no,\n"
)


@pytest.fixture
def sheet(context, tmp_path):
    make_queue(context, "q", 4)

    def written(text=SHEET):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        return tmp_path / "sheet.csv"

    return written


def test_a_sheet_gives_the_same_agreement_before_and_after_it_is_imported(goldsift, sheet):
    refused = goldsift("labels", "import", sheet(), "--queue", "q")
    assert (refused.code, "--question KEY" in refused.err) == (2, True)
    imported = goldsift("labels", "import", sheet(), "--queue", "q", "--question", "task", "--json")
    assert (imported.json["added"], imported.json["blank_rows"]) == (6, 2)
    assert "Left out 2 columns: 'topic', 'gpt4'." in imported.err
    stored, direct = (
        goldsift("agreement", *source, "--question", "task", "--json").json["questions"]["task"]
        for source in (("--queue", "q"), ("--labels", sheet(), "--judge-columns", "gpt4"))
    )
    assert stored["pairs"][0]["kappa"] == direct["pairs"][0]["kappa"]
    assert len(direct["judges"]) == 1


def test_a_judges_column_is_imported_and_its_blanks_are_counted(goldsift, context, sheet):
    result = goldsift("verdicts", "import", sheet(), "--question", "task", "--json")
    assert [result.json[each] for each in ("read", "added", "blank", "errored")] == [4, 2, 2, 0]
    assert "No verdict was stored for 2 blank answers." in result.err
    with context.database.reading() as tx:
        stored = {(x.judge, x.conversation_id, x.answer) for x in latest_verdicts(tx)}
    assert stored == {("gpt4", "c0", "yes"), ("gpt4", "c1", "no")}


def test_columns_are_matched_to_the_queues_questions_and_items(goldsift, context, sheet):
    file = sheet("id,trace_id,Did it do what the user asked?,Tone score,Sourced\n1,c0,yes,no,no\n")
    refused = goldsift("labels", "import", file, "--queue", "q")
    assert (refused.code, "--rater NAME" in refused.err) == (2, True)
    command = ("labels", "import", file, "--queue", "q", "--rater", "Ana")
    assert "does not ask: Sourced" in goldsift(*command).err
    goldsift(*command, "--question-columns", "Sourced=grounded")
    assert {(x.item_id, x.rater, x.question, x.answer) for x in export_labels(context, "q")} == {
        ("c0", "Ana", "task", "yes"),
        ("c0", "Ana", "tone", "no"),
        ("c0", "Ana", "grounded", "no"),
    }


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("4/5", "4"), ("4 stars", "4"), ("5 - good", "5"), ("Good", "5"), ("4/10", None),
     ("1 - good", None), ("Y", None)],
)  # fmt: skip
def test_a_written_rating_is_its_point_only_on_the_same_scale(typed, meant):
    question = Question(
        key="q",
        prompt="How good?",
        kind="scale",
        options=tuple("12345"),
        option_labels={"5": "Good"},
    )
    assert answer_meant(question, typed) == meant
