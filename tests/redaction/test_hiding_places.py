"""Personal values in the places where a rule for the plain value would not look."""

import re

import pytest

from curation.model.conversation import Message
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.redactor import Redactor
from curation.redaction.rules import numbers, positions
from tests.redaction.chats import chat, said

MARK = re.compile(r"«(\w+)\|(.*?)»")
UUID = "7c2e90aa-41d3-4b6f-acc8-52f1a09e7d34"


def unnumbered(text):
    return re.sub(r"_\d+>", ">", text)


@pytest.mark.parametrize(
    "marked",
    [
        "ring me on«PHONE|646-555-0138» tonight",
        "it is «PHONE|646-555-0138»thanks",
        "mobile«PHONE|+44 7700 900417»or email",
        "try«PHONE|(646) 555-0138»please",
        "TEL«PHONE|020 7946 0321»",
        "sms-«PHONE|646-555-0138»",
        "pay with«CARD|4012888888881881» today",
        "use «CARD|4012 8888 8888 1881»exp12/29",
        "the «CARD|4012-8888-8888-1881»-card",
        "VISA«CARD|4012888888881881»",
        "it came from «IP|::ffff:198.51.100.23» again",
        "peer [«IP|0:0:0:0:0:ffff:198.51.100.23»]:8443",
        "via «IP|64:ff9b::198.51.100.23», or host:«IP|2001:db8::5e21»",
        "at 10:30:45:«IP|198.51.100.23»",
        '{"first": "«PERSON|Wren»", "last": "«PERSON|Baker»", "plan": "Gold"}',
        '{"given": ["«PERSON|Ines»"], "family": "«PERSON|Okonkwo-Ferris»"}',
        '{"first": "«PERSON|An»", "last": "«PERSON|Le»", "last_nm": "«PERSON|Price»"}',
        '{"lname": "«PERSON|young»"}',
        '{"last": "«PERSON|Thackeray»"}',
        '{"family": "«PERSON|Green»", "email": "«EMAIL|g@example.org»"}',
        '{"fn": "«PERSON|ines»", "ln": "«PERSON|de la Vega»"}',
        "last,first,team\n«PERSON|Baker»,«PERSON|Wren»,Sales",
        "GET /people?first=«PERSON|wren»&last=«PERSON|baker»&page=2",
        "<lname>«PERSON|Baker»</lname>",
        "pick me up from «GPS|-33.856784», «GPS|151.215297» please",
        "I am at «GPS|6.5244», «GPS|3.3792»",
        "https://maps.example.org/@«GPS|40.689247»,«GPS|-74.044502»,17z",
        "https://example.org/pin?mlat=«GPS|40.6892»&mlon=«GPS|-74.0445»",
        "https://example.org/?q=«GPS|40.689247»%2C«GPS|-74.044502»",
        "geo:«GPS|40.689»,«GPS|-74.044»",
        "it reads «GPS|40°41'21.3\"N 74°02'40.2\"W» here",
        "it reads «GPS|40.6892° N, 74.0445° W» here",
        "it reads «GPS|N 40° 41.355 W 074° 02.670» here",
        '{"pickupLat": "«GPS|40.6892»", "coordinates": ["«GPS|-74.0445»", "«GPS|40.689247»"]}',
        "stop,lat,lng\n1,«GPS|40.6892»,«GPS|-74.0445»",
        "I am «PERSON|Ines Thackeray» of «USERNAME|inesthackeray».com, or «USERNAME|ithackeray»",
        "I am «PERSON|Ines Thackeray», see www.«USERNAME|thethackeraystudio».org",
        "My name is «PERSON|Mark Green». Try «USERNAME|mgreen», «USERNAME|markgreen»77, evergreen",
        f"user id: «USERNAME|{UUID}»",
        '{"ani": "«PHONE|6465550138»", "item_id": "6465550177"}',
    ],
)
def test_the_whole_value_goes_and_nothing_else(redactor, marked):
    (redacted,) = redactor.redact_texts([MARK.sub(r"\2", marked)])
    assert unnumbered(redacted) == MARK.sub(r"<\1>", marked)
    assert redactor.scan(redacted) == []


