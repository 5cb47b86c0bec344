from collections import Counter
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from curation.errors import BadInput, Conflict
from curation.model.people import Actor
from curation.model.rubric_answers import AnswerRow
from curation.model.sampling import Size
from curation.sampling.catalog.rows import ScanSettings
from curation.sampling.strategies.allocation import allocate, allocate_by_verdict
from curation.store.queues.records import get_queue, samples_of
from curation.workspace import create_workspace
from curation.workspace.conversations import import_logs
from curation.workspace.conversations.populations import ScannedLogs
from curation.workspace.judges.verdicts import import_verdict_rows
from curation.workspace.queues import describe_queue, top_up_queue
from tests.builders import label
from tests.sampling.chat_logs import bytes_on_disk, chat, chats, draw, ids, logs, stored, write

pytestmark = pytest.mark.databases

SIZES = st.lists(st.integers(1, 500), min_size=1, max_size=3)


def topics(prefix="", **sizes):
    return [c for topic, n in sizes.items() for c in chats(n, prefix + topic, topic=topic)]


def stands_for(queue):
    totals = Counter()
    for item in queue.items:
        totals[item.stratum] += 1 / item.probability
    return {stratum: round(total, 6) for stratum, total in totals.items()}


def judge(context, answers):
    rows = [AnswerRow(item_id=n, rater="j", question="tone", answer=a) for n, a in answers.items()]
    import_verdict_rows(context, rows)


@given(SIZES, st.integers(3, 2000))
def test_an_allocation_uses_the_whole_size_and_leaves_no_stratum_out(sizes, size):
    sizes = dict(zip(["fail", "pass", "error"], sizes, strict=False))
    for counts in (allocate(sizes, size), allocate_by_verdict(sizes, size)):
        assert sum(counts.values()) == min(size, sum(sizes.values()))
        assert all(1 <= counts[name] <= members for name, members in sizes.items())


def test_every_conversation_has_the_same_chance_even_where_ids_are_shared():
    records = [*chats(10), *(chat("one", reply=f"Reply {n}") for n in range(10))]
    with closing(ScannedLogs(logs(records), ScanSettings(b"key"), None).catalog) as catalog:
        members = catalog.members_numbered({0: 0})
        samples = [[row.line for row in catalog.sample(members, {0: 5}, f"{n}")] for n in range(40)]
    drawn = Counter(line for sample in samples for line in sample)
    assert chisquare([drawn[line] for line in range(1, 21)]).pvalue > 0.01
    assert 2 < sum(line > 10 for sample in samples for line in sample) / 40 < 3


def test_one_seed_gives_one_sample_in_any_order_workspace_or_way(context, tmp_path):
    records = topics(a=30, b=30, c=3)
    other = create_workspace(tmp_path / "other", Actor(name="lead"), url="")
    first = draw(context, "raw", logs(records), by=("topic",))
    assert len(stored(context)) == 10
    assert (
        draw(other, "q", logs(records[40:][::-1], records[:40]), by=("Topic",)).items == first.items
    )
    import_logs(other, logs(records))
    assert draw(other, "stored", by=("topic",)).items == first.items
    assert ids(draw(other, "again", by=("topic",), seed=2)) != ids(first)


def test_a_rare_stratum_gets_its_floor_and_the_items_are_shuffled(context):
    queue = draw(context, "q", logs(topics(a=300, b=100, c=4)), size=30, by=("topic",))
    assert Counter(item.stratum for item in queue.items) == {"a": 20, "b": 6, "c": 4}
    assert stands_for(queue) == queue.strata == {"a": 300, "b": 100, "c": 4}
    assert len({item.stratum for item in queue.items[:12]}) > 1


def test_strata_stay_apart_after_redaction_and_merge_only_when_too_many(context):
    records = [chat(f"c{n}", owner=f"user{n % 6}@example.org") for n in range(12)]
    assert list(draw(context, "q", logs(records), 6, by=("owner",)).strata.values()) == [2] * 6
    few = draw(context, "few", logs(records), 4, by=("owner",))
    sizes = sorted((name[:7], size) for name, size in stands_for(few).items())
    assert sizes == [("(other)", 8), ("<EMAIL_", 2), ("<EMAIL_", 2)]


