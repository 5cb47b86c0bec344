import pytest

from curation.errors import BadInput, RedactionFailed
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.custom import custom_rules
from curation.redaction.redactor import Redactor


def redacted(text, **settings):
    return Redactor(RedactionSettings(**settings)).redact_texts([text])[0]


def test_a_pattern_names_its_placeholder_and_may_keep_its_context():
    patterns = {"loyalty card": r"LC-\d+", "LOCKER": r"locker (?P<value>\d+)"}
    assert redacted("LC-12, locker 7", patterns=patterns) == "<LOYALTY_CARD_1>, locker <LOCKER_1>"


def test_a_pattern_never_eats_a_placeholder():
    assert redacted("<EMAIL_1> 22", patterns={"ANY": r"\S+"}) == "<EMAIL_1> <ANY_1>"


def test_words_are_always_removed_whole_and_in_any_case():
    text = "PROJECT  heron is no heronry, and C++ is no C"
    assert redacted(text, always_remove=("Project Heron", "heron", "C++")) == (
        "<REMOVED_1> is no heronry, and <REMOVED_2> is no C"
    )


def test_a_word_that_is_never_removed_does_not_shield_an_email_address():
    text = "Julia says help@example.org or julia@example.org"
    kept = redacted(text, never_remove=("julia", "help@example.org"))
    assert kept == "Julia says help@example.org or <EMAIL_1>"


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("ip", "<PERSON_1> at 203.0.113.9, <EMAIL_1>"),
        ("PERSON", "Maria Rossi at <IP_1>, <EMAIL_1>"),
        ("EMAIL", "<PERSON_1> at <IP_1>, maria.rossi@example.org"),
    ],
)
def test_a_kind_can_be_turned_off(kind, expected):
    text = "Maria Rossi at 203.0.113.9, maria.rossi@example.org"
    assert redacted(text, kinds={kind: False}) == expected


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"patterns": {"A": "("}}, "not a regular expression"),
        ({"patterns": {"A": "x*"}}, "matches empty text"),
        ({"patterns": {"A": "\bx"}}, "single quotes"),
        ({"patterns": {"A1": "x"}}, "letters and underscores"),
        ({"kinds": {"EMAILS": False}}, "Choose from ACCOUNT"),
    ],
)
def test_a_bad_setting_is_explained(settings, cause):
    with pytest.raises(BadInput, match=cause):
        Redactor(RedactionSettings(**settings))


def test_a_pattern_that_runs_out_of_time_fails_the_text(monkeypatch):
    monkeypatch.setattr(custom_rules, "PATTERN_SECONDS", 0.01)
    with pytest.raises(RedactionFailed, match="SLOW ran out of time"):
        redacted("a" * 60 + "!", patterns={"SLOW": r"(a|aa)+$"})
