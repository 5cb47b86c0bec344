"""A mark follows its text into later turns and copies, and holds the cases that quote it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.errors import Conflict
from curation.model.privacy import ErasureRequest
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.marks.fingerprints import Fingerprints, fingerprints_of, replaced_in
from curation.redaction.marks.marked_values import MarkedValue
from curation.store.privacy.removed_values import removed_values
from curation.workspace.conversations import import_logs
from curation.workspace.golden import describe_set, download_release, release
from curation.workspace.privacy import (
    confirm_mark,
    dismiss_mark,
    erase,
    mark_personal,
    pending_marks,
)
from curation.workspace.queues import flag_conversation
from curation.workspace.redaction import save_redaction_settings
from tests.builders import acting, label
from tests.golden.steps import approved, case, jsonl, lines_in, proposed, released
from tests.privacy.quoting import (
    TARGET,
    WORD,
    drafted,
    files_holding,
    released_case,
    reviewed,
    tables_holding,
)
from tests.sampling.chat_logs import chat, draw, logs

ASKED = f"The gate code is {WORD} today."
MORE = chat(None, f"Is {WORD.upper()} right?", "Yes.")["messages"]


def grown(first, **fields):
    return first | {"messages": [*first["messages"], *MORE]} | fields


def asked(goldsift):
    lines = map(json.loads, goldsift("logs", "export").out.splitlines())
    return [[m["content"] for m in each["messages"] if m["role"] == "user"] for each in lines]


FIRST = chat("a", ASKED, session_id="s")
LATER = {
    "same id": (chat("a", ASKED), grown(chat("a", ASKED))),
    "same thread": (FIRST, chat("b", f"Use {WORD}.", session_id="s")),
    "other id": (chat("a", ASKED), grown(chat("b", ASKED))),
    "no id": (chat(None, ASKED), grown(chat(None, ASKED))),
}


@pytest.mark.databases
@pytest.mark.parametrize("when", ["before the mark", "while it waits", "after it"])
@pytest.mark.parametrize("kind", LATER)
def test_marked_text_leaves_a_later_turn_whenever_that_arrives(context, goldsift, kind, when):
    first, later = LATER[kind]
    names = []
    import_logs(context, logs([first]), on_stored=lambda _, name: names.append(name))
    if when == "before the mark":
        import_logs(context, logs([later]))
    mark = mark_personal(context, names[0], WORD)
    if when == "while it waits":
        import_logs(context, logs([later]))
        assert (WORD in str(asked(goldsift)).lower(), pending_marks(context)[0]) == (False, 1)
    confirm_mark(context, mark)
    import_logs(context, logs([later]))
    assert (len(asked(goldsift)), pending_marks(context)[0]) == (2, 0)
    assert files_holding(context.folder) == set()


def test_dismissing_shows_it_again_in_every_turn(context, goldsift):
    import_logs(context, logs([FIRST, grown(FIRST, id="b")]))
    before = asked(goldsift)
    mark = mark_personal(context, "b", WORD)
    assert WORD not in str(asked(goldsift)).lower()
    dismiss_mark(context, mark)
    assert (asked(goldsift), pending_marks(context)[0]) == (before, 0)


@pytest.mark.parametrize("everywhere", [False, True])
def test_a_strangers_later_conversation_loses_it_only_if_all_did(context, goldsift, everywhere):
    import_logs(context, logs([FIRST]))
    confirm_mark(context, mark_personal(context, "a", WORD), everywhere=everywhere)
    draw(context, "q", logs([chat("z", f"{WORD}s, or one {WORD}?")]))
    assert asked(goldsift)[1] == [f"{WORD}s, or one {'<REMOVED_1>' if everywhere else WORD}?"]


def test_no_later_note_flag_or_old_case_brings_it_back(context):
    reviewed(context)
    exported = drafted(context, "old")
    confirm_mark(context, mark_personal(context, TARGET, WORD))
    label(context, "bo", TARGET, "flagged", note=f"I remember the {WORD}.")
    flag_conversation(context, chat(TARGET, f"My {WORD}!"), f"The {WORD} again.")
    with pytest.raises(Conflict, match="marked as personal and removed"):
        proposed(context, exported)
    assert tables_holding(context) == set()


def test_a_mark_that_revision_0003_confirmed_reaches_a_later_turn(context, goldsift):
    import_logs(context, logs([FIRST]))
    confirm_mark(context, mark_personal(context, "a", WORD))
    with context.database.writing() as tx:
        tx.execute(removed_values.delete())
    import_logs(context, logs([grown(FIRST)]))
    assert asked(goldsift)[1] == ["The gate code is <REMOVED_1> today.", "Is <REMOVED_1> right?"]


@pytest.fixture
def quoted(context):
    """The release of a case that quotes the word, and of one that does not."""
    reviewed(context)
    approved(context, case("other"))
    return released_case(context)


@pytest.mark.databases
@pytest.mark.parametrize("choice", [None, "keep"])
def test_a_curators_mark_waits_for_an_admin_and_holds_the_case(
    context, goldsift, quoted, tmp_path, choice
):
    outputs = jsonl(tmp_path / "o.jsonl", *({"id": n, "output": "?"} for n in ("kept", "other")))
    goldsift("gate", quoted, "--outputs", outputs, "--quote", "--report", tmp_path / "run.json")
    goldsift("runs", "add", tmp_path / "run.json")
    curator, mark = acting(context, "cy", role="curator"), mark_personal(context, TARGET, WORD)

    assert confirm_mark(curator, mark, approved_cases=choice).waits_for_admin
    assert [(m.id, m.confirmed_by) for m in pending_marks(context)[1]] == [(mark, "cy")]
    with pytest.raises(Conflict, match="cannot be dismissed"):
        dismiss_mark(curator, mark)
    with pytest.raises(Conflict, match="cannot be downloaded"):
        download_release(curator, "refunds", 1)
    made = release(curator, "refunds")
    assert (made.held, list(lines_in(made.path))) == (("kept",), ["other"])
    assert goldsift("runs", "review", 1).code == 0
    assert WORD not in goldsift("logs", "export").out
    assert "run-1-other" in goldsift("logs", "export").out
    assert "waits for an admin" in goldsift("audit").out

    assert confirm_mark(context, mark, approved_cases="erase").cases_erased
    assert (pending_marks(context)[0], describe_set(context, "refunds").held) == (0, [])
    assert files_holding(context.folder) == set()


def test_a_case_is_released_again_once_its_mark_is_dismissed_or_an_admin_keeps_it(context, quoted):
    mark = mark_personal(context, TARGET, WORD)
    assert list(lines_in(released(context))) == ["other"]
    dismiss_mark(context, mark)
    assert "A new release is due" in describe_set(context, "refunds").why_due
    mark = mark_personal(context, TARGET, WORD)
    confirm_mark(acting(context, "cy", role="curator"), mark)
    assert confirm_mark(context, mark, approved_cases="keep").cases_left == (("refunds", "kept"),)
    assert list(lines_in(released(context))) == ["kept", "other"]


def test_an_unconfirmed_mark_holds_no_case_of_another_conversation(context, quoted):
    approved(context, case("written", input="It ships tomorrow."))
    mark_personal(context, "c0", "ships")
    assert release(context, "refunds").held == ()


def test_a_case_stays_held_when_its_marks_conversation_is_erased_for_its_age(context, quoted):
    confirm_mark(acting(context, "cy", role="curator"), mark_personal(context, TARGET, WORD))
    erase(context, ErasureRequest(older_than=90))
    assert release(context, "refunds").held == ("kept",)
    erase(context, ErasureRequest(conversation=TARGET))
    assert "fruit" in lines_in(released(context, case("fruit", input=f"Is a {WORD} ripe?")))


def test_redacting_again_names_the_approved_cases_that_it_cannot_change(context, goldsift, quoted):
    stricter = RedactionSettings(always_remove=(WORD,))
    save_redaction_settings(context, stricter, replacing=context.settings.redaction)
    assert "refunds/kept" in goldsift("redaction", "again").out


WORDS = st.sampled_from(["Zed", "zed", "planned", "İpek", "ΟΔΟΣ", "4821-77-03", "山田", "x", "é"])
GAPS = st.sampled_from([" ", "  ", "\n", "-", "", "<PERSON_1>", "\u200b"])
TEXTS = st.lists(st.tuples(WORDS, GAPS).map("".join), min_size=1, max_size=8).map("".join)


@given(st.lists(WORDS, min_size=1, max_size=2).map(" ".join), TEXTS, st.booleans())
def test_a_fingerprint_removes_just_what_its_value_would(value, text, as_json):
    text = json.dumps({"said": text}) if as_json else text
    known = Fingerprints(b"key", fingerprints_of(b"key", [value]))
    assert known.removed_from_text(text) == MarkedValue([value]).removed_from_text(text)


@pytest.mark.parametrize(
    ("before", "after", "values"),
    [
        ("Ask Zed or Zed.", "Ask <A_1> or <A_1>.", ["Zed", "Zed"]),
        ('{"pin": 4821}', '{"pin": "<A_1>"}', ["4821"]),
        ("<B_1> met Zed", "<B_1> met <A_1>", ["<B_1>", "Zed"]),
        ("Something else.", "Ask <A_1>.", []),
    ],
)
def test_what_a_placeholder_replaced_is_found_by_lining_the_texts_up(before, after, values):
    assert [value for _, value in replaced_in(before, after)] == values
