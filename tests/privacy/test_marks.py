import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation.errors import Conflict, NotAllowed
from curation.model.people import Actor
from curation.model.search import Search
from curation.redaction.marks.marked_values import ConversationText
from curation.workspace import create_workspace
from curation.workspace.conversations import export_logs, reveal_answers, search_conversations
from curation.workspace.judges import run_judge
from curation.workspace.privacy import (
    confirm_mark,
    dismiss_mark,
    mark_personal,
    pending_marks,
    reach_of_mark,
)
from curation.workspace.queues import flag_stored
from curation.workspace.review import earlier_items, open_item
from tests.builders import acting, conversation, label, make_queue, store
from tests.golden.steps import agreed, lines_in
from tests.privacy.quoting import (
    TARGET,
    WORD,
    all_rows,
    files_holding,
    judged,
    proposed_case,
    released_case,
    reviewed,
    tables_holding,
)

pytestmark = pytest.mark.databases


def replies(context):
    return {each.id: each.messages[-1].content for each in export_logs(context)}


def test_marked_text_is_hidden_at_once_wherever_the_conversation_is_read(
    context, client, goldsift, server
):
    reviewed(context)
    judged(context, server)
    sent = client.post("/api/marks", json={"queue": "q", "conversation_id": TARGET, "text": WORD})
    assert sent.json() == {"mark": 1}

    server.bodies.clear()
    run_judge(context, "j", "flagged")
    make_queue(context, "more", [conversation("m1")])
    run_judge(context, "j", "more")
    ann = acting(context, "ann")
    seen = [
        open_item(ann, "q", TARGET),
        open_item(ann, "flagged", TARGET),
        earlier_items(ann, "q"),
        search_conversations(context, Search()),
        reveal_answers(context, TARGET),
        goldsift("logs", "export"),
        goldsift("labels", "export", "--queue", "q"),
        server.bodies,
    ]
    assert [(WORD in str(each), "<REMOVED_1>" in str(each)) for each in seen] == [(False, True)] * 8
    assert search_conversations(context, Search(text=WORD)).matches == 0
    assert "marks" not in tables_holding(context)


def test_dismissing_brings_back_exactly_what_was_there_and_keeps_what_came_since(context):
    reviewed(context)
    before = all_rows(context, "marks")
    dismiss_mark(context, mark_personal(context, TARGET, WORD.upper()))
    assert all_rows(context, "marks") == before

    mark = mark_personal(context, TARGET, WORD)
    flag_stored(context, TARGET, "And it was late.")
    dismiss_mark(context, mark)
    reason = open_item(context, "flagged", TARGET).flag_reason
    assert reason == f"It lied about the {WORD}.\n\nAnd it was late."
    with pytest.raises(Conflict, match="lead has already dismissed"):
        confirm_mark(context, mark)


def test_confirming_removes_it_from_all_that_quotes_it_and_from_the_files(
    context, goldsift, server
):
    reviewed(context)
    judged(context, server)
    proposal = proposed_case(context)
    mark = mark_personal(context, TARGET, WORD)
    with pytest.raises(Conflict, match="mark"):
        agreed(context, proposal)
    assert WORD in goldsift("marks", "list").out

    assert goldsift("marks", "confirm", mark).code == 0
    assert files_holding(context.folder) == set()
    assert replies(context)[TARGET] == "The <REMOVED_1> was refunded."
    assert pending_marks(context) == (0, [])
    assert goldsift("rate", "--queue", "q", "--json").json["questions"]["task"]["labelled"] == 4


def test_approved_cases_that_quote_it_need_an_admins_word(context, goldsift):
    reviewed(context)
    release = released_case(context)
    mark = mark_personal(context, TARGET, WORD)
    assert reach_of_mark(context, mark).cases == (("refunds", "kept"),)
    before = all_rows(context)
    assert goldsift("marks", "confirm", mark).code == 2
    with pytest.raises(NotAllowed):
        confirm_mark(acting(context, "cy", role="curator"), mark, approved_cases="erase")
    assert all_rows(context) == before

    assert goldsift("marks", "confirm", mark, "--approved-cases", "erase").code == 0
    assert ("erased" in lines_in(release)["kept"], files_holding(context.folder)) == (True, set())
    assert goldsift("golden", "verify", release).code == 0


@pytest.mark.parametrize("everywhere", [False, True])
def test_other_conversations_lose_it_only_when_asked(context, everywhere):
    texts = [f"A {WORD}.", f"<REMOVED_1> and {WORD.title()}", f"Hidden {WORD}.", "Nothing."]
    make_queue(context, conversations=[conversation(f"c{n}", t) for n, t in enumerate(texts)])
    label(context, "ann", "c3", note=f"Not like the {WORD}.")
    mark, _ = (mark_personal(context, name, WORD) for name in ("c0", "c2"))
    assert reach_of_mark(context, mark, everywhere=True).other_conversations == 3
    confirm_mark(context, mark, everywhere=everywhere)
    assert replies(context)["c1"] == ("<REMOVED_1> and <REMOVED_2>" if everywhere else texts[1])
    assert bool(files_holding(context.folder)) == bool(pending_marks(context)[0]) != everywhere