def test_a_top_up_keeps_the_items_and_every_probability_right(context):
    today, tomorrow = topics(a=40, b=10), topics("new-", a=100, c=5)
    first = draw(context, "q", logs(today), by=("topic",))
    assert top_up_queue(context, "q", logs(today, tomorrow)).added == 10
    assert top_up_queue(context, "q", logs(today, tomorrow)).added == 0
    assert describe_queue(context, "q").items[:10] == first.items
    with pytest.raises(BadInput, match="needs all of them"):
        top_up_queue(context, "q", logs(today[:20]), size=Size.parse(5))
    assert top_up_queue(context, "q", logs(today, tomorrow), size=Size.parse(15)).added == 15
    queue = describe_queue(context, "q")
    assert (queue.population, len(set(ids(queue))), ids(queue)[:10]) == (155, 35, ids(first))
    sizes = {"a": 40, "b": 10, "a, top-up 1": 100, "c, top-up 1": 5}
    assert stands_for(queue) == queue.strata == sizes


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--since", "2026-01-06"], "bc"),
        (["--since", "6 Jan 2026", "--until", "2026-01-06"], "b"),
        (["--until", "2026-01-06T12:00:00+01:00"], "a"),
        (["--where", "Owner=ANN@example.org", "--where", "owner=bo"], "ab"),
        (["--where", "owner!=bo", "--where", "latency_ms>=2000"], "c"),
        (["--signal", "refusal", "--signal", "cut-off"], "cd"),
        (["--consent", "agreed"], "ad"),
    ],
)
def test_filters_choose_the_population(context, goldsift, tmp_path, options, expected):
    records = [
        chat("a", timestamp="2026-01-06T00:30:00+02:00", owner="ann@example.org", agreed=True),
        chat("b", timestamp="2026-01-06T23:59:00Z", owner="bo", agreed="no", latency_ms=3000),
        chat("c", timestamp="2026-01-07T00:00:00Z", finish_reason="length", latency_ms="2000"),
        chat("d", reply="I cannot help with that.", agreed="TRUE"),
    ]
    file = write(tmp_path, records)
    queue = goldsift("queue", "create", "q", file, "--size", "100%", *options, "--json").json
    assert sorted(item["id"] for item in queue["items"]) == list(expected)
    assert queue["population"] == len(expected)
    assert b"ann@example" not in bytes_on_disk(context).lower()


def test_what_was_reviewed_can_be_left_out(context, goldsift, tmp_path):
    file = write(tmp_path, [chat("a"), chat(None), chat("ann@example.org")])
    goldsift("queue", "create", "q", file, "--size", 3)
    for name in set(stored(context)) - {"a"}:
        label(context, "ann", name)
    queue = goldsift("queue", "create", "r", file, "--size", 3, "--unreviewed", "--json").json
    assert [item["id"] for item in queue["items"]] == ["a"]


def test_create_prints_what_show_prints_and_overlap_implies_two_reviews(
    context, goldsift, tmp_path
):
    options = ["--size", "25%", "--overlap", "20%", "--scope", "last-reply", "--json"]
    made = goldsift("queue", "create", "q", write(tmp_path, chats(40)), *options).json
    assert made == goldsift("queue", "show", "q", "--json").json
    assert sorted(item["reviews_wanted"] for item in made["items"]) == [1] * 8 + [2] * 2
    assert made["scope"] == "last_reply"


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--size", "0"], "count from 1"),
        (["--size", "0.5"], "5%"),
        (["--by", "modle"], "model"),
        (["--by", "model", "--by", "topik"], "has 'topik'"),
        (["--where", "modle!=m1"], "has 'modle'"),
        (["--by", "model", "--floor", "4"], "need a size of 4"),
        (["--where", "model=m2"], "passes the filters"),
        (["--since", "01/02/2026"], "day or the month"),
        (["--signal", "rude"], "negative_feedback"),
        (["--overlap", "20"], "0.2 or 20%"),
        (["--strategy", "varied", "--by", "model"], "does not go with"),
        (["--by-verdict", "j:tone"], "name no file"),
    ],
)
def test_a_mistake_says_what_to_do_and_stores_nothing(context, goldsift, tmp_path, options, advice):
    file = write(tmp_path, chats(5, model="m1"))
    result = goldsift("queue", "create", "q", file, "--size", 3, *options)
    assert (result.code, advice in result.err) == (2, True)
    assert not stored(context)
    assert not (context.folder / "catalog").exists()


