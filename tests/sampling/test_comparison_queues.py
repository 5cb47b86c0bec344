import json
from dataclasses import replace

import pytest

from curation.errors import BadInput
from curation.logs.options import ReadOptions
from curation.model.queue import QueuePlan
from curation.model.sampling import Filters, SamplePlan, Size
from curation.sampling.catalog.filters import parse_condition
from curation.sampling.catalog.scan import Logs
from curation.sampling.catalog.signals import signal_names, signals_of
from curation.workspace.conversations import TrafficView, export_logs, import_logs, traffic_so_far
from curation.workspace.jobs import ImportTask, Reading, start_job
from curation.workspace.privacy import redact_again
from curation.workspace.queues import (
    create_practice_queue,
    create_queue,
    describe_queue,
    flag_conversation,
    flag_stored,
    top_up_queue,
)
from tests.builders import answer, comparison, hold_items, store
from tests.sampling.chat_logs import bytes_on_disk, chat, chats, draw, ids, logs, write

TWO = ("--map", "reply_a=old", "--map", "reply_b=new")


def pairs(count, prefix="p", **fields):
    both = {"question": "Why?", "old": "So.", "new": "Because."}
    return [{"id": f"{prefix}{number}"} | both | fields for number in range(count)]


def two_columns(records, **mapping):
    options = ReadOptions(mapping={"reply_a": "old", "reply_b": "new"} | mapping)
    return replace(logs(records), options=options)


def queued(context, from_logs, plan=None, name="q", **fields):
    plan = SamplePlan(size=Size.parse(50), seed=1, **plan or {})
    return create_queue(context, QueuePlan(name=name, **fields), plan, from_logs)


@pytest.mark.databases
def test_both_sides_share_placeholders_and_an_export_reads_back(context, goldsift, tmp_path):
    record = {"id": "p", "question": "Who?", "old": "Ask al@example.org.", "who": "bo@example.org"}
    path = write(tmp_path, [record | {"new": "Ask bo@example.org, then al@example.org."}])
    names = ("--map", "name_a=Aria", "--map", "name_b=who")
    made = goldsift("queue", "create", "q", path, "--size", "1", *TWO, *names, "--json").json
    assert (made["rubric"], made["stands_for"]) == ("compare", "the 1 comparison in the log files")
    redact_again(context, everything=True)
    (stored,) = export_logs(context)
    old, new = (stored.of_side(side).messages[1].content for side in "ab")
    assert old.startswith("Ask <EMAIL_")
    assert new.endswith(f"then {old[4:]}")
    assert old[:-1] not in new
    assert stored.metadata["system_a"] == "Aria"
    assert stored.metadata["system_b"].startswith("<EMAIL")
    assert b"example.org" not in bytes_on_disk(context)
    assert "[assistant, side b]\n" + new in goldsift("conversation", "show", "p").out
    exported = write(tmp_path, [json.loads(goldsift("logs", "export").out)], "export.jsonl")
    assert goldsift("import", exported, "--json").json["duplicate"] == 1
    assert json.loads(goldsift("preview", exported, "--json").out) == stored.as_json()


def test_only_a_comparison_keeps_a_first_name_as_its_system(context):
    import_logs(context, logs([chat("c", metadata={"system_a": "Aria"})]))
    import_logs(context, two_columns(pairs(1), name_a="Maria Lopez"))
    assert all(each.metadata["system_a"].startswith("<PERSON") for each in export_logs(context))


def test_a_rubric_draws_only_what_it_can_ask_about(context, goldsift):
    import_logs(context, logs(chats(3)))
    with pytest.raises(BadInput, match="none of these is a comparison"):
        queued(context, None, rubric="compare")
    with pytest.raises(BadInput, match="These are comparisons, and the rubric 'default'"):
        queued(context, two_columns(pairs(2)), rubric="default")
    with pytest.raises(BadInput, match="reviewed as a whole"):
        queued(context, two_columns(pairs(2)), scope="last_reply")
    import_logs(context, two_columns(pairs(1) + pairs(2, question="How do I pay?")[1:]))
    singles = draw(context, "singles")
    assert sorted(ids(singles)) == ["c0", "c1", "c2"]
    assert singles.stands_for == "the 3 conversations that were imported, leaving out 2 comparisons"
    both = goldsift("queue", "create", "both", "--size", "9", "--rubric", "compare", "--json")
    assert sorted(each["id"] for each in both.json["items"]) == ["p0", "p1"]
    assert "Left out 3 single conversations, which this rubric cannot ask about." in both.err
    with pytest.raises(BadInput, match="These are comparisons"):
        queued(context, None, {"pool": "both", "strategy": "varied"}, rubric="default")
    assert draw(context, "alike", strategy="like", like="p0").rubric == "compare"
    assert traffic_so_far(context, TrafficView()).overall.conversations == 3


