"""An erasure takes all that is one person's, and nothing that is another's."""

import pyarrow.parquet as pq
import pytest

from curation.model.privacy import ErasureRequest
from curation.sampling.catalog.files import CatalogFiles
from curation.sampling.catalog.identity import spelling_hash
from curation.store.conversations.records import conversations
from curation.store.privacy.erasure_blocklist import add_to_blocklist
from curation.workspace.conversations import export_logs, import_logs, record_traffic
from curation.workspace.golden import comment, describe_set, show_proposal
from curation.workspace.privacy import confirm_mark, erase, mark_personal, preview_erasure
from tests.golden.steps import agreed, case, manifest_in, proposed, released
from tests.privacy.quoting import NEW, OLD, files_holding
from tests.sampling.chat_logs import chat, draw, ids, logs, stored

pytestmark = pytest.mark.databases

ASKED = "My greenhouse was flooded last night."


def longer(first, name, **fields):
    more = chat(None, f"What now, {name}?", "Wait.")["messages"]
    return {"id": name, "messages": [*first["messages"], *more]} | fields


def erased(context, **whose):
    return set(erase(context, ErasureRequest(**whose)).ids)


@pytest.mark.parametrize(
    "named",
    [
        {"user_id": "SHOP-77a"},
        {"customer_id": "shop-77A"},
        {"Member ID": "shop-77a"},
        {"customer": {"id": "shop-77a", "plan": "gold"}},
        {"metadata": {"customer": {"id": "Shop-77a"}}},
        {"user_id": "staff-1", "metadata": {"account_id": "shop-77a"}},
    ],
)
def test_an_end_user_is_found_in_any_letter_case_and_under_any_persons_key(context, named):
    others = [chat("b", user_id="shop-77b"), chat("c", metadata={"model": "shop-77a"})]
    import_logs(context, logs([chat("a", **named), *others]))
    assert erased(context, subject="shop-77a") == {"a"}
    later = logs([chat("d", customer_id="SHOP-77A"), chat("e", user_id="shop-77A")])
    assert import_logs(context, later).rejected == 2


def test_a_redacted_value_is_found_and_a_bare_number_is_not_another_kind_of_id(context):
    log = [
        chat("mail", user_id="u1", customer_email="Ines@example.org"),
        chat("user", user_id=17),
        chat("customer", customer_id=17),
        chat("account", account_id=17),
        chat("anothers", user_id=5, customer_id=17),
    ]
    import_logs(context, logs(log))
    assert erased(context, subject="ines@example.org") == {"mail"}
    assert erased(context, subject="17") == {"user", "customer"}


def test_an_end_users_thread_goes_with_them_and_stays_out(context):
    first = chat("a", ASKED, user_id="u1", session_id="s")
    before, after = chat("before", session_id="s"), longer(first, "after", session_id="s")
    import_logs(context, logs([before, first, after, chat("other", session_id="t")]))
    assert erased(context, subject="u1") == {"before", "a", "after"}

    new_thread = [chat("b", user_id="u1", session_id="n"), chat("c", session_id="n")]
    counts = import_logs(context, logs([chat("later", session_id="s"), *new_thread]))
    assert (counts.read, counts.rejected) == (3, 3)
    assert import_logs(context, logs([chat("d", session_id="n")])).rejected == 1
    assert (list(stored(context)), CatalogFiles(context.folder).traffic().num_rows) == (
        ["other"],
        1,
    )


def test_a_turn_is_found_when_only_the_catalog_knows_who_began_its_thread(context):
    first = chat("a", ASKED, user_id="u1", session_id="s")
    record_traffic(context, logs([first]))
    import_logs(context, logs([longer(first, "after", session_id="s")]))
    assert erased(context, subject="u1") == {"after"}


def test_in_a_thread_of_several_people_only_what_repeats_their_words_goes(context):
    first = chat("a", ASKED, user_id="u1", session_id="room")
    log = [
        first,
        longer(first, "repeats", session_id="room"),
        longer(first, "quotes", session_id="room", user_id="u2"),
        chat("anothers", session_id="room", user_id="u2"),
        chat("nobodys", session_id="room"),
    ]
    import_logs(context, logs(log))
    assert erased(context, subject="u1") == {"a", "repeats", "quotes"}
    assert import_logs(context, logs([chat("later", session_id="room")])).added == 1


