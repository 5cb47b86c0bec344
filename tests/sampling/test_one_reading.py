"""The first pass reads light structs, and what is stored is made from records. They must agree."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.logs.normalize import conversations as light
from curation.logs.options import ReadOptions
from curation.logs.reader import plan_parts, read_light
from curation.model import conversation as records
from curation.model.people import Actor
from curation.sampling.catalog.identity import identify
from curation.sampling.catalog.signals import signals_of
from curation.store.conversations.records import get_conversations
from curation.workspace import create_workspace
from curation.workspace.conversations import import_logs
from curation.workspace.redaction import preview_logs
from tests.sampling.chat_logs import chat, draw, logs, stored

TEXTS = st.sampled_from(
    [
        *("", "It ships.", "I can't help with that.", '{"a": ', "See [7].", "Error: no"),
        *("<think>Hm</think>Yes", "data:image/png;base64,AAAA", "a\0b\ud800", "ann@example.org"),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=3,
)
CALLS = st.lists(st.fixed_dictionaries({"id": VALUES, "name": VALUES, "args": VALUES}), max_size=3)
MESSAGES = st.fixed_dictionaries(
    {"role": st.sampled_from(["user", "assistant", "tool"]), "content": TEXTS | VALUES},
    optional={"tool_calls": CALLS, "name": VALUES, "reasoning": VALUES},
)
RECORDS = st.fixed_dictionaries(
    {"messages": st.lists(MESSAGES, min_size=1, max_size=3)},
    optional=dict.fromkeys(
        ["id", "user_id", "subject", "documents", "tools", "scores", "metadata", "error", "cost"],
        VALUES,
    )
    | {"timestamp": st.sampled_from(["2026-01-05T09:30+02:00", 1767600000, "soon"])},
)


def read(*logged):
    (part,) = plan_parts(logs([chat("a"), *logged]).files, ReadOptions())
    return [each for each in read_light(part) if isinstance(each, light.LightConversation)]


@pytest.mark.parametrize(
    ("struct", "record"),
    [
        (light.LightFunction, records.FunctionCall),
        (light.LightToolCall, records.ToolCall),
        (light.LightMessage, records.Message),
        (light.LightDocument, records.Document),
        (light.LightConversation, records.RawConversation),
    ],
)
def test_a_struct_has_its_records_fields(struct, record):
    place = {*records.Origin.model_fields, "draft"}
    assert set(struct.__struct_fields__) - place == set(record.model_fields) - {"origin"}


@given(st.lists(RECORDS, max_size=3))
def test_whatever_is_counted_makes_a_record_with_the_same_hashes_and_signals(logged):
    for reading in read(*logged):
        record = reading.to_raw()
        assert identify(b"key", "", reading) == identify(b"key", "", record)
        assert signals_of(reading, reading.metadata) == signals_of(record, record.metadata)


def test_the_deepest_nesting_that_is_read_makes_a_record():
    deep = []
    for _ in range(196):
        deep = [deep]
    _, reading = read(chat("b", metadata={"deep": deep}, tools=[{"deep": deep}]))
    assert reading.to_raw().metadata == {"deep": deep}


def test_a_reading_does_not_show_its_text():
    (reading,) = read()
    assert "order" not in repr((reading, reading.messages))


def test_preview_import_and_a_draw_give_the_same_conversations(context, tmp_path):
    def kept(workspace):
        names = stored(workspace)
        with workspace.database.reading() as tx:
            return {name: each.as_json() for name, each in get_conversations(tx, names).items()}

    logged = []
    given(RECORDS)(lambda record: logged.append(record | {"id": f"c{len(logged)}"}))()
    other = create_workspace(tmp_path / "other", Actor(name="lead"), url="")
    import_logs(context, logs(logged))
    draw(other, "all", logs(logged), "100%")
    previewed = {
        each.id: each.as_json() for each in preview_logs(logs(logged), context.settings.redaction)
    }
    assert len(previewed) > 20
    assert kept(context) == kept(other) == previewed
    other.database.close()


def test_a_worker_loads_no_heavy_library():
    script = (
        "import sys, curation.cli.main, curation.sampling.catalog.scan_worker; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "pandas", "pyarrow", "duckdb", "sqlalchemy"}.isdisjoint(loaded)