def test_two_logs_are_queued_topped_up_and_labelled_by_their_ids(context, goldsift, tmp_path):
    old = write(tmp_path, chats(3, customer_name="Tom Okonkwo"), "old.jsonl")
    new = write(tmp_path, chats(2, reply="Soon."), "new.jsonl")
    made = goldsift("queue", "create", "q", old, "--against", new, "--size", "100%", "--json")
    assert made.json["size"] == 2
    assert "line 3: its id is not in the other log" in made.err
    assert b"Okonkwo" not in bytes_on_disk(context)
    assert "none of these is a comparison" in goldsift("queue", "top-up", "q", old).err
    write(tmp_path, chats(3, reply="Soon."), "new.jsonl")
    assert goldsift("queue", "top-up", "q", old, "--against", new, "--json").json["size"] == 3
    table = tmp_path / "labels.csv"
    table.write_text("item_id,rater,question,answer\nc0,ann,better,a\nc2,ann,better,b\n")
    assert goldsift("labels", "import", table, "--queue", "q").code == 0
    assert describe_queue(context, "q").reviews_given == 2
    for refused in (("traffic",), ("import", "--verdicts"), ("flag", "--reason", "Bad")):
        assert goldsift(*refused, old, "--against", new).code == 2


def test_a_job_keeps_each_upload_on_its_side_in_whatever_order_it_gets_them(context):
    first, second = logs(chats(1, reply="Today."), chats(1, reply="Soon.")).files
    task = ImportTask(reading=Reading.of(Logs([first], against=[second])))
    assert start_job(context, task, [second, first], wait=60).state == "done"
    (both,) = export_logs(context)
    assert [both.of_side(side).messages[-1].content for side in "ab"] == ["Today.", "Soon."]
    assert both.metadata == {"system_a": "A", "system_b": "B"}


def test_a_comparison_has_the_signals_of_either_side_and_none_of_both_together():
    looked_up = {"id": "t", "function": {"name": "find"}}
    steps = [{"role": "assistant", "tool_calls": [looked_up]}] * 2
    messages = [step | {"side": side} for side in "ab" for step in steps]
    assert signal_names(signals_of(comparison("c", messages=messages), {})) == []
    found = signals_of(comparison("c", a=""), {"side_b": {"finish_reason": "length"}})
    assert signal_names(found) == ["empty", "cut_off"]


def test_a_comparison_is_not_flagged(context):
    store(context, [comparison("c")])
    with pytest.raises(BadInput, match="comparison cannot be flagged"):
        flag_stored(context, "c", "Bad")
    with pytest.raises(BadInput, match="comparison cannot be flagged"):
        flag_conversation(context, comparison("d").as_json(), "Bad")


def test_shown_fields_stay_with_top_ups_practice_and_samples_of_the_queue(
    context, goldsift, tmp_path
):
    path = write(tmp_path, pairs(1, metadata={"task": {"expected_label": "refund"}}))
    shown = ("--show", "metadata.task.expected_label")
    made = goldsift("queue", "create", "q", path, "--size", "9", *TWO, *shown)
    assert "Shown on the card: task.expected_label" in made.out
    assert hold_items(context)[0].shown_fields == {"task.expected_label": "refund"}
    answer(context, "lead", "p0", {"better": "a"})
    assert top_up_queue(context, "q", logs(pairs(1, "new"))).added == 1
    create_practice_queue(context, "practice", "q", 5)
    draw(context, "next", pool="q", strategy="likely-failures")
    for name in ("q", "practice", "next"):
        assert describe_queue(context, name).shown_fields == ("task.expected_label",)


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ("system_a", "names the system"),
        ("model_b", "about one side"),
        ("feedback", "a score, a label or feedback"),
        ("judgeScore", "a score, a label or feedback"),
        ("info", "'info.reward', because its name"),
        ("Channel", "the reason why"),
        ("error", "the reason why"),
        ("topik", "No sampled item has 'topik'.*topic"),
    ],
)
def test_a_field_that_would_sway_a_reviewer_is_not_shown(context, field, cause):
    metadata = {"model_b": "m", "info": {"reward": 1}, "channel": "web", "topic": "post"}
    filters = Filters(where=[parse_condition(context.key, "channel=web")], signals=["any"])
    given = two_columns(pairs(1, old="", metadata=metadata))
    with pytest.raises(BadInput, match=cause):
        queued(context, given, {"filters": filters}, shown_fields=[field])
    assert list(export_logs(context)) == []
