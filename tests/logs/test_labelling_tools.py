"""Label Studio's and Argilla's exports, as logs and as labels."""

import json

import pytest

from curation.logs.answer_tables import Expected, TableChoices, read_answers
from tests.logs.support import assistant, file, jsonl, only, said, user

ASKED = {"prompt": "Hello", "response": "Hi"}
EXCHANGE = [("user", "Hello"), ("assistant", "Hi")]


def choice(answer="yes", **more):
    return {"from_name": "task", "type": "choices", "value": {"choices": [answer]}} | more


def typed(text, name="response", **more):
    return {"from_name": name, "type": "textarea", "value": {"text": [text]}} | more


def annotation(*results, by=1, **more):
    return {"completed_by": by, "result": list(results or [choice()])} | more


def task(*annotations, data=ASKED, **more):
    return {"id": 9, "data": data, "annotations": list(annotations)} | more


def given(table):
    return [(x.item_id, x.rater, x.question, x.answer, x.blind) for x in table.answered]


PREDICTED = [{"result": [choice()]}]


@pytest.mark.parametrize(
    ("record", "blind"),
    [
        (task(annotation()), True),
        (task(annotation(updated_by=1, prediction={}, parent_prediction=None)), True),
        (task(annotation(parent_prediction=None), predictions=PREDICTED), True),
        (task(annotation(parent_prediction=3), predictions=[{"result": [typed("Hi")]}]), True),
        (task(annotation(parent_prediction=3), predictions=[3]), False),
        (task(annotation(prediction=PREDICTED[0])), False),
        (task(annotation(choice(origin="prediction-changed"))), False),
        (task(annotation(), predictions=PREDICTED), False),
        (task(annotation(parent_annotation=2)), False),
        (task(annotation(by={"id": 1, "email": "a@x.org"}, updated_by=2)), False),
    ],
)
def test_an_annotation_is_blind_unless_it_began_as_another_answer(record, blind):
    table = read_answers(jsonl(record))
    assert table.rows[0].blind is only(jsonl(record)).scores[0].blind is blind
    assert ("as not blind" in table.notes[0]) is not blind
    assert read_answers(jsonl(record), TableChoices(blind=not blind)).rows[0].blind is not blind


def test_what_label_studio_holds_beside_answers_is_counted():
    span = {"from_name": "part", "type": "labels", "value": {"start": 0, "labels": ["Rude"]}}
    record = task(
        annotation(choice("no"), span, updated_at="2025-02-01"),
        annotation(choice("yes"), updated_at="2025-01-01"),
        annotation(by=2, was_cancelled=True),
        predictions=[{"model_version": "v1", "result": [choice(), choice(from_name="tone")]}],
    )
    table = read_answers(jsonl(record, task()))
    assert [each[:4] for each in given(table)] == [("9", "1", "task", "no")]
    assert sum(each.startswith("Left out 1 ") for each in table.notes) == 4
    assert len(read_answers(jsonl(record), expected=Expected(judges=True)).rows) == 2


def test_label_studios_csv_is_read():
    text = (
        "annotation_id,annotator,created_at,id,lead_time,prompt,stars,task\n"
        '5,1,2025-01-01,9,3.5,Hello,"[{""rating"": 4}]",yes\n6,,,10,,Hey,,\n'
        '7,2,2025-01-01,9,3.5,Hello,"[{""rating"": 5}]",\n'
    )
    table = read_answers(file(text, "project.csv"))
    assert given(table)[:2] == [("9", "1", "stars", "4", True), ("9", "1", "task", "yes", True)]
    assert "do not say which annotations began as a prediction" in table.notes[-1]


def message(turn):
    return {"from_name": "chat", "type": "chatmessage", "value": {"chatmessage": turn}}


