"""Adding a word to `never_remove`, and importing again."""

import pytest

from curation.model.redaction_settings import RedactionSettings
from curation.store.conversations.records import get_conversation
from curation.workspace.conversations import import_logs
from curation.workspace.privacy import confirm_mark, dismiss_mark, mark_personal, redact_again
from curation.workspace.redaction import save_redaction_settings
from curation.workspace.review import open_item
from tests.builders import acting, label
from tests.privacy.quoting import all_rows, tables_holding
from tests.sampling.chat_logs import chat, draw, logs, write

pytestmark = pytest.mark.databases

ASKED = "Sophie told Maria Rossi of the kumquat."
LOG = [chat("a", ASKED, "Sophie is sorry.", thread_id="t", metadata={"bot": "Sophie"}), chat("b")]


def save(context, **settings):
    replacing = context.settings.redaction
    save_redaction_settings(context, RedactionSettings(**settings), replacing=replacing)


def stored(context, name="a"):
    with context.database.reading() as tx:
        return get_conversation(tx, name)


def asked(context):
    return stored(context).messages[0].content


def test_the_word_comes_back_and_answers_and_numbers_stay(context, goldsift, tmp_path):
    draw(context, "q", logs(LOG))
    label(context, "ann", "a", note="<PERSON_2> was misled.")
    assert asked(context) == "<PERSON_1> told <PERSON_2> of the kumquat."
    save(context, never_remove=("Sophie",))
    redact_again(context)
    before = all_rows(context)
    assert goldsift("import", write(tmp_path, LOG), "--json").json == {
        "read": 2,
        "added": 0,
        "duplicate": 2,
        "rejected": 0,
        "repaired": 1,
    }
    assert asked(context) == "Sophie told <PERSON_2> of the kumquat."
    assert stored(context).metadata["bot"] == "Sophie"
    assert all(all_rows(context)[table] == before[table] for table in ("labels", "items"))
    item = open_item(acting(context, "ann"), "q", "a")
    assert item.transcript["messages"][1]["content"] == "Sophie is sorry."
    assert import_logs(context, logs(LOG)).repaired == 0


def test_nothing_else_comes_back(context):
    save(context, always_remove=("kumquat",))
    import_logs(context, logs(LOG))
    save(context, never_remove=("Sophie",), kinds={"PERSON": False})
    import_logs(context, logs(LOG))
    assert asked(context) == "Sophie told <PERSON_2> of the <REMOVED_1>."


@pytest.mark.parametrize("decide", [confirm_mark, dismiss_mark])
def test_a_mark_waits_on_through_a_repair(context, decide):
    import_logs(context, logs(LOG))
    mark = mark_personal(context, "a", "kumquat")
    save(context, never_remove=("Sophie",))
    import_logs(context, logs(LOG))
    assert asked(context) == "Sophie told <PERSON_2> of the <REMOVED_1>."
    decide(context, mark)
    end = "kumquat" if decide is dismiss_mark else "<REMOVED_1>"
    assert asked(context) == f"Sophie told <PERSON_2> of the {end}."


def test_confirmed_text_stays_out_though_it_is_allowed(context):
    import_logs(context, logs(LOG))
    confirm_mark(context, mark_personal(context, "a", "kumquat"))
    save(context, never_remove=("Sophie", "kumquat"))
    assert import_logs(context, logs(LOG)).repaired == 1
    assert tables_holding(context) == set()


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_a_mark_on_another_turn_keeps_the_allowed_word_hidden(context, is_confirmed):
    import_logs(context, logs(LOG))
    save(context, never_remove=("Sophie",))
    import_logs(context, logs([chat("later", "Is Sophie there?", thread_id="t")]))
    mark = mark_personal(context, "later", "Sophie")
    if is_confirmed:
        confirm_mark(context, mark)
    import_logs(context, logs(LOG))
    assert "Sophie" not in stored(context).model_dump_json()
    if not is_confirmed:
        dismiss_mark(context, mark)
        assert asked(context).startswith("Sophie told")