def test_a_conversation_takes_the_turns_that_repeat_it_and_names_those_that_may(context):
    first = chat("a", ASKED, session_id="s")
    log = [first, longer(first, "b", session_id="s"), chat("apart", session_id="s")]
    import_logs(context, logs([*log, longer(first, "unlinked")]))
    report = erase(context, ErasureRequest(conversation="a"))
    assert (report.ids, report.look_alikes) == (("a", "b"), ("unlinked",))
    later = [longer(first, "c", session_id="s"), chat("also apart", session_id="s")]
    counts = import_logs(context, logs(later))
    assert (counts.rejected, counts.added) == (1, 1)


@pytest.mark.parametrize("whose", [{"conversation": "a"}, {"subject": "u1"}])
def test_other_people_who_said_the_same_are_still_imported_and_drawn(context, whose):
    def same(name, **fields):
        return chat(name, "How do I reset my password?", **{"timestamp": OLD} | fields)

    import_logs(context, logs([same("a", user_id="u1"), same("b", user_id="u2")]))
    assert erased(context, **whose) == {"a"}
    assert CatalogFiles(context.folder).traffic().num_rows == 1
    assert (
        import_logs(context, logs([same("c", user_id="u3"), same("d", timestamp=NEW)])).added == 2
    )
    assert sorted(ids(draw(context, "q"))) == ["b", "c", "d"]

    renamed = [same("x", user_id="u1", timestamp=NEW), same("y"), same(None, timestamp=None)]
    assert import_logs(context, logs(renamed)).rejected == 3
    assert import_logs(context, logs([same("a", timestamp=NEW)], source="shop")).rejected == 1


def test_a_conversation_without_an_id_leaves_the_catalog_too(context):
    import_logs(context, logs([chat(None, ASKED)]))
    assert erase(context, ErasureRequest(conversation=min(stored(context)))).catalog_rows == 1
    assert CatalogFiles(context.folder).traffic().num_rows == 0


def test_the_hashes_and_catalog_of_revision_0003_stay_in_force(context):
    import_logs(context, logs([chat("a", user_id="uSer-9")]))
    with context.database.writing() as tx:
        tx.execute(conversations.update().values(subject_hash=spelling_hash(context.key, "uSer-9")))
        add_to_blocklist(tx, [spelling_hash(context.key, "Gone-1")])
    for file in context.folder.glob("catalog/traffic-*"):
        pq.write_table(pq.read_table(file).drop_columns("thread_hash"), file)
    assert import_logs(context, logs([chat("b", user_id="Gone-1")])).rejected == 1
    assert erased(context, subject="user-9") == {"a"}
    assert CatalogFiles(context.folder).traffic().num_rows == 0


def test_an_end_user_who_was_not_noted_is_named_and_a_second_import_notes_them(context):
    log = logs([chat("a", customer_id="shop-77a"), chat("b", user_id="shop-77a")])
    import_logs(context, log)
    with context.database.writing() as tx:
        lost = {"subject_hash": None, "metadata": {"customer_id": "<ID_1>"}}
        tx.execute(conversations.update().filter_by(id="a").values(lost))
    assert preview_erasure(context, ErasureRequest(subject="shop-77a")).unknown_end_user == ("a",)
    assert import_logs(context, log).duplicate == 2
    assert erased(context, subject="shop-77a") == {"a", "b"}


@pytest.fixture
def shared_release(context):
    import_logs(context, logs([chat("c-9", f"{ASKED} 私は糖尿病です")]))
    gone = case("gone", input=ASKED, source={"kind": "conversation", "conversation": "c-9"})
    reason = "Late claims must be denied. One had a flooded greenhouse."
    proposal = proposed(context, gone, case("kept"), reason=reason, evidence=["c-9", "the policy"])
    for said in ("The 70 days are right.", "In c-9 she is ill. Both look good.", "糖尿病の件"):
        comment(context, proposal.id, said)
    agreed(context, proposal)
    return released(context)


