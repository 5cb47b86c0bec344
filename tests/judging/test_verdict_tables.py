import csv
import io

import pytest

from curation.errors import NotAllowed
from curation.model.conversation import Origin, RawConversation
from curation.model.rubric_answers import AnswerRow
from curation.sampling.catalog.identity import identify, provenance_for
from curation.store.conversations.records import add_conversations
from curation.store.judges.verdicts import latest_verdicts
from curation.store.review.labels import label_history, was_exposed
from curation.workspace.judges import VerdictOptions, export_verdicts, set_threshold
from curation.workspace.judges.verdicts import import_verdict_rows
from curation.workspace.judges.versions import describe_judge, scoring_of
from curation.workspace.review.rubrics import load_rubric
from tests.builders import acting, conversation, make_queue, store
from tests.postgres import files_of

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


def store_logged(context, stored_id, logged_id, raw_reply, source=""):
    """As an import would, but with one redacted text for all."""
    messages = conversation("x", reply=raw_reply).messages
    raw = RawConversation(id=logged_id, messages=messages, origin=Origin(file="f", line=1))
    provenance = provenance_for(context.key, source, raw, identify(context.key, source, raw), 0)
    with context.database.writing() as tx:
        new = [(conversation(stored_id, reply="Hello <PERSON_1>"), provenance)]
        add_conversations(tx, new, settings=context.settings.redaction, at=context.now())


def test_the_output_picks_among_conversations_with_one_id(context, imported):
    store_logged(context, "c", "c", "Hello Ana")
    store_logged(context, "c~0123", "c", "Hello Bo")
    rows = ["c,j,task,yes,Hello Ana", "c,j,task,no,Hello Bo", "c,j,task,1,Hello <PERSON_1>"]
    result = imported(*rows, header=f"{HEADER},output")
    assert answers(context) == {"c": "yes", "c~0123": "no"}
    assert result.json["unmatched"] == {"other_output": 1}


def test_a_source_keeps_ids_apart_and_a_personal_id_still_matches(context, imported):
    store_logged(context, "7", "7", "Hi")
    store_logged(context, "shop:7", "7", "Hi", source="shop")
    store_logged(context, "gs-01", "ana@example.org", "Hi", source="shop")
    rows = ["7,j,task,yes", "ana@example.org,j,task,no", "gs-01,j,task,no", "shop:7,j,task,yes"]
    assert imported(*rows, options=["--source", "shop"]).json["duplicate"] == 2
    assert answers(context) == {"shop:7": "yes", "gs-01": "no"}


def test_the_files_other_questions_tell_which_rubric_is_meant(context, imported):
    store(context, [conversation("c0")])
    (context.folder / "rubrics" / "a.toml").write_text('questions = [{key="tone", prompt="Kind?"}]')
    imported("c0,j,tone,yes", "c0,j,task,yes")
    asked = load_rubric(context, "default").question("tone")
    assert stored(context)[0].question_digest == asked.digest()


def test_options_scores_and_reserved_answers_are_kept_and_the_rest_are_errors(context, imported):
    queue = make_queue(context, conversations=5)
    given = ["YES", "0.70", "Cannot tell", "mostly", "nan"]
    result = imported(*(f"c{n},j,Task,{answer}" for n, answer in enumerate(given)))
    assert list(answers(context).values()) == ["yes", "0.70", "cannot_tell", "error"]
    assert [result.json[each] for each in ("added", "errored", "blank")] == [4, 1, 1]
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
        "blank": 0,
        "notes": [],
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
    assert all(b"kim.lee" not in file.read_bytes() for file in files_of(context.folder))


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


def test_the_default_rubric_is_taken_where_a_copy_asks_in_other_words(context, imported):
    store(context, [conversation("c0")])
    rubrics = context.folder / "rubrics"
    reworded = (rubrics / "default.toml").read_text().replace('prompt = "', 'prompt = "Now: ')
    (rubrics / "copy.toml").write_text(reworded)
    assert imported("c0,j,task,yes").code == 0
    asked = load_rubric(context, "default").question("task")
    assert [each.question_digest for each in stored(context)] == [asked.digest()]


def test_na_is_the_reserved_answer_unless_it_is_an_option(context, imported):
    store(context, [conversation("c0"), conversation("c1"), conversation("c2")])
    text = '[[questions]]\nkey = "area"\nprompt = "Where?"\nkind = "choice"\noptions = ["EU", "NA"]'
    (context.folder / "rubrics" / "areas.toml").write_text(text)
    imported("c0,j,task,N/A", "c1,j,task,can't tell", "c2,j,area,na")
    assert answers(context) == {"c0": "not_applicable", "c1": "cannot_tell", "c2": "NA"}
