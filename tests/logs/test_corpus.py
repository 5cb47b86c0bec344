import json

import pytest

from curation.logs.files.locations import input_file
from tests.logs.support import conversations, only, roles


def test_every_sample_of_a_format_reads_as_expected(corpus):
    folder = corpus / "formats"
    expected = json.loads((folder / "expected.json").read_text())["files"]
    assert len(expected) > 20
    for name, facts in expected.items():
        files = [input_file(folder / each) for each in (name, facts.get("needs")) if each]
        found = conversations(*files)
        calls = sum(len(message.tool_calls) for each in found for message in each.messages)
        # The Responses body of this trace also holds the agent's instructions.
        first_roles = ["system"] * (name == "langfuse/a.json") + facts["first_roles"]

        assert len(found) == facts["conversations"], name
        assert roles(found[0]) == first_roles, name
        assert calls == facts.get("main_tool_calls", facts["tool_calls"]), name


@pytest.mark.parametrize(
    ("name", "mapping", "count", "first_roles"),
    [
        ("tau_airline.jsonl", {"messages": "traj"}, 100, ["system", "user"]),
        ("abcd_sample.json", {"messages": "original"}, 3, ["assistant", "assistant"]),
        ("azure_rag_benefits.jsonl", {}, 200, ["user", "assistant"]),
        ("mt_bench_gpt4.jsonl", {}, 30, ["user", "assistant"]),
    ],
)
def test_public_conversations_read_whole(corpus, name, mapping, count, first_roles):
    found = conversations(input_file(corpus / "conversations" / name), mapping=mapping)
    assert (len(found), roles(found[0])[:2]) == (count, first_roles)


def test_mtrag_items_that_extend_one_another_stay_apart(corpus):
    found = conversations(input_file(corpus / "agreement/mtrag/items-gpt-4o.jsonl"))
    assert len({each.id for each in found}) == 159
    assert len({each.thread for each in found}) == 20
    assert (found[0].metadata["domain"], len(found[0].documents)) == ("govt", 2)


def test_a_call_that_three_layers_record_counts_its_tokens_once(corpus):
    trace = only(input_file(corpus / "formats/otel_genai_indexed/a.tempo.json"))
    assert trace.metadata["tokens"] == 2269 + 2508
