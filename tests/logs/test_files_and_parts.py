import gzip
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.errors import BadInput
from curation.logs.files.locations import find_files, input_file
from curation.logs.formats.registry import FORMATS
from curation.logs.options import LOG_FORMATS, ReadOptions
from curation.logs.reader import plan_parts, read_again, read_part
from curation.model.conversation import RawConversation
from tests.logs.support import (
    chat,
    contents,
    conversations,
    file,
    jsonl,
    only,
    results,
)

LINE = json.dumps(chat()) + "\n"


def test_every_format_can_be_named():
    assert set(LOG_FORMATS) == set(FORMATS)
    with pytest.raises(BadInput, match="langfuse"):
        ReadOptions(format="langfus")


def test_a_named_format_overrides_detection():
    trace = {
        "id": "t",
        "timestamp": "2026-01-05",
        "bookmarked": False,
        "input": "a",
        "output": "b",
        "public": True,
    }
    assert "public" not in only(jsonl(trace)).metadata
    assert only(jsonl(trace), format="chat").metadata["public"] is True


def test_folders_and_globs_give_each_log_once(tmp_path):
    (tmp_path / "day").mkdir()
    for name in ("a[1].jsonl", "day/b.JSONL", ".hidden.jsonl", "~$book.xlsx", "notes.md"):
        (tmp_path / name).write_text(LINE)
    (tmp_path / "day/empty.json").write_text("[]")

    found = find_files([tmp_path / "a[1].jsonl", tmp_path, f"{tmp_path}/**/b.*"])

    names = [each.name.removeprefix(f"{tmp_path}/") for each in found]
    assert names == ["a[1].jsonl", "day/b.JSONL", "day/empty.json"]
    assert len(conversations(*found)) == 2


@pytest.mark.parametrize("pattern", ["missing.jsonl", "*.jsonl", ""])
def test_a_path_without_logs_is_an_error(tmp_path, pattern):
    with pytest.raises(BadInput, match="There is no"):
        find_files([tmp_path / pattern])


def test_a_file_that_grew_reads_the_same_and_one_that_changed_is_noticed(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(LINE)
    log = input_file(path)
    before = log.fingerprint()

    path.write_text(LINE * 2)
    assert (log.fingerprint(), len(conversations(log))) == (before, 1)
    path.write_text(LINE.replace("Hi", "Ho") * 2)
    assert log.fingerprint() != before


def test_an_upload_does_not_show_its_text():
    assert "Hello" not in repr(plan_parts([file(LINE)], ReadOptions()))


@given(
    st.lists(
        st.sampled_from([LINE, LINE.replace("\n", "\r\n"), "\n", "oops\n", "{}\n"]), max_size=12
    ),
    st.sampled_from(["", LINE.strip(), LINE[:20]]),
    st.integers(1, 400),
)
def test_parts_of_any_size_give_what_one_pass_gives(lines, last, size):
    log = file("\ufeff" + LINE + "".join(lines) + last)
    parts = pickle.loads(pickle.dumps(plan_parts([log], ReadOptions(), size)))

    assert [each for part in parts for each in read_part(part)] == results(log)
    assert sum(part.size for part in parts) == log.size
    for part in parts:
        chosen = [each for each in read_part(part) if isinstance(each, RawConversation)][::2]
        assert list(read_again(part, [each.origin for each in reversed(chosen)])) == chosen


def test_chosen_conversations_are_found_again_in_a_file_that_cannot_be_cut():
    log = file(gzip.compress(json.dumps([chat(str(n)) for n in range(5)]).encode()))
    (part,) = plan_parts([log], ReadOptions(), 10)
    origins = [each.origin for each in read_part(part)]
    assert [each.id for each in read_again(part, origins[1::2])] == ["1", "3"]


def test_records_are_whole_across_the_blocks_of_a_long_json_file():
    records = [chat(str(n), note="é" * 30_000, score=-1.5e-3, flag=False) for n in range(60)]
    found = conversations(file(json.dumps(records, indent=1), "log.json"))
    assert contents(found) == contents(conversations(jsonl(*records)))
