import json

import pytest

from curation.errors import BadInput
from curation.judging.judge import judge_transcript
from curation.judging.preferences import Said, in_both_orders
from curation.judging.prompts import request_for
from curation.model.conversation import Conversation
from curation.model.rubric_answers import AnswerRow
from curation.workspace.judges import RunOptions, add_judge_example, draft_judge, run_judge
from curation.workspace.judges.pins import pin_judge
from curation.workspace.judges.verdicts import import_verdict_rows
from tests.builders import comparison, conversation, make_queue, store
from tests.judging.model_server import Says
from tests.judging.test_judge_runs import stored

ONE_AT_A_TIME = RunOptions(concurrency=1)


def says(answer):
    return Says(json.dumps({"reason": "It is clearer.", "answer": answer}))


def prefers_a_date(body):
    first = body["messages"][-1]["content"].split("The second reply")[0]
    return says("first" if "tomorrow" in first else "second")


@pytest.fixture
def file(context, server):
    draft_judge(context, "j", rubric="compare", question="better", model="m", base_url=server.url)
    return context.folder / "judges" / "j.toml"


def compare(context, *items):
    make_queue(context, conversations=list(items or [comparison("c0")]), rubric="compare")


@pytest.mark.parametrize(
    ("a_first", "b_first", "answer", "flip"),
    [
        ("first", "second", "a", "none"),
        ("second", "first", "b", "none"),
        ("tie", "tie", "tie", "none"),
        ("first", "first", "tie", "first"),
        ("tie", "second", "tie", "second"),
        ("error", "tie", "error", None),
        ("first", "error", "error", None),
        ("first", "cannot_tell", "cannot_tell", None),
        ("not_applicable", "tie", "cannot_tell", None),
        ("not_applicable", "not_applicable", "not_applicable", None),
    ],
)
def test_two_answers_make_one_verdict(a_first, b_first, answer, flip):
    said, found = in_both_orders(Said(a_first, "One."), Said(b_first, "Two."))
    assert (said.answer, found) == (answer, flip)


@pytest.mark.databases
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_each_comparison_is_asked_in_both_orders_and_paid_for_once(context, server, file, provider):
    file.write_text(file.read_text().replace('"openai"', f'"{provider}"'))
    swapped, vague = comparison("c1", "Soon.", "It ships tomorrow."), comparison("c2", "Later.")
    compare(context, comparison("c0"), swapped, vague)
    server.otherwise = prefers_a_date
    run = run_judge(context, "j", "q")
    assert (run.judged, run.flipped, run.input_tokens, len(server.bodies)) == (3, 1, 1800, 6)
    found = {key: (each.answer, each.flip) for key, each in stored(context).items()}
    assert found == {"c0": ("a", "none"), "c1": ("b", "none"), "c2": ("tie", "second")}
    assert '["first", "second", "tie", "not_app' in json.dumps(server.bodies[0])
    file.with_name("copy.toml").write_text(file.read_text())
    copy = run_judge(context, "copy", "q")
    assert (copy.cached, copy.flipped, len(server.bodies)) == (3, 1, 6)


def test_nothing_sent_tells_which_side_is_which(context, server, file):
    def item(name, alpaca, bison):
        call = {"id": "toolu_alpaca", "function": {"name": "find"}}
        messages = [
            {"role": "user", "content": "Where is it?"},
            {"role": "system", "content": "You are alpaca.", "side": alpaca},
            {"role": "assistant", "tool_calls": [call], "reasoning": "alpaca", "side": alpaca},
            {"role": "assistant", "content": "Soon.", "name": "bison", "side": bison},
        ]
        documents = [{"id": "1", "text": "Orders take a day.", "side": bison}]
        metadata = {f"system_{alpaca}": "alpaca", f"system_{bison}": "bison"}
        return Conversation(id=name, messages=messages, documents=documents, metadata=metadata)

    store(context, [comparison("shown")], split="dev")
    add_judge_example(context, "j", "shown", "a")
    judge = pin_judge(context, "j")
    one, other = request_for(judge, item("x", "a", "b"), "a"), item("y", "b", "a")
    assert one.messages == request_for(judge, other, "b").messages
    assert not any(word in one.system + one.user for word in ("alpaca", "bison", '"side"'))
    assert "Orders take a day." in one.user.split("The second reply")[1]
    examples = [each.split("The second reply") for each in one.system.split("An example:")[1:]]
    rights = {("tomorrow" in first, rest.split()[-1]) for first, rest in examples}
    assert rights == {(True, "first"), (False, "second")}


