import json
import re

import pytest

from curation.model.conversation import Message
from curation.redaction.rules import checksums, numbers
from tests.redaction.chats import chat, said
from tests.redaction.examples import EVERYDAY_LOGS, HARMLESS, PERSONAL

MARK = re.compile(r"«(\w+)\|(.*?)»", re.DOTALL)


@pytest.mark.parametrize("marked", PERSONAL)
def test_exactly_the_personal_part_is_replaced(redactor, marked):
    (redacted,) = redactor.redact_texts([MARK.sub(r"\2", marked)])
    assert re.sub(r"_\d+>", ">", redacted) == MARK.sub(r"<\1>", marked)
    assert redactor.scan(redacted) == []


@pytest.mark.parametrize("text", HARMLESS)
def test_text_without_personal_data_is_left_alone(redactor, text):
    assert redactor.redact_texts([text]) == [text]


@pytest.mark.parametrize("turns", EVERYDAY_LOGS, ids=range(len(EVERYDAY_LOGS)))
def test_everyday_logs_lose_exactly_their_personal_parts(redactor, turns):
    redacted = said(redactor.redact(chat(*(MARK.sub(r"\2", turn) for turn in turns))))
    assert [re.sub(r"_\d+>", ">", text) for text in redacted] == [
        MARK.sub(r"<\1>", turn) for turn in turns
    ]


@pytest.mark.parametrize(
    ("recogniser", "value"),
    [
        ("EsNif", "12345678Z"),
        ("EsNie", "X1234567L"),
        ("FiPersonalIdentityCode", "131052-308T"),
        ("ItFiscalCode", "RSSMRA85T10A562S"),
        ("KrRrn", "900101-1234568"),
        ("SePersonnummer", "811218-9876"),
        ("SgFin", "S1234567D"),
        ("UkNino", "AB123456C"),
        ("UkDrivingLicence", "MORGA657054SM9IJ"),
        ("InPan", "ABCPE1234F"),
        ("InAadhaar", "2341 2341 2346"),
        ("DeSocialSecurity", "65170839J003"),
    ],
)
def test_presidio_finds_national_ids_that_nothing_else_does(monkeypatch, recogniser, value):
    def kinds():
        return {finding.kind for finding in numbers.find(f"He gave {value} today")}

    assert "ID" in kinds()
    others = [name for name in checksums.NATIONAL_IDS if name != f"{recogniser}Recognizer"]
    monkeypatch.setattr(checksums, "NATIONAL_IDS", others)
    assert "ID" not in kinds()


@pytest.mark.parametrize("value", ["4111111111111112", "12345678A", "DE00370400440532013000"])
def test_a_bare_number_that_fails_its_checksum_stays(redactor, value):
    assert redactor.scan(f"He gave {value} today") == []


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("What is your PIN?", "0314", "<SECRET_1>"),
        ("What is your PIN?", "4410, and the order is 88213", "<SECRET_1>, and the order is 88213"),
        ("Could I have your account number?", "sure, 55120983", "sure, <ACCOUNT_1>"),
        ("Your account number, please?", "I only have order 55120983", None),
        ("May I have your name?", "it's zuberi", "it's <PERSON_1>"),
        ("May I have your name?", "Why do you need it?", None),
        ("What is your date of birth?", "2 March 1988", "<DOB_1>"),
        ("When do you want to travel?", "2 March 2027", None),
        ("What is your mother's maiden name?", "Cooper.", "<SECRET_1>."),
        ("Please confirm your address.", "Vestergade 4, Aarhus", "<ADDRESS_1>"),
        ("Please provide your user ID.", "It is kx_4471", "It is <USERNAME_1>"),
        ("What is the order number?", "4410", None),
    ],
)
def test_a_reply_is_read_with_its_question(redactor, question, reply, expected):
    assert said(redactor.redact(chat("Hello", question, reply)))[2] == (expected or reply)


def test_a_question_for_a_number_stays_open_for_some_turns(redactor):
    raw = chat(
        "Hi", "Your PIN?", "No idea", "Who is it for?", "Me", "Fine.", "Oh, it's 5380 or 9431"
    )
    assert said(redactor.redact(raw))[-1] == "Oh, it's <SECRET_1> or <SECRET_2>"


def test_every_public_case_of_a_known_fault_holds(redactor, corpus):
    cases = [json.loads(line) for line in (corpus / "pii/cases.jsonl").read_bytes().splitlines()]
    assert cases
    for case in cases:
        (redacted,) = redactor.redact_texts([case["text"]])
        assert not [value for value in case["gone"] if value in redacted]
        assert all(value in redacted for value in case["stay"])


def test_no_email_address_of_the_airline_logs_survives(redactor, corpus):
    lines = (corpus / "conversations/tau_airline.jsonl").read_bytes().splitlines()
    runs = [json.loads(line)["traj"] for line in lines]
    raws = [chat(*(Message(role=m["role"], content=m["content"] or "") for m in r)) for r in runs]
    redacted = " ".join(text for result in redactor.redact_many(raws) for text in said(result))
    assert "<EMAIL_1>" in redacted
    assert not re.search(r"\w@\w", redacted)
    assert "HAT069" in redacted
