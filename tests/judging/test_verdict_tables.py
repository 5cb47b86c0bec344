import csv
import io

import pytest

from curation.errors import NotAllowed
from curation.model.answers import AnswerRow
from curation.store.labels import label_history, was_exposed
from curation.store.verdicts import latest_verdicts
from curation.workspace.judges import describe_judge, scoring_of, set_threshold
from curation.workspace.rubrics import load_rubric
from curation.workspace.verdicts import VerdictOptions, export_verdicts, import_verdict_rows
from tests.builders import acting, conversation, make_queue, store

HEADER = "item_id,rater,question,answer"


@pytest.fixture
def imported(goldsift, context, tmp_path):
    def run(*lines, options=(), header=HEADER):
        file = tmp_path / "verdicts.csv"
        file.write_text("\n".join([header, *lines]), encoding="utf-8")
        return goldsift("verdicts", "import", file, "--json", *options)

    return run


def stored(context):
    with context.database.reading() as tx:
        return latest_verdicts(tx)


def answers(context):
    return {each.conversation_id: each.answer for each in stored(context)}


def write_rubric(context, name, prompt):
    text = f'[[questions]]\nkey = "helpful"\nprompt = "{prompt}"\n'
    (context.folder / "rubrics" / f"{name}.toml").write_text(text)
    return load_rubric(context, name).questions[0]


def test_options_scores_and_reserved_answers_are_kept_and_the_rest_are_errors(context, imported):
    queue = make_queue(context, conversations=5)
    given = ["YES", "0.70", "Cannot tell", "mostly", "nan"]
    result = imported(*(f"c{n},j,Task,{answer}" for n, answer in enumerate(given)))
    assert list(answers(context).values()) == ["yes", "0.70", "cannot_tell", "error", "error"]
    assert (result.json["added"], result.json["errored"]) == (5, 2)
    with context.database.reading() as tx:
        assert label_history(tx, queue) == []


def test_importing_twice_or_importing_an_export_adds_nothing(context, imported, goldsift):
    make_queue(context, scope="last_reply")
    lines = ["c0,j,task,no", "c0,J,task,yes", "c1,j,task,huh", "c2,j,tone,1.0"]
    assert imported(*lines).json["added"] == 3
    assert imported(*lines).json["duplicate"] == 4
    header, *exported = goldsift("verdicts", "export").out.splitlines()
    assert imported(*exported, header=header).json["duplicate"] == 3
    assert imported("c2,j,tone,1").json["added"] == 0
    assert answers(context)["c0"] == "yes"


def test_a_changed_answer_is_appended_and_counts(context, imported):
    make_queue(context)
    for answer in ("yes", "no", "yes"):
        assert imported(f"c0,j,task,{answer}").json["added"] == 1
        assert answers(context) == {"c0": answer}


def test_unknown_conversations_and_questions_are_counted(context, imported):
    make_queue(context)
    result = imported("c0,j,task,yes", "gone,j,task,yes", "c1,j,overall,0.5")
    assert result.json == {
        "read": 3,
        "added": 1,
        "duplicate": 0,
        "rejected": 2,
        "errored": 0,
        "unmatched": {"not_stored": 1},
        "unknown_questions": {"overall": 1},
    }
    assert "'overall'" in result.err


@pytest.mark.parametrize(
    ("lines", "advice"),
    [
        (["gone,j,task,yes,"], "--source"),
        (["c0,j,overall,yes,"], "no rubric"),
        (["c0,j,task,yes,", "c1,,task,yes,"], "line 3"),
        (["c0,j,task,yes,", "c1,j,task,yes,sideways"], "last_reply"),
    ],
)
def test_a_bad_file_stores_nothing(context, imported, goldsift, lines, advice):
    make_queue(context)
    result = imported(*lines, header=f"{HEADER},scope")
    assert (result.code, advice in result.err, stored(context)) == (2, True, [])


