import json

import pytest

from curation.errors import NotAllowed, TooOften
from curation.sampling.catalog.identity import subject_hash
from curation.store.access.accounts import insert_account
from curation.store.privacy.erasure_blocklist import add_to_blocklist
from curation.store.queues.flags import set_reason
from curation.store.queues.records import get_item, get_queue, set_closed
from curation.workspace.access import bearer_of, count_flag, create_token
from curation.workspace.conversations import import_logs
from curation.workspace.queues import flag_conversation, flag_stored, limit_reviewers
from curation.workspace.review import export_labels, release_items, resolving_status
from tests.builders import acting, conversation, hold_items, label, make_queue, store
from tests.sampling.chat_logs import bytes_on_disk, chat, logs, stored, write

pytestmark = pytest.mark.databases


def test_a_flag_is_redacted_with_its_reason_and_a_retry_adds_nothing(context):
    record, reason = chat(None, "I am ann@example.org"), "It was rude to ann@example.org"
    first, retry = (flag_conversation(context, record, reason) for _ in range(2))
    assert (first.added, retry.added, retry.id) == (True, False, first.id)
    flag_stored(context, first.id, "And to bo@example.org")
    (item,) = hold_items(context, "flagged", 5)
    assert item.flag_reason == "It was rude to <EMAIL_1>\n\nAnd to <EMAIL_2>"
    assert b"example.org" not in bytes_on_disk(context)


def test_flagging_a_stored_conversation_only_queues_it(context, goldsift, tmp_path):
    import_logs(context, logs([chat("a")]))
    result = goldsift("flag", write(tmp_path, [chat("a")]), "--reason", "Wrong", "--json")
    [receipt] = result.json["flags"]
    assert receipt.pop("message") == "It is flagged, and waits for a reviewer."
    assert receipt == {"id": "a", "queue": "flagged", "added": True, "outcome": "queued"}
    assert list(stored(context)) == ["a"]
    assert goldsift("flag", "--conversation", "b", "--reason", "Wrong").code == 2
    assert goldsift("flag", "--conversation", "a", "--reason", " ").code == 2


def test_a_flagged_file_names_its_left_out_text_and_tools_are_printed_without_codes(
    context, goldsift, tmp_path
):
    result = json.dumps({"inner": json.dumps({"size": "größer"})})
    record = chat("a") | {"task": {"goal": "The customer learns the return period."}}
    record["messages"].insert(1, {"role": "tool", "tool_call_id": "t", "content": result})
    path = write(tmp_path, [record])
    assert "task.goal: 1 text" in goldsift("flag", path, "--reason", "Wrong").err
    assert "größer" in goldsift("conversation", "show", "a").out
    assert "größer" in goldsift("preview", path).out
    for command in (["conversation", "show", "a"], ["preview", path]):
        assert goldsift(*command, "--json").json["messages"][1]["content"] == result


def flag(context, reason):
    return flag_stored(context, "c0", reason).outcome


def offered(context, reviewer):
    items = hold_items(acting(context, reviewer), "flagged")
    release_items(acting(context, reviewer), "flagged")
    return [(each.flag_reason, each.my_status) for each in items]


def test_a_new_reason_goes_to_someone_who_has_not_reviewed_the_conversation(context):
    make_queue(context, conversations=1, reviews=2)
    for reviewer in ("ann", "bob"):
        label(context, reviewer, "c0")
    assert [flag(context, each) for each in ("rude", "late")] == ["queued", "reason_added"]
    label(context, "ann", "c0", "flagged")
    before = [export_labels(context, each) for each in ("q", "flagged")]
    assert (flag(context, "late"), offered(context, "bob")) == ("duplicate", [])

    assert [flag(context, each) for each in ("wrong", "slow")] == ["reopened", "reason_added"]

    assert offered(context, "ann") == []
    assert offered(context, "bob") == [("rude\n\nlate\n\nwrong\n\nslow", None)]
    assert [export_labels(context, each) for each in ("q", "flagged")] == before
    assert resolving_status(context, "flagged").waiting == 1
    label(context, "bob", "c0", "flagged", {"tone": "no"}, reasons_seen=4)
    assert (resolving_status(context, "flagged").to_read, offered(context, "cy")) == (1, [])


@pytest.mark.parametrize("status", ["answered", "skipped"])
def test_a_new_reason_goes_back_to_the_only_reviewer(context, status):
    store(context, [conversation("c0")])
    flag(context, "rude")
    label(context, "ann", "c0", "flagged", status=status)

    flag(context, "late")

    assert offered(context, "ann") == [("rude\n\nlate", None)]
    label(context, "ann", "c0", "flagged")
    assert (resolving_status(context, "flagged").resolved, offered(context, "ann")) == (1, [])


def test_a_reason_that_came_after_the_card_fetched_the_item_is_still_seen(context):
    store(context, [conversation("c0")])
    flag(context, "rude")
    hold_items(acting(context, "ann"), "flagged")
    assert flag(context, "late") == "reason_added"

    label(context, "ann", "c0", "flagged", reasons_seen=1)

    assert offered(context, "ann") == [("rude\n\nlate", None)]


def test_a_flag_that_no_reviewer_will_see_says_so(context):
    store(context, [conversation("c0")])
    flag(context, "rude")
    with context.database.writing() as tx:
        set_closed(tx, get_queue(tx, "flagged"), context.now())
    assert flag(context, "late") == "closed"

    limit_reviewers(context, "flagged", ["ann"])
    with context.database.writing() as tx:
        insert_account(tx, "ann", "reporter", context.now())
    assert (
        flag_stored(acting(context, "ann", signed_in=True), "c0", "slow").outcome == "no_reviewer"
    )

    with context.database.writing() as tx:
        set_reason(tx, get_item(tx, get_queue(tx, "flagged"), "c0"), "rude " * 2000)
    receipt = flag_stored(acting(context, "ann", signed_in=True), "c0", "wrong")
    assert (receipt.outcome, "will not see" in receipt.message) == ("too_many_reasons", True)


def test_a_flag_cannot_bring_back_an_erased_person(context):
    with context.database.writing() as tx:
        add_to_blocklist(tx, [subject_hash(context.key, "u1")])
    with pytest.raises(NotAllowed, match="erased"):
        flag_conversation(context, chat("a", user_id="u1"), "Wrong")
    assert not stored(context)


def test_a_token_is_stored_hashed_keeps_to_its_role_and_can_be_revoked(context, goldsift):
    token = goldsift("token", "create", "shop", "--role", "reporter", "--json").json["token"]
    assert token.encode() not in bytes_on_disk(context)
    assert goldsift("token", "create", "Shop").code == 2
    with pytest.raises(NotAllowed):
        create_token(bearer_of(context, token), "mine", "admin")
    goldsift("token", "revoke", "shop")
    assert bearer_of(context, token) is None
    assert goldsift("token", "list", "--json").json["tokens"][0]["revoked_by"] == "lead"


def test_a_minutes_flags_may_come_at_once_and_no_more(context, clock):
    (context.folder / "goldsift.toml").write_text("[flags]\nper_minute = 6")
    shop, bank = (bearer_of(context, create_token(context, name, "reporter")) for name in "ab")
    for _ in range(6):
        count_flag(shop)
    clock.advance(seconds=20)
    with pytest.raises(TooOften, match="in 40 seconds"):
        count_flag(shop)
    count_flag(bank)
    clock.advance(seconds=40)
    count_flag(shop)
