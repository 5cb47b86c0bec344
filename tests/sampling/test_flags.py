import pytest

from curation.errors import NotAllowed, TooOften
from curation.sampling.catalog.identity import subject_hash
from curation.store.privacy.erasure_blocklist import add_to_blocklist
from curation.workspace.access import bearer_of, count_flag, create_token
from curation.workspace.conversations import import_logs
from curation.workspace.queues import flag_conversation, flag_stored
from tests.builders import hold_items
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
    assert result.json == {"flags": [{"id": "a", "queue": "flagged", "added": True}]}
    assert list(stored(context)) == ["a"]
    assert goldsift("flag", "--conversation", "b", "--reason", "Wrong").code == 2
    assert goldsift("flag", "--conversation", "a", "--reason", " ").code == 2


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
