"""What real SDKs and tracers wrote for one scripted conversation, in `sdk_traces/record.py`."""

import gzip
import json
import random
import re
from pathlib import Path
from unittest import mock

import pytest

from curation.logs.files.locations import input_file
from curation.logs.formats import trace_chains
from curation.logs.normalize import traces
from curation.logs.options import ReadOptions
from curation.logs.reader import plan_parts, read_part
from tests.logs.sdk_traces.record import TRACERS
from tests.logs.support import accounted, conversations, file, only, results

FOLDER = Path(__file__).with_name("sdk_traces")
SCRIPT = json.loads((FOLDER / "apps/script.json").read_text())
RECORDED = {path.name.removesuffix(".jsonl.gz"): path for path in sorted(FOLDER.glob("recorded/*"))}
# No id or text ties these calls to their results, and no span encloses both.
UNLINKED = ["openllmetry.conversation-no-parent", "openllmetry.previous-id-no-parent"]
WHOLE = [name for name in RECORDED if name not in UNLINKED]
WITHOUT_TOOLS = ["agents-langsmith.chat", "agents-langsmith.chat-streamed"]


def text_of(name):
    return gzip.decompress(RECORDED[name].read_bytes()).decode()


def assert_is_the_script(found, by_adk=False):
    system, question, calling, *answers, reply = found.messages
    # ADK adds the agent's name to its instructions, and puts a tool's text into an object.
    instructions = system.content.partition("\n")[0] if by_adk else system.content
    texts = [json.loads(each.content)["result"] if by_adk else each.content for each in answers]
    assert (system.role, instructions) == ("system", SCRIPT["system"])
    assert question.as_json() == {"role": "user", "content": SCRIPT["question"]}
    assert (calling.role, calling.content) == ("assistant", "")
    assert [
        (call.function.name, json.loads(call.function.arguments)) for call in calling.tool_calls
    ] == [(SCRIPT["tool"], {"order": 7}), (SCRIPT["tool"], {"order": 8})]
    assert [(each.role, each.tool_call_id) for each in answers] == [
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


@pytest.mark.parametrize("name", WHOLE)
def test_every_tracer_gives_the_scripted_conversation_and_leaves_no_text_out(name):
    (found,), left_out = accounted(input_file(RECORDED[name]))
    assert_is_the_script(found, by_adk=name.startswith("adk"))
    assert left_out.fields == ()
    tools = [tool["function"]["name"] for tool in found.tools]
    assert tools == ([] if name in WITHOUT_TOOLS else [SCRIPT["tool"]])


@pytest.mark.parametrize("name", UNLINKED)
def test_results_that_nothing_links_to_a_call_are_rejected_with_the_cause(name):
    asking, rejected = results(input_file(RECORDED[name]))
    assert [each.role for each in asking.messages] == ["system", "user", "assistant"]
    assert "no id shows which call its tool results answer" in rejected.cause


@pytest.mark.parametrize("name", ["mastra.responses", "mastra-otel.responses-streamed"])
def test_each_of_mastras_steps_has_its_own_reasoning(name):
    replies = [m for m in only(input_file(RECORDED[name])).messages if m.role == "assistant"]
    assert [each.reasoning for each in replies] == [SCRIPT["reasoning"]] * 2


@pytest.mark.parametrize("name", ["openinference.chat-no-parent", "mlflow.previous-id-no-parent"])
def test_a_trace_is_converted_once_and_the_same_when_there_is_no_room_to_keep_it(name, monkeypatch):
    def read(room):
        monkeypatch.setattr(trace_chains, "_MOST_REMEMBERED", room)
        with mock.patch.object(traces, "SpanTree", wraps=traces.SpanTree) as converting:
            return list(read_part(part)), converting.call_count

    (part,) = plan_parts([input_file(RECORDED[name])], ReadOptions())
    found, conversions = read(10**6)
    assert conversions == 2
    assert [read(1), read(0)] == [(found, 3), (found, 4)]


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
