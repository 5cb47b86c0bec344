"""What real SDKs and tracers wrote for one scripted conversation, in `sdk_traces/record.py`."""

import gzip
import json
import random
import re
from pathlib import Path

import pytest

from curation.logs.files.locations import input_file
from tests.logs.sdk_traces.record import TRACERS
from tests.logs.support import conversations, file, only

FOLDER = Path(__file__).with_name("sdk_traces")
SCRIPT = json.loads((FOLDER / "apps/script.json").read_text())
RECORDED = {path.name.removesuffix(".jsonl.gz"): path for path in sorted(FOLDER.glob("recorded/*"))}


def text_of(name):
    return gzip.decompress(RECORDED[name].read_bytes()).decode()


def assert_is_the_script(found, by_adk=False):
    system, question, calling, *results, reply = found.messages
    # ADK adds the agent's name to its instructions, and puts a tool's text into an object.
    instructions = system.content.partition("\n")[0] if by_adk else system.content
    texts = [json.loads(each.content)["result"] if by_adk else each.content for each in results]
    assert (system.role, instructions) == ("system", SCRIPT["system"])
    assert question.as_json() == {"role": "user", "content": SCRIPT["question"]}
    assert (calling.role, calling.content) == ("assistant", "")
    assert [
        (call.function.name, json.loads(call.function.arguments)) for call in calling.tool_calls
    ] == [(SCRIPT["tool"], {"order": 7}), (SCRIPT["tool"], {"order": 8})]
    assert [(each.role, each.tool_call_id) for each in results] == [
        ("tool", call.id) for call in calling.tool_calls
    ]
    assert len({call.id for call in calling.tool_calls}) == 2
    assert texts == list(SCRIPT["results"].values())
    assert (reply.role, reply.content, reply.tool_calls) == ("assistant", SCRIPT["reply"], ())
    # Only the Responses API gives reasoning, and not every tracer logs it.
    assert {each.reasoning for each in found.messages} <= {None, SCRIPT["reasoning"]}
    counts = [found.metadata[name] for name in ("input_tokens", "output_tokens", "tokens")]
    assert (counts, found.documents) == ([200, 40, 240], ())
    assert "scripted" in found.metadata["model"]


@pytest.mark.parametrize("name", RECORDED)
def test_every_tracer_gives_the_scripted_conversation(name):
    assert_is_the_script(only(input_file(RECORDED[name])), by_adk=name.startswith("adk"))


@pytest.mark.parametrize("tracer", ["openinference", "langfuse", "langsmith", "mlflow", "agents"])
def test_a_tracers_runs_stay_apart_when_their_records_are_shuffled(tracer):
    names = [name for name in RECORDED if name.startswith(f"{tracer}.")]
    lines = [line for name in names for line in text_of(name).splitlines(keepends=True)]
    random.Random(1).shuffle(lines)
    found = conversations(file("".join(lines)))
    assert len({each.id for each in found}) == len(found) == len(names)
    for each in found:
        assert_is_the_script(each)


def test_every_tracer_is_recorded_without_a_path_or_an_address_of_the_machine():
    tracers = " ".join(TRACERS.values()).replace("_", "-").split()
    assert {name.partition(".")[0] for name in RECORDED} == set(tracers)
    hosts = r"https?://(?!127\.0\.0\.1|json-schema\.org|opentelemetry\.io)"
    telling = re.compile(rf"/(tmp|home|root|Users|usr|var|work)/|{hosts}")
    assert [name for name in RECORDED if telling.search(text_of(name))] == []
