import json

import pytest

from curation.model.pseudonyms import PSEUDONYM, with_pseudonyms
from curation.review.metadata_values import comparable_values
from curation.store.conversations.records import get_conversations, replace_text
from curation.store.queues.records import get_queue
from curation.workspace.privacy import redact_again

KEY = b"k" * 32
AGENTS = ("Margaret Okafor", "Daniel Whitfield", "Priya Raman")


@pytest.fixture
def reviewed(context, goldsift, tmp_path):
    """Twelve chats by three agents, of whom the first always fails."""
    chats = [
        {
            "id": f"c{n}",
            # Another name comes first in some, so that the agent's number differs.
            "input": f"My name is Tomas Lindqvist. Order {n}?" if n % 2 else f"Order {n}?",
            "output": "It is on its way.",
            "metadata": {"agent": AGENTS[n % 3], "model": AGENTS[n % 3]},
        }
        for n in range(12)
    ]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, chats)))
    goldsift("queue", "create", "q", tmp_path / "log.jsonl", "--size", "12")
    with context.database.reading() as tx:
        question = next(each for each in get_queue(tx, "q").questions if each.passing)
    failing = next(each for each in question.options if each not in question.passing)
    rows = [
        f"c{n},Ana,{question.key},{question.passing[0] if n % 3 else failing}" for n in range(12)
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["item_id,rater,question,answer", *rows]))
    goldsift("labels", "import", tmp_path / "labels.csv", "--queue", "q")


def stored(context):
    with context.database.reading() as tx:
        return get_conversations(tx, [f"c{n}" for n in range(12)])


def by_agent(goldsift):
    report = goldsift("failures", "--queue", "q", "--by", "agent", "--json").json
    groups = report["questions"][0]["groups"]
    return sorted((each["count"], each["of"]) for each in groups), report["ungrouped"]


def test_redacted_values_stay_apart_and_are_the_same_in_every_conversation(
    context, goldsift, reviewed
):
    assert by_agent(goldsift) == ([(0, 4), (0, 4), (4, 4)], 0)
    names = {each.metadata["agent"] for each in stored(context).values()}
    assert len(names) == 3
    assert all(map(PSEUDONYM.fullmatch, names))
    assert {each["model"] for each in goldsift("traffic", "--json").json["models"]} == names


def test_redacting_again_keeps_pseudonyms(context, reviewed):
    before = stored(context)
    assert redact_again(context, everything=True).changed == 0
    assert stored(context) == before


@pytest.mark.parametrize(("operator", "found"), [("=", 4), ("!=", 8)])
def test_a_filter_finds_a_stored_value_by_its_real_name(goldsift, reviewed, operator, found):
    where = f"agent{operator}priya raman"
    goldsift("queue", "create", "some", "--size", "12", "--where", where)
    assert goldsift("failures", "--queue", "some", "--json").json["size"] == found


def test_values_stored_as_numbered_placeholders_are_in_no_group(context, goldsift, reviewed):
    numbered = [stored(context)[f"c{n}"] for n in range(6)]
    with context.database.writing() as tx:
        for each in numbered:
            conversation = each.model_copy(update={"metadata": {"agent": "<PERSON_1>"}})
            replace_text(tx, conversation, settings=context.settings.redaction)
    assert by_agent(goldsift) == ([(0, 2), (0, 2), (2, 2)], 6)
    assert (
        "their value was redacted: 6" in goldsift("failures", "--queue", "q", "--by", "agent").out
    )


def test_a_value_that_is_redacted_in_only_some_conversations_is_one_group():
    def redacted(value, kind):
        return with_pseudonyms(KEY, {"shop": value}, {"shop": f"<{kind}_1>"})["shop"]

    values = {
        "a": "Florence",
        "b": redacted("Florence", "PERSON"),
        "c": redacted("Sydney", "PERSON"),
        "d": redacted("Sydney", "ADDRESS"),
    }
    groups = comparable_values(KEY, values)
    assert groups["a"] == groups["b"] != groups["c"] == groups["d"]


def test_nested_values_and_numbers_get_pseudonyms_that_depend_on_the_key():
    before = {"team": {"pair": ["Ida and Max", "Ida"]}, "line": 2079460958}
    after = {"team": {"pair": ["<PERSON_1> and <PERSON_2>", "<PERSON_1>"]}, "line": "<PHONE_1>"}
    here, elsewhere = (
        set(PSEUDONYM.findall(json.dumps(with_pseudonyms(key, before, after))))
        for key in (KEY, b"x" * 32)
    )
    assert len(here) == 4
    assert here.isdisjoint(elsewhere)


@pytest.mark.parametrize(
    ("value", "placeholder"),
    [("1984-03-02", "<DOB_1>"), ("4111111111111111", "<CARD_1>"), ("4821", "<SECRET_1>")],
)
def test_no_hash_is_kept_of_a_value_that_could_be_found_by_trying(value, placeholder):
    assert with_pseudonyms(KEY, {"x": value}, {"x": placeholder}) == {"x": placeholder}