@pytest.mark.parametrize(
    "text",
    [
        f"Task {UUID} failed.",
        "Task 40128888-8888-1881-cc12-646555013812 failed.",
        "bound to ::ffff:127.0.0.1",
        '{"first": "/items?page=1", "last": "/items?page=9"}',
        '{"first": "Monday", "last": "Friday"}',
        '{"family": "Rosaceae", "run": {"last": "pending"}}',
        "First: open the app. Last: close it.",
        '{"from": 1767225600, "to": 1767312000}',
    ],
)
def test_look_alikes_stay(redactor, text):
    assert redactor.redact_texts([text]) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "order646-555-0138 or INV-646-555-0138",
        "commit ab4012888888881881fe and key zq4012888888881881xk29df",
        "scores 0.9132, 0.8741 and the interval [1.2345, 2.3456]",
        "[12.3456, 45.6789, 33.1234, 21.9876]",
        "the loss is at 1.2345, 0.8812",
        "lat=40.7&lon=-74.0",
    ],
)
def test_codes_and_figures_are_no_numbers_or_positions(text):
    assert [*numbers.find(text), *positions.find(text)] == []


def test_metadata_loses_positions_and_bare_phone_numbers(redactor):
    personal = {"latitude": 40.689247, "lng": -74.0445, "caller": 6465550138}
    personal |= {"line": "447400123456", "session_id": "whatsapp:16465550139"}
    harmless = {"order_id": "6465550140", "total_duration": 6465550141, "created": "1767225600"}
    redacted = redactor.redact(chat("Is 6465550138 yours?", metadata=personal | harmless))
    kinds = [unnumbered(redacted.metadata[key]) for key in personal]
    assert kinds == ["<GPS>", "<GPS>", "<PHONE>", "<PHONE>", "<PHONE>"]
    assert {key: redacted.metadata[key] for key in harmless} == harmless
    assert said(redacted) == ["Is <PHONE_1> yours?"]


@pytest.mark.parametrize(
    ("name", "is_kept"),
    [
        ("6465550138", False),
        ("447400123456", False),
        ("sms_6465550138_1767225600", False),
        ("1767225600123", True),
        ("ticket-6465550138", True),
        ("7c2e90aa-41d3-4b6f-9cc8-447400123456", True),
    ],
)
def test_a_phone_number_is_dropped_as_an_id(redactor, name, is_kept):
    assert redactor.redact(chat("Hello", id=name)).id == (name if is_kept else None)


def test_an_allowed_product_name_frees_no_customer():
    redactor = Redactor(RedactionSettings(never_remove=("Sophie",)))
    record = Message(role="tool", content='{"first_name": "Sophie", "bot": "Sophie"}')
    turns = "Is Sophie a bot? My name is Sophie.", "My name is Sophie.", "Ask Sophie Lindqvist."
    assert list(map(unnumbered, said(redactor.redact(chat(*turns, record))))) == [
        "Is Sophie a bot? My name is <PERSON>.",
        "My name is Sophie.",
        "Ask <PERSON>.",
        '{"first_name": "<PERSON>", "bot": "Sophie"}',
    ]


@pytest.mark.parametrize(
    "turns",
    [
        ["Ich heiße Julia und habe eine Frage.", "Hallo Julia."],
        ["Меня зовут Julia, где заказ?"],
        ["我叫Julia，订单没到"],
        ["me llamo Julia y no llega mi paquete"],
        ["Hi, this is Julia, where is my parcel?"],
        ["Julia here, where is my parcel?"],
        ["My name is Julia Moreau.", "Hello Julia."],
        ["Je m'appelle Julia Moreau.", "Bonjour Julia."],
        ["my password is Julia"],
        ["Hello", "What is your name?", "Julia", "Thank you, Julia."],
        ["Hallo", "Wie ist denn Ihr Vorname?", "Julia"],
        ['{"customer_name": "Julia"}'],
        ['{"vorname": "Julia"}'],
    ],
)
def test_an_allowed_word_is_removed_where_it_is_a_persons_own(turns):
    redactor = Redactor(RedactionSettings(never_remove=("Julia",)))
    assert "Julia" not in " ".join(said(redactor.redact(chat(*turns))))


def test_an_allowed_word_stays_in_any_language_where_nobody_bears_it():
    redactor = Redactor(RedactionSettings(never_remove=("Julia",)))
    turns = ["Hallo Julia, wo ist mein Paket?", "Ich bin Julia. Julia hilft Ihnen gern.", "Julia?"]
    assert said(redactor.redact(chat(*turns))) == turns
