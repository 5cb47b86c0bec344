import json

import pytest

from curation.errors import BadInput
from curation.model.conversation import Conversation, Message
from curation.redaction.marks.marked_values import MarkedValue, next_placeholder
from tests.redaction.chats import said


def stored(*texts, **fields):
    messages = tuple(Message(role="user", content=text) for text in texts)
    return Conversation(id="c1", messages=messages, **fields)


def test_a_marked_value_goes_in_every_spelling_and_json_stays_valid():
    nested = json.dumps({"a": json.dumps({"b": "zoë ann"})})
    conversation = stored("<REMOVED_1>, ZOË  Ann", nested, metadata={"who": "Zoë A\u200bnn"})
    miss = MarkedValue(["Zoë Ann"], next_placeholder([conversation, "a note with <REMOVED_2>"]))
    mended = miss.removed_from(conversation)
    assert said(mended) == [
        "<REMOVED_1>, <REMOVED_3>",
        json.dumps({"a": json.dumps({"b": "<REMOVED_3>"})}),
    ]
    assert mended.metadata == {"who": "<REMOVED_3>"}
    assert miss.occurs_in(conversation)
    assert not miss.occurs_in(mended)


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("Ann", "Ann is planning", "<REMOVED_1> is planning"),
        ("4471", '{"n": 4471, "m": 44710}', '{"n": "<REMOVED_1>", "m": 44710}'),
        ("1", "<EMAIL_1> 1", "<EMAIL_1> <REMOVED_1>"),
        ("<PERSON_1> Oak", "<PERSON_1> Oak", "<PERSON_1> <REMOVED_1>"),
        ('Sky", "b": "Oak', '{"a":"Sky","b":"Oak"}', '{"a":"<REMOVED_1>","b":"<REMOVED_1>"}'),
        ("Jos\\u00e9", '["José", "Jos\\u00e9"]', '["<REMOVED_1>", "<REMOVED_1>"]'),
        ("小明", "我是小明啊", "我是<REMOVED_1>啊"),
    ],
)
def test_only_the_marked_value_goes(value, text, expected):
    assert MarkedValue([value], next_placeholder([text])).removed_from_text(text) == expected


@pytest.mark.parametrize("value", ["", " , ", "<PERSON_1>"])
def test_a_selection_with_nothing_to_remove_is_refused(value):
    with pytest.raises(BadInput, match="Select some text"):
        MarkedValue([value])