def test_wording_and_scope_come_from_the_queue_even_after_the_rubric_changed(context, imported):
    asked = write_rubric(context, "mine", "Did it help?")
    make_queue(context, rubric="mine", scope="last_reply")
    store(context, [conversation("unqueued")])
    write_rubric(context, "mine", "Did it help a lot?")
    imported("c0,j,helpful,yes", "unqueued,j,helpful,no")
    assert [(v.question_digest, v.scope) for v in stored(context)] == 2 * [
        (asked.digest(), "last_reply")
    ]


def test_queues_that_ask_differently_need_the_queue_option(context, imported):
    make_queue(context, "whole")
    make_queue(context, "last", scope="last_reply")
    refused = imported("c0,j,task,yes")
    assert (refused.code, "--queue" in refused.err) == (2, True)
    imported("c0,j,task,yes", options=["--queue", "last"])
    assert [each.scope for each in stored(context)] == ["last_reply"]


def test_rubrics_that_ask_differently_need_the_rubric_option(context, imported):
    store(context, [conversation("c0")])
    asked = write_rubric(context, "one", "Did it help?")
    write_rubric(context, "two", "Was it of use?")
    assert "--rubric" in imported("c0,j,helpful,yes").err
    imported("c0,j,helpful,yes", options=["--rubric", "one"])
    assert [each.question_digest for each in stored(context)] == [asked.digest()]


def test_a_digest_that_no_rubric_has_is_not_taken_for_todays_wording(context, imported):
    make_queue(context)
    result = imported("c0,j,task,yes,", "c1,j,task,yes,0123", header=f"{HEADER},question_digest")
    assert (result.json["unknown_questions"], list(answers(context))) == ({"task": 1}, ["c0"])


def test_reasons_are_redacted_after_the_conversations_placeholders(context, imported):
    make_queue(context, conversations=[conversation("c0", reply="Sent to <EMAIL_1>.")])
    row, header = "c0,j,privacy,no,It wrote to kim.lee@example.org", f"{HEADER},reason"
    imported(row, header=header)
    assert stored(context)[0].reason == "It wrote to <EMAIL_2>"
    assert imported(row, header=header).json["added"] == 0
    assert all(b"kim.lee" not in file.read_bytes() for file in context.folder.glob("goldsift.db*"))


def test_a_labelled_version_is_kept_apart_and_an_export_never_mixes_two(
    context, imported, goldsift
):
    make_queue(context)
    imported("c0,j,task,yes", "c1,j,task,yes")
    imported("c0,j,task,yes", options=["--version", "new prompt"])
    assert [each.label for each in describe_judge(context, "J").versions] == ["", "new prompt"]
    assert [row.item_id for row in export_verdicts(context)] == ["c0"]
    first = goldsift("verdicts", "export", "--judge", "j", "--version", 1).out
    assert [row["item_id"] for row in csv.DictReader(io.StringIO(first))] == ["c0", "c1"]


def test_only_curators_export_and_they_are_no_longer_blind(context, imported):
    make_queue(context)
    imported("c0,j,task,yes")
    with pytest.raises(NotAllowed):
        export_verdicts(acting(context, "ana", role="reviewer"))
    export_verdicts(acting(context, "bo", role="curator"))
    with context.database.reading() as tx:
        assert [was_exposed(tx, "bo", each) for each in ("c0", "c1")] == [True, False]


def test_a_simulated_judge_is_marked_and_its_threshold_can_be_chosen(context):
    question = make_queue(context).questions[0]
    rows = [AnswerRow(item_id="c0", rater="Sim", question="task", answer="0.6")]
    import_verdict_rows(context, rows, VerdictOptions(simulated=True))
    outcomes = []
    for threshold in (None, 0.7, 0.6, 0.9, None):
        set_threshold(context, "sim", "TASK", threshold)
        with context.database.reading() as tx:
            outcomes.append(scoring_of(tx, "sim", question).outcome("0.6"))
    assert outcomes == ["pass", "fail", "pass", "fail", "pass"]
    assert describe_judge(context, "sim").simulated
