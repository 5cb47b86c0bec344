import json
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.errors import RedactionFailed, Unavailable
from curation.model.conversation import (
    Conversation,
    Document,
    FunctionCall,
    Message,
    Rejection,
    ToolCall,
)
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.findings import Finding
from curation.redaction.redactor import Redactor
from curation.redaction.rules import checksums, shapes
from tests.redaction.chats import chat, said
from tests.redaction.examples import HARMLESS, PERSONAL
from tests.redaction.test_recognisers import MARK

EMAIL = "zq.marker@example.org"
TEXTS = [MARK.sub(r"\2", text) for text in PERSONAL] + HARMLESS


def test_a_marker_in_every_field_is_found_in_none(redactor):
    call = ToolCall(
        id=EMAIL, function=FunctionCall(name=EMAIL, arguments=json.dumps({EMAIL: EMAIL}))
    )
    raw = chat(
        Message(role="system", content=EMAIL),
        Message(role="user", content=EMAIL, name=EMAIL),
        Message(role="assistant", reasoning=EMAIL, tool_calls=(call,)),
        Message(role="tool", content=EMAIL, tool_call_id=EMAIL, name=EMAIL),
        documents=(Document(id=EMAIL, title=EMAIL, text=EMAIL),),
        tools=({"function": {"description": EMAIL}},),
        metadata={EMAIL: [{"deep": EMAIL}]},
        id=EMAIL,
        thread=EMAIL,
    )
    redacted = redactor.redact(raw)
    assert redacted.id is None
    assert "marker" not in redacted.model_dump_json()
    assert redacted.model_dump_json().count("<EMAIL_1>") == 17


def test_one_value_has_one_placeholder_however_it_is_spelt(redactor):
    raw = chat(
        "I am Mia Castellan, on +44 20 7946 0958. My brother is Tomas Reyes.",
        "Thanks, Mia. I will ring (020) 7946-0958, and tell CASTELLAN and tomas.",
    )
    assert said(redactor.redact(raw)) == [
        "I am <PERSON_1>, on <PHONE_1>. My brother is <PERSON_2>.",
        "Thanks, <PERSON_1>. I will ring <PHONE_1>, and tell <PERSON_1> and <PERSON_2>.",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DOB 4 May 1979: 1979-05-04, May 4th, 1979, 04/05/79", "DOB {0}: {0}, {0}, {0}"),
        ("DOB 4 May 1979, order of 4 May 2026", "DOB {0}, order of 4 May 2026"),
        ("Kim@Example.org or kim at example dot org", "{0} or {0}"),
        ("12 Oak Street, Leeds LS1 4AB; yes, 12 oak st", "{0}; yes, {0}"),
        ("4111 1111 1111 1111 or 4111111111111111", "{0} or {0}"),
        ("José Núñez; Jose Nunez; Mr NUNEZ", "{0}; {0}; Mr {0}"),
    ],
)
def test_a_value_in_another_format_keeps_its_placeholder(redactor, text, expected):
    (redacted,) = redactor.redact_texts([text])
    assert redacted == expected.format(f"<{redactor.scan(text)[0].kind}_1>")


def test_phone_numbers_that_differ_in_one_digit_stay_apart(redactor):
    text = "212-555-0142, 312-555-0142, +1 212 555 0142"
    assert redactor.redact_texts([text]) == ["<PHONE_1>, <PHONE_2>, <PHONE_1>"]


def test_a_known_value_does_not_take_the_words_and_figures_that_resemble_it(redactor):
    raw = chat(
        '{"first_name": "Will", "pin": "2024"}',
        "Will you pay $2024 by 2024-05-01? It will do. Ask Will to type 2024.",
    )
    assert said(redactor.redact(raw))[1] == (
        "Will you pay $2024 by 2024-05-01? It will do. Ask <PERSON_1> to type <SECRET_1>."
    )


@pytest.mark.parametrize(
    "ordinary",
    [
        "c1",
        "42",
        "8310926033",
        "12345678901234567890123",
        "f0d2873b-t1-gpt-4o",
        "7c1e0b2a-a55d-453a-8046-1297901ea002",
        "chatcmpl-9XyZ3abCDef4GhIJ5kLmNop6QrStU",
        "825986711_374-788-0-414",
        "2026-01-05-000123",
        "late-refund",
    ],
)
def test_an_ordinary_id_stays(redactor, ordinary):
    assert redactor.redact(chat("Hello", id=ordinary)).id == ordinary


@pytest.mark.parametrize(
    "personal", ["kim@example.org", "+14155550132", "jane.doe", "chat_415-555-0132", "Maria Rossi"]
)
def test_a_personal_id_is_dropped(redactor, personal):
    assert redactor.redact(chat("Hello", id=personal)).id is None


@pytest.mark.parametrize("subject", ["u-8842x", "730155"])
def test_the_end_user_is_removed_wherever_it_stands(redactor, subject):
    raw = chat(f"See cust-{subject}.", subject=subject, id=f"{subject}/7", metadata={"a": subject})
    redacted = redactor.redact(raw)
    assert said(redacted) == ["See cust-<USERNAME_1>."]
    assert (redacted.id, redacted.metadata) == (None, {"a": "<USERNAME_1>"})