def test_a_draw_by_verdict_stores_both_phases(context):
    pool = ids(draw(context, "pool", logs(chats(200)), size=100))
    judge(context, dict(zip(pool, ["0.1"] * 10 + ["error"] * 2 + ["0.7"] * 87, strict=False)))
    plan = {"strategy": "by-verdict", "pool": "pool", "judge": "J", "question": "tone"}
    queue = draw(context, "q", size=20, threshold=0.6, **plan)
    assert queue.strata == {"fail": 10, "pass": 87, "error": 2, "unjudged": 1}
    assert sum(item.stratum == "fail" for item in queue.items) == 6
    assert {item.pool_probability for item in queue.items} == {0.5}
    top_up_queue(context, "q", size=Size.parse(10))
    queue = describe_queue(context, "q")
    assert stands_for(queue) == {name: 2 * size for name, size in queue.strata.items()}
    with context.database.reading() as tx:
        assert samples_of(tx, get_queue(tx, "q"))[-1].settings["judge_digest"]
    judge(context, {pool[-1]: "0.2"})
    with pytest.raises(Conflict, match="have changed"):
        top_up_queue(context, "q")


def test_likely_failures_are_thinned_and_carry_no_probability(context):
    outage = chats(20, "down", asked="Where is my order?", reply="Something went wrong.")
    records = [*chats(20), *outage, chat("bad", "Cancel it", "No.", feedback="thumbs_down")]
    queue = draw(context, "q", logs(records), size=3, strategy="likely-failures")
    assert [name.rstrip("0123456789") for name in ids(queue)] == ["bad", "down", "c"]
    assert not queue.representative
    assert {item.probability for item in queue.items} == {None}
    assert len(ids(draw(context, "random", logs(outage), size=5))) == 5


def test_more_like_one_goes_by_meaning_where_no_word_is_shared(context):
    asked = {
        "example": "I forgot my password and cannot log in",
        "same": "Ich habe mein Passwort vergessen und kann mich nicht anmelden",
        "other": "My parcel is late and I want a refund",
    }
    draw(context, "all", logs([chat(name, asked[name], "Ok.") for name in asked]), size=3)
    assert ids(draw(context, "like", size=1, strategy="like", like="example")) == ["same"]


def test_judges_labels_clusters_and_examples_find_what_they_should(context):
    words = ["red", "blue", "green", "small", "large", "old", "new", "heavy"]
    subjects = {"refund": "refund my money for the", "login": "reset the password of the"}
    records = [
        chat(f"{topic}-{word}", f"Please {asked} {word} thing, the {word} one", "Done.")
        for topic, asked in subjects.items()
        for word in words
    ]
    draw(context, "all", logs(records), size=16)

    def found(name, **plan):
        return sorted(each.split("-")[0] for each in ids(draw(context, name, size=2, **plan)))

    assert found("varied", strategy="varied") == ["login", "refund"]
    assert found("like", strategy="like", like="login-red")[0] == "login"
    judge(context, {each["id"]: "0.2" if "login" in each["id"] else "0.9" for each in records})
    assert found("judged", strategy="likely-failures", judge="j", question="tone") == ["login"] * 2
    with pytest.raises(BadInput, match="Review a random queue first"):
        found("early", strategy="likely-failures", question="any")
    for word in words[:3]:
        label(context, "ann", f"refund-{word}", "all", {"policy": "no"})
        label(context, "ann", f"login-{word}", "all")
    assert found("learnt", strategy="likely-failures", question="any") == ["refund"] * 2