@pytest.mark.parametrize(
    ("data", "predicted", "written", "mapping"),
    [
        ({"prompt": "Hello"}, [typed("Hi")], [typed("Good day")], {}),
        ({"prompt": "Hello"}, [typed("Hi", "draft")], [], {}),
        ({"prompt": "Hello"}, [], [typed("Curt", "comment"), typed("Hi")], {}),
        ({"prompt": [{"role": "HumanMessage", "content": "Hello"}]}, [typed("Hi")], [], {}),
        ({"dialogue": [user("Hello")]}, [], [typed("Hi")], {}),
        ({"text": "Hello"}, [], [typed("Hi", "gist")], {"input": "text", "output": "gist"}),
        ({"chat": [user("Hello")]}, [], [message(assistant("Hi"))], {}),
        ({"chat": []}, [], [message(user("Hello")), message(assistant("Hi"))], {}),
        (ASKED, [], [typed("Good day", "answer")], {}),
        ({"chat": [user("Hello"), assistant("Hi")]}, [], [typed("Good day")], {}),
    ],
)
def test_a_reply_is_read_from_a_prediction_or_an_annotation(data, predicted, written, mapping):
    record = task(annotation(choice(), *written), data=data, predictions=[{"result": predicted}])
    found = only(jsonl(record), mapping=mapping)
    assert (said(found), found.metadata) == (EXCHANGE, {})
    assert "Hi" not in found.scores[0].reason


def test_a_label_on_the_annotators_own_reply_is_not_given_to_anothers():
    own = annotation(choice("no"), typed("Go away"), by=2)
    record = task(annotation(choice(), typed("Hi")), own, data={"prompt": "Hello"})
    assert given(read_answers(jsonl(record))) == [("9", "1", "task", "yes", True)]


def nested(suggestion):
    answers = [{"value": "yes", "user_id": "u1"}, {"value": "no", "user_id": "u2"}]
    responses = {"task": answers, "comment": [{"value": "Warm", "user_id": "u1"}]}
    suggestions = {"task": {"value": suggestion, "agent": "m"}} if suggestion else {}
    return {"id": "c0", "fields": ASKED, "responses": responses, "suggestions": suggestions}


def flat(suggestion):
    return ASKED | {
        "id": "c0",
        "status": "completed",
        "_server_id": "s0",
        "task.responses": ["yes", "no", "no"],
        "task.responses.users": ["u1", "u2", "u3"],
        "task.responses.status": ["submitted", "submitted", "draft"],
        "comment.responses": ["Warm"],
        "comment.responses.users": ["u1"],
        "task.suggestion": suggestion,
        "task.suggestion.agent": "m",
    }


def version_one(suggestion):
    answers = [("u1", "yes", "submitted"), ("u2", "no", "submitted"), ("u3", "no", "discarded")]
    return ASKED | {
        "external_id": "c0",
        "task": [{"user_id": a, "value": b, "status": c} for a, b, c in answers],
        "task-suggestion": suggestion,
        "task-suggestion-metadata": {"agent": "m"},
        "comment": {"user_id": ["u1"], "value": ["Warm"], "status": ["submitted"]},
        "comment-suggestion": None,
    }


@pytest.mark.parametrize("export", [nested, flat, version_one])
@pytest.mark.parametrize("suggestion", [None, "yes"])
def test_argillas_submitted_responses_are_blind_without_a_suggestion(export, suggestion):
    log, blind = jsonl(export(suggestion)), suggestion is None
    table, found = read_answers(log), only(log)
    assert given(table) == [("c0", "u1", "task", "yes", blind), ("c0", "u2", "task", "no", blind)]
    assert [row.note for row in table.rows] == ["Warm", ""]
    assert any("drafts" in each for each in table.notes) or not blind
    assert (found.id, said(found), found.metadata) == ("c0", EXCHANGE, {})
    assert [x.rater for x in found.scores if not x.by_person] == ["m"] * (not blind)


def test_annotators_get_the_same_kappa_from_the_file_and_from_a_queue(goldsift, context, tmp_path):
    pairs = [("yes", "yes"), ("yes", "no"), ("no", "no"), ("no", "no")]
    tasks = [
        task(
            annotation(choice(a)),
            annotation(choice(b), by=2),
            id=n,
            data=ASKED | {"prompt": f"{n}?"},
        )
        for n, (a, b) in enumerate(pairs)
    ]
    (export := tmp_path / "export.json").write_text(json.dumps(tasks))
    goldsift("queue", "create", "q", export, "--size", 4, "--reviews", 2)
    assert "Added 8 labels" in goldsift("import", export, "--labels", "q").out
    assert "Already there: 8" in goldsift("labels", "import", export, "--queue", "q").out
    for source in (("--queue", "q"), ("--labels", export)):
        report = json.loads(goldsift("agreement", *source, "--json").out)
        assert report["questions"]["task"]["pairs"][0]["kappa"]["value"] == 0.5
