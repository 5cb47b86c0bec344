"""Every text of a record is kept or reported."""

import json
import random

import pytest

from curation.errors import BadInput
from curation.logs.formats.registry import FORMATS
from curation.logs.options import ReadOptions
from curation.logs.reader import plan_parts
from curation.model.conversation import Rejection
from tests.logs.format_samples import SAMPLES
from tests.logs.support import accounted, jsonl

WORDS = ["courier", "left", "parcel", "beside", "garden", "gate", "during", "heavy", "rain"]


def with_a_field(value, added):
    """Yield a copy of the value for each object in it, with the field added to that object."""
    if isinstance(value, str) and value[:1] in ("{", "["):
        yield from map(json.dumps, with_a_field(json.loads(value), added))
    elif isinstance(value, dict):
        yield value | added
        for key, inner in value.items():
            yield from (value | {key: each} for each in with_a_field(inner, added))
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            yield from ([*value[:at], new, *value[at + 1 :]] for new in with_a_field(inner, added))


def buried(text, chance):
    wrappings = [lambda v: [v], lambda v: {"inner": v, "count": 1}, lambda v: json.dumps([v])]
    for _ in range(chance.randrange(4)):
        text = chance.choice(wrappings)(text)
    return text


@pytest.mark.parametrize("name", FORMATS)
def test_a_formats_sample_is_read_as_it_and_leaves_nothing_out(name):
    assert name in SAMPLES, "Add a small log in this format to tests/logs/format_samples.py."
    log = jsonl(*SAMPLES[name])
    found, left_out = accounted(log)
    assert plan_parts([log], ReadOptions())[0].sources[0].format == name
    assert [each for each in found if isinstance(each, Rejection)] == []
    assert left_out.fields == ()


@pytest.mark.parametrize("name", FORMATS)
def test_a_text_in_an_unknown_field_at_any_depth_is_kept_or_reported(name):
    """A format that joins records must set its drafts' `entries`, or call `on_skipped`."""
    chance, outcomes = random.Random(name), []
    for _ in range(2):
        text = " ".join(chance.choices(WORDS, k=chance.randrange(5, 30)))
        for records in with_a_field(SAMPLES[name], {"aside": buried(text, chance)}):
            try:
                found, left_out = accounted(jsonl(*records))
            except BadInput:
                outcomes.append("rejected")
                continue
            if any(isinstance(each, Rejection) for each in found):
                outcomes.append("rejected")
            elif any(text in each.model_dump_json() for each in found):
                outcomes.append("kept")
            else:
                outcomes.append("reported")
                named = [each for each in left_out.fields if "aside" in each.field]
                assert sum(each.characters for each in named) >= len(text), records
            if outcomes[-1] == "kept":
                assert not any("aside" in each.field for each in left_out.fields), records
    assert outcomes.count("rejected") < len(outcomes) / 4