def test_metadata_keeps_its_numbers_unless_the_key_says_they_are_personal(redactor):
    metadata = {"phone": 4155550132, "latency_ms": 4155550, "a@example.org": 1, "A@example.org": 2}
    assert redactor.redact(chat("Hi", metadata=metadata)).metadata == {
        "phone": "<PHONE_1>",
        "latency_ms": 4155550,
        "<EMAIL_1>": 1,
        "<EMAIL_1> (4)": 2,
    }


def test_json_inside_strings_stays_valid_and_keeps_its_layout(redactor):
    def nested(name, pin):
        return json.dumps(
            {"body": json.dumps([json.dumps({"last_name": name, "pin": pin})])}, indent=1
        )

    redacted = redactor.redact_texts([nested("Núñez", 4471)])
    assert redacted == [nested("<PERSON_1>", "<SECRET_1>")]


leaves = st.sampled_from(TEXTS) | st.text(max_size=20) | st.integers() | st.none()
keys = st.sampled_from(["name", "phone", "pin", "address", "note", EMAIL])
documents = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(keys, inner) | inner.map(json.dumps)
    ),
    max_leaves=6,
)


@given(documents, st.booleans())
def test_any_json_stays_valid(redactor, document, escaped):
    (redacted,) = redactor.redact_texts([json.dumps([document, EMAIL], ensure_ascii=escaped)])
    assert json.loads(redacted)[1].startswith("<EMAIL_")


@given(st.lists(st.lists(st.sampled_from(TEXTS), max_size=3).map(" ".join), min_size=1, max_size=4))
def test_redacting_twice_changes_nothing(redactor, turns):
    once = said(redactor.redact(chat(*turns)))
    assert said(redactor.redact(chat(*once))) == once


def test_neither_batch_nor_thread_changes_a_result():
    raws = [chat(text) for text in TEXTS]
    together = Redactor(RedactionSettings()).redact_many(raws)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(Redactor(RedactionSettings()).redact, raws)) == together


def test_a_long_text_is_read_to_its_end(redactor):
    text = "and then Zorvath went on " * 400 + f"to meet Anneliese Vandersloot at {EMAIL}"
    (redacted,) = redactor.redact_texts([text])
    assert redacted.endswith("to meet <PERSON_2> at <EMAIL_1>")


def test_notes_share_the_placeholders_of_their_raw_conversation(redactor):
    raw = chat("Hi", "What is your PIN?", "4471")
    _, notes = redactor.redact_with_notes(raw, ["It repeated 4471", EMAIL])
    assert notes == ["It repeated <SECRET_1>", "<EMAIL_1>"]


def test_later_notes_are_numbered_after_the_conversation(redactor):
    stored = redactor.redact(chat("a@example.org or b@example.org"))
    notes = redactor.redact_texts([f"<EMAIL_1> is not {EMAIL}", EMAIL], after=stored)
    assert notes == ["<EMAIL_1> is not <EMAIL_3>", "<EMAIL_3>"]


def test_stricter_settings_keep_the_old_numbers():
    stored = Conversation(id="c", messages=(Message(role="user", content="<ID_2> has VIP-77"),))
    stricter = Redactor(RedactionSettings(patterns={"ID": r"VIP-\d+"}))
    assert stricter.redact_texts(said(stored)) == ["<ID_2> has <ID_3>"]


def test_a_scan_gives_places_in_the_text_as_written(redactor):
    text = '{"a": "<EMAIL_1>", "last_name": "N\\u00fa\\u00f1ez"}'
    assert redactor.scan_many([text, "Fine"]) == [[Finding("PERSON", 33, 48)], []]


def test_a_failure_rejects_one_record_and_quotes_none_of_it(monkeypatch):
    find = shapes.find

    def fragile(text, *arguments, **options):
        if EMAIL in text:
            raise ValueError(text)
        return find(text, *arguments, **options)

    monkeypatch.setattr(shapes, "find", fragile)
    redactor, bad = Redactor(RedactionSettings()), chat(EMAIL, line=2)
    good, rejected = redactor.redact_many([chat("Hello there"), bad])
    assert said(good) == ["Hello there"]
    assert isinstance(rejected, Rejection)
    assert str(rejected) == "log.jsonl, line 2: Redaction failed (ValueError)."
    with pytest.raises(RedactionFailed) as failed:
        redactor.redact(bad)
    assert failed.value.__context__ is None
    assert "marker" not in "".join(traceback.format_exception(failed.value))


def test_a_missing_recogniser_stops_everything(monkeypatch):
    monkeypatch.setattr(checksums, "NATIONAL_IDS", ("WithdrawnRecognizer",))
    with pytest.raises(Unavailable, match="WithdrawnRecognizer"):
        Redactor(RedactionSettings()).redact_many([chat("He gave 12345678Z")])