def test_a_proposals_other_cases_keep_their_reason_and_comments(context, shared_release):
    erased(context, conversation="c-9")
    shown, reason = show_proposal(context, "p1"), "Late claims must be denied. One had a (erased)."
    assert shown.proposal.latest.reason == reason
    assert shown.proposal.latest.evidence == ("(erased)", "the policy")
    comments = ["The 70 days are right.", "(erased) Both look good.", "(erased)の件"]
    assert [each.text for each in shown.comments] == comments
    assert manifest_in(shared_release)["proposals"][0]["reason"] == reason
    assert files_holding(context.folder, "greenhouse") == set()


def test_a_set_counts_what_is_left_and_says_that_a_release_is_due(
    context, goldsift, shared_release
):
    assert not describe_set(context, "refunds").release_due
    assert "release is then due" in goldsift("erase", "--conversation", "c-9", "--yes").out
    summary, listed = describe_set(context, "refunds"), goldsift("golden", "list", "--json")
    assert summary.cases_in(summary.releases[0]) == "1 case and 1 erased"
    assert [listed.json["sets"][0][n] for n in ("active", "erased", "release_due")] == [1, 1, True]
    assert "A new release is due" in listed.err
    released(context)
    assert goldsift("golden", "list").err == ""


@pytest.mark.parametrize(
    "metadata",
    [
        {"agent_email": "kim@example.org"},
        {"recipient": {"email": "kim@example.org"}},
        {"account_manager": {"email": "kim@example.org"}},
        {"owner": "kim@example.org"},
        {"referrer_user_id": "kim@example.org"},
    ],
)
def test_erasing_an_agent_leaves_the_customers_whom_she_served(context, metadata):
    served = [chat("b", user_id="u2", metadata=metadata), chat("c", metadata=metadata)]
    import_logs(context, logs([chat("a", user_id="kim@example.org"), *served]))
    report = erase(context, ErasureRequest(subject="kim@example.org"))
    assert (report.ids, report.named_in) == (("a",), ("b", "c"))
    assert import_logs(context, logs([chat("d", user_id="u3", metadata=metadata)])).added == 1


def test_every_key_that_erasure_matches_is_refused_afterwards(context):
    name = "kim@example.org"
    keys = [{"user": {"email": name}}, {"email": name}, {"account_id": name}, {"uid": name}]
    keys += [{"customer_email": name.upper()}, {"context": {"customer": {"id": name}}}]
    import_logs(context, logs([chat(f"a{n}", metadata=each) for n, each in enumerate(keys)]))
    assert len(erased(context, subject=name)) == len(keys)
    later = [chat(f"b{n}", user_id=f"anon-{n}", metadata=each) for n, each in enumerate(keys)]
    assert import_logs(context, logs(later)).rejected == len(keys)


def confirmed(context, conversation_id, word):
    confirm_mark(context, mark_personal(context, conversation_id, word))


def test_a_confirmed_mark_outlasts_erasure_by_age(context):
    first = chat("a", ASKED, user_id="u1", session_id="s", timestamp=OLD)
    import_logs(context, logs([first]))
    confirmed(context, "a", "greenhouse")
    erase(context, ErasureRequest(older_than=1))
    import_logs(context, logs([longer(first, "a", session_id="s", timestamp=OLD)]))
    assert (list(stored(context)), files_holding(context.folder, "greenhouse")) == (["a"], set())


def test_a_mark_reaches_a_regenerated_reply_and_the_end_users_other_conversations(context):
    prompted = chat("prompted", ASKED)
    prompted["messages"].insert(0, {"role": "system", "content": "Be brief."})
    log = [chat("a", ASKED, user_id="u1"), chat("again", ASKED, "Oh dear."), prompted]
    log += [chat("own", "Is the greenhouse insured?", user_id="u1")]
    import_logs(context, logs([*log, chat("stranger", "Do you sell a greenhouse?")]))
    confirmed(context, "a", "greenhouse")
    import_logs(context, logs([chat("later", "About that greenhouse.", user_id="u1")]))
    holding = [each.id for each in export_logs(context) if "greenhouse" in each.model_dump_json()]
    assert holding == ["stranger"]