@pytest.mark.parametrize("unreadable", [Says("Hard to say."), says("a"), Says(stop="length")])
@pytest.mark.parametrize("order", [0, 1])
def test_a_fault_in_either_order_is_an_error_and_only_it_is_asked_again(
    context, server, file, order, unreadable
):
    compare(context)
    server.otherwise, server.script = prefers_a_date, [says("first")] * order + [unreadable]
    assert run_judge(context, "j", "q", ONE_AT_A_TIME).errored == 1
    assert (stored(context)["c0"].answer, stored(context)["c0"].flip) == ("error", None)
    assert (run_judge(context, "j", "q").judged, stored(context)["c0"].answer) == (1, "a")
    assert server.bodies[2:] == [server.bodies[order]]


def test_a_cap_between_the_orders_stores_no_verdict_and_wastes_no_call(context, server, file):
    prices = "prices = { input = 1000.0, output = 0.0 }\n"
    file.write_text(prices + file.read_text())
    compare(context)
    server.otherwise = prefers_a_date
    capped = run_judge(context, "j", "q", RunOptions(max_cost=0.75))
    assert (capped.left, capped.cost_usd, stored(context)) == (1, 0.3, {})
    assert (run_judge(context, "j", "q").judged, len(server.bodies)) == (1, 2)


def test_a_function_gets_the_replies_by_position(context, tmp_path, monkeypatch):
    (tmp_path / "longer_wins.py").write_text(
        "def judge(request):\n"
        "    assert request['question']['options'] == ['first', 'second', 'tie']\n"
        "    assert [x['role'] for x in request['conversation']['messages']] == ['user']\n"
        "    texts = {x: request[x]['messages'][-1]['content'] for x in ('first', 'second')}\n"
        "    return 0.9 if 'Odd.' in texts.values() else max(texts, key=lambda x: len(texts[x]))\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    asked = {"rubric": "compare", "question": "better", "provider": "python", "model": "v1"}
    draft_judge(context, "f", function="longer_wins:judge", **asked)
    compare(context, comparison("c0"), comparison("c1", "No."), comparison("c2", "Odd."))
    run = run_judge(context, "f", "q", RunOptions(allowed_modules=["longer_wins"]))
    assert [stored(context)[f"c{n}"].answer for n in range(3)] == ["a", "b", "error"]
    assert "must return one of first, second, tie" in next(iter(run.errors))


def test_neither_kind_of_judge_reads_the_other_kind_of_item(context, server, file):
    draft_judge(context, "plain", question="task", model="m", base_url=server.url)
    for name, item, why in [
        ("plain", comparison("two"), "this is a comparison"),
        ("j", conversation("one"), "this is a single conversation"),
    ]:
        judgement = judge_transcript(pin_judge(context, name), None, item)
        assert (judgement.answer, why in judgement.cause) == ("error", True)
        store(context, [item], split="dev")
        with pytest.raises(BadInput, match=why):
            add_judge_example(context, name, item.id, "tie")
    rubric = context.folder / "rubrics" / "compare.toml"
    rubric.write_text(rubric.read_text() + '\n[[questions]]\nkey = "task"\nprompt = "Done?"\n')
    compare(context)
    with pytest.raises(BadInput, match="both as one conversation"):
        run_judge(context, "plain", "q")
    with pytest.raises(BadInput, match="both as one conversation"):
        draft_judge(context, "new", rubric="compare", question="task", model="m")


def test_imported_preferences_are_sides_and_never_scores(context):
    given = {"1": "a", "response2": "b", "Tie": "tie", "bison": "b", "0.7": "error"}
    compare(context, *(comparison(f"c{n}") for n in range(len(given))))
    store(context, [conversation("c5")])
    rows = [
        AnswerRow(item_id=f"c{n}", rater="j", question="better", answer=each)
        for n, each in enumerate([*given, "a"])
    ]
    assert "single conversation" in import_verdict_rows(context, rows).warnings()[0]
    assert [each.answer for each in stored(context).values()] == list(given.values())
