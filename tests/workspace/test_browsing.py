from datetime import UTC, datetime

import pytest

from curation.errors import NotAllowed
from curation.model.search import Search
from curation.store.review.labels import was_exposed
from curation.workspace.conversations import (
    metadata_choices,
    open_conversation,
    reveal_answers,
    search_conversations,
)
from tests.builders import acting, conversation, label, make_queue, store

pytestmark = pytest.mark.databases


@pytest.fixture
def filled(context):
    late, early = datetime(2026, 3, 1, 23, 59, tzinfo=UTC), datetime(2026, 3, 2, tzinfo=UTC)
    queued = [
        conversation("a", "A 100% refund is due.", timestamp=late, metadata={"m": "x", "n": 3}),
        conversation("b", "Die GRÖSSE: 100 due refund", timestamp=early, metadata={"ok": True}),
    ]
    make_queue(context, conversations=queued, reviews=2)
    other = conversation("Z9", messages=[{"role": "user", "content": "Hi"}], metadata={"a.b": 1.0})
    store(context, [other], split="dev")
    label(context, "ann", "a")
    label(context, "ann", "b")
    label(context, "ann", "b", status="withdrawn")
    return context


def test_each_filter_finds_just_its_conversations(filled):
    expected = [
        ({}, "Z9 b a"),
        ({"text": "REFUND due"}, "b a"),
        ({"text": "“refund is”"}, "a"),
        ({"text": "100%"}, "a"),
        ({"text": "r_fund"}, ""),
        ({"text": "größe"}, "b"),
        ({"text": " Z9 "}, "Z9"),
        ({"until": "2026-03-01"}, "a"),
        ({"since": "2026-03-02"}, "b"),
        ({"metadata": {"m": "x", "n": "3"}}, "a"),
        ({"metadata": {"m": "x", "n": "4"}}, ""),
        ({"metadata": {"ok": "true"}}, "b"),
        ({"metadata": {"a.b": "1"}}, "Z9"),
        ({"queue": "Q"}, "b a"),
        ({"split": "dev"}, "Z9"),
        ({"labelled": True}, "a"),
        ({"labelled": False, "queue": "q"}, "b"),
    ]
    for fields, ids in expected:
        hits = search_conversations(filled, Search(**fields)).conversations
        assert [hit.id for hit in hits] == ids.split(), fields
        assert all(hit.labelled == (hit.id == "a") for hit in hits)


def test_every_metadata_value_on_offer_finds_something(filled):
    offered = [{key: value} for key, values in metadata_choices(filled).items() for value in values]
    assert len(offered) == 4
    assert all(search_conversations(filled, Search(metadata=each)).matches for each in offered)


def test_counting_stops_early_and_paging_still_reaches_the_end(context):
    store(context, [conversation(f"c{number}") for number in range(1010)])

    first, last = (search_conversations(context, Search(), page, 100) for page in (1, 11))

    assert (first.matches, first.more, last.matches, last.more) == (1000, True, 1010, False)
    assert [hit.id for hit in last.conversations] == [f"c{n}" for n in range(9, -1, -1)]


def test_reading_leaves_a_person_blind_and_asking_for_the_answers_does_not(filled):
    assert open_conversation(filled, "a").to_review == ("q",)

    [answers] = reveal_answers(filled, "a").queues

    assert [each.reviewer for each in answers.labels] == ["ann"]
    assert open_conversation(filled, "a").to_review == ()


def test_seeing_only_ones_own_label_is_no_exposure(filled):
    reveal_answers(acting(filled, "Ann"), "a")
    with filled.database.reading() as tx:
        assert not was_exposed(tx, "ann", "a")


def test_a_reviewer_may_not_browse(filled):
    with pytest.raises(NotAllowed):
        open_conversation(acting(filled, "ann", role="reviewer"), "a")


def test_conversations_are_found_and_read_from_the_terminal(filled, goldsift):
    found = goldsift("conversation", "search", "refund", "--where", "n=3", "--json").json
    assert [each["id"] for each in found["conversations"]] == ["a"]
    assert "ann" not in goldsift("conversation", "show", "a").out
    assert "ann" in goldsift("conversation", "show", "a", "--answers").out
    assert goldsift("conversation", "search", "--page", "0").code == 2


def test_the_terminal_shows_tool_arguments_as_text(context, goldsift):
    call = {"id": "t", "function": {"name": "find", "arguments": '{"q": "\\u9000\\u8d27"}'}}
    store(context, [conversation("a", messages=[{"role": "assistant", "tool_calls": [call]}])])
    assert 'find({"q": "退货"})' in goldsift("conversation", "show", "a").out