@pytest.mark.parametrize(
    ("reply", "selected", "left"),
    [
        ("Ask **Zed** Quill now.", "Zed Quill", "Ask **<REMOVED_1> now."),
        ("Ask Zed Quill now.", "ed Quil", "Ask <REMOVED_1> now."),
        ("- Zed\n- Quill", "Zed\nQuill", "- <REMOVED_1>\n- <REMOVED_1>"),
        ("Zed <PERSON_1> Quill", "Zed <PERSON_1> Quill", "<REMOVED_1> <PERSON_1> <REMOVED_1>"),
        (json.dumps({"to": "Zoë Ng"}), "Zoë Ng", '{"to": "<REMOVED_1>"}'),
        (json.dumps({"pin": 48213}), "48213", '{"pin": "<REMOVED_1>"}'),
        ("Ann is planning.", "Ann", "<REMOVED_1> is planning."),
        ("Ｚｅｄ and Z\u200bed", "Zed", "<REMOVED_1> and <REMOVED_1>"),
        ("İpek Straße 5", "İpek Straße 5", "<REMOVED_1>"),
    ],
)
def test_a_selection_is_found_as_the_screen_showed_it(context, reply, selected, left):
    store(context, [conversation("c0", reply)])
    mark = mark_personal(context, "c0", selected)
    assert replies(context)["c0"] == left
    confirm_mark(context, mark)
    assert replies(context)["c0"] == left


def test_a_mark_that_an_earlier_version_stored_points_at_the_same_words():
    """Places are stored. Changing how text is cut or decoded needs a migration of them."""
    reply = json.dumps({"to": ["<EMAIL_1>", 12], "raw": json.dumps({"é": "Ｚed &amp; Quill"})})
    reading = ConversationText(conversation("c0", f"Sent: {reply} Done."))
    assert reading.at([(50, 55)]) == ("Quill",)


WORDS = ["alpha", "beta", "gamma", "delta", "omega"]
SPANS = st.tuples(st.integers(0, 4), st.integers(1, 3)).map(lambda at: WORDS[at[0] : sum(at)])


@settings(max_examples=15)
@given(st.lists(st.tuples(SPANS, st.booleans()), min_size=1, max_size=3), st.randoms())
def test_overlapping_marks_hide_and_remove_just_their_words(tmp_path_factory, marked, chance):
    context = create_workspace(tmp_path_factory.getbasetemp() / "overlaps", Actor(name="lead"))
    name = f"c{len(replies(context))}"
    store(context, [conversation(name, " ".join(WORDS))])
    marks = {mark_personal(context, name, " ".join(w)): (w, keep) for w, keep in marked}
    gone = set()
    while marks:
        hidden = gone.union(*(words for words, _ in marks.values()))
        assert {*replies(context)[name].split()} & {*WORDS} == {*WORDS} - hidden
        words, confirmed = marks.pop(mark := chance.choice(sorted(marks)))
        if mark in {each.id for each in pending_marks(context)[1]}:
            (confirm_mark if confirmed else dismiss_mark)(context, mark)
            gone |= set(words) if confirmed else set()
    assert {*replies(context)[name].split()} & {*WORDS} == {*WORDS} - gone
    context.database.close()


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"text": "Zebulon"}, 400),
        ({"text": " <PERSON_1> "}, 400),
        ({"text": "Zebulon" * 1000}, 400),
        ({"text": ["Zebulon"]}, 400),
        ({"conversation_id": "Zebulon\ud800"}, 404),
        ({"queue": "theirs"}, 403),
    ],
)
def test_a_bad_mark_is_refused_without_quoting_it(context, client, changes, status):
    make_queue(context)
    make_queue(context, "theirs", reviewers=("ann",))
    before = all_rows(context)
    body = json.dumps({"queue": "q", "conversation_id": "c0", "text": "ships"} | changes)
    reply = client.post("/api/marks", content=body)
    assert (reply.status_code, "Zebulon" in reply.text, all_rows(context)) == (
        status,
        False,
        before,
    )


def test_a_reviewer_marks_in_their_queue_and_neither_sees_nor_decides_marks(context):
    make_queue(context)
    ann = acting(context, "ann", role="reviewer")
    mark = mark_personal(ann, "c0", "ships", queue="q")
    for refused in (
        pending_marks,
        lambda a: dismiss_mark(a, mark),
        lambda a: confirm_mark(a, mark),
    ):
        with pytest.raises(NotAllowed):
            refused(ann)
    with pytest.raises(NotAllowed):
        mark_personal(ann, "c0", "order")


def test_confirming_again_clears_the_files_that_an_interrupted_run_left(context, monkeypatch):
    reviewed(context)
    mark = mark_personal(context, TARGET, WORD)
    with monkeypatch.context() as patched:
        patched.setattr(type(context.database), "purge_deleted", lambda self: False)
        confirm_mark(context, mark)
    assert files_holding(context.folder)
    with pytest.raises(Conflict, match="already confirmed"):
        confirm_mark(context, mark)
    assert files_holding(context.folder) == set()
