import pytest

from curation.errors import BadInput, Conflict, NotAllowed
from curation.model.redaction_settings import RedactionSettings
from curation.workspace.privacy import dismiss_mark, mark_personal, redact_again
from curation.workspace.redaction import save_redaction_settings, settings_in_use, try_redaction
from curation.workspace.review import open_item
from tests.builders import acting
from tests.golden.steps import case, proposed
from tests.privacy.quoting import TARGET, WORD, all_rows, files_holding, judged, reviewed

pytestmark = pytest.mark.databases

STRICTER = RedactionSettings(patterns={"FRUIT": r"kum\w+"})
EDITED = """\
# Our settings.
[redaction]
always_remove = [
  "Falcon",  # The secret project.
  "Heron",
]
model_folder = "models"  # Shared.

[redaction.patterns]
MEMBER = 'M-\\d{6}'  # From the shop.
OLD = 'x+'

[review]
assignment_minutes = 5  # Short.
"""


def save(context, settings):
    save_redaction_settings(context, settings, replacing=context.settings.redaction)


def under(context):
    return [(each.current, each.conversations) for each in settings_in_use(context)]


def test_stricter_settings_reach_stored_text_and_all_that_quotes_it(context, goldsift, server):
    reviewed(context)
    judged(context, server)
    proposed(context, case(), reason=f"Seen with the {WORD}.")
    save(context, STRICTER)
    assert (under(context), "redaction again" in goldsift("redaction", "status").out) == (
        [(False, 4)],
        True,
    )
    result = goldsift("redaction", "again", "--json")
    assert (result.code, result.json["read"], result.json["personal_ids"]) == (0, 4, 0)
    assert (under(context), files_holding(context.folder)) == ([(True, 4)], set())
    item = open_item(acting(context, "ann"), "q", TARGET)
    assert item.my_label.note == "The <FRUIT_1> is wrong."
    assert item.transcript["messages"][1]["content"] == "The <FRUIT_1> was refunded."
    before = all_rows(context, "events")
    assert (redact_again(context, everything=True).changed, all_rows(context, "events")) == (
        0,
        before,
    )


def test_a_conversation_with_a_waiting_mark_is_left_for_the_next_run(context, goldsift):
    reviewed(context)
    mark = mark_personal(context, TARGET, "refunded")
    save(context, STRICTER)
    assert (goldsift("redaction", "again").code, under(context)) == (3, [(True, 3), (False, 1)])
    dismiss_mark(context, mark)
    assert (redact_again(context).changed, files_holding(context.folder)) == (1, set())


def test_trying_settings_stores_nothing(context):
    tried = try_redaction(context, STRICTER, f"A {WORD} for ann@example.org")
    assert (tried, files_holding(context.folder, "kum")) == ("A <FRUIT_1> for <EMAIL_1>", set())


@pytest.mark.parametrize("text", [EDITED, "\ufeff" + EDITED.replace("\n", "\r\n"), "", None])
def test_saving_keeps_comments_and_other_settings(context, text):
    file = context.folder / "goldsift.toml"
    if text is not None:
        file.write_bytes(text.encode())
    comments = [line.partition("#")[2] for line in file.read_text().splitlines()]
    others = context.settings.review, context.settings.redaction.model_folder
    wanted = RedactionSettings(
        always_remove=("Falcon", 'Zoë "Z"'),
        never_remove=("Jenkins",),
        patterns={"MEMBER": r"M-\d{6}", "Loyalty card": r"\bL'\d+"},
        kinds={"IP": False},
    )
    for settings in (wanted, RedactionSettings()):
        save(context, settings)
        assert context.settings.redaction.digest() == settings.digest()
        assert (context.settings.review, context.settings.redaction.model_folder) == others
        assert settings != wanted or all(each in file.read_text() for each in comments)


def test_bad_stale_or_unauthorised_settings_are_not_saved(context):
    save(context, STRICTER)
    with pytest.raises(BadInput, match="not a regular expression"):
        save(context, RedactionSettings(patterns={"BAD": "("}))
    with pytest.raises(Conflict):
        save_redaction_settings(context, RedactionSettings(), replacing=RedactionSettings())
    with pytest.raises(NotAllowed):
        save(acting(context, "cy", role="curator"), RedactionSettings())
    assert context.settings.redaction == STRICTER
