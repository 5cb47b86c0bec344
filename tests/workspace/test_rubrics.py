import pytest

from curation.errors import BadInput, Conflict, NotAllowed, NotFound
from curation.review.rubric_files import parse_rubric, rubric_toml
from curation.store.review.rubrics import comparable_digests
from curation.workspace.review import (
    get_rubric,
    list_rubrics,
    open_review_session,
    rubric_versions_of,
    save_rubric,
)
from tests.builders import acting, make_queue

pytestmark = pytest.mark.databases

ONE_QUESTION = '[[questions]]\nkey = "ok"\nprompt = "Fine?"\n'


def edited(rubric, *swaps):
    text = rubric_toml(rubric)
    for old, new in swaps:
        assert old in text
        text = text.replace(old, new)
    return parse_rubric(text.encode(), name=rubric.name, where="test")


def comparable(context, old, new):
    with context.database.reading() as tx:
        return [
            before.key
            for before, after in zip(old.questions, new.questions, strict=True)
            if after.digest() in comparable_digests(tx, before.digest())
        ]


def test_an_edit_makes_a_new_version_and_an_old_queue_keeps_its_own(context):
    make_queue(context, "old")
    old = get_rubric(context, "default")
    new = edited(old, ("clear and respectful", "polite"))

    assert save_rubric(context, new, replaces=old).version == 2
    make_queue(context, "new")

    assert (
        open_review_session(context, "old").rubric,
        open_review_session(context, "new").rubric,
    ) == (old, new)
    assert comparable(context, old, new) == ["task", "grounded", "policy", "privacy"]


def test_only_the_rewording_that_is_declared_a_correction_stays_comparable(context):
    old = get_rubric(context, "default")
    new = edited(
        old, ("clear and respectful", "clear, and respectful"), ("user asked?", "law says?")
    )

    save_rubric(context, new, replaces=old, corrections=["tone"])

    assert comparable(context, old, new) == ["grounded", "policy", "privacy", "tone"]
    changes = rubric_versions_of(context, "default")[-1].changes
    assert [(c.key, c.change) for c in changes] == [("task", "reworded"), ("tone", "corrected")]


def test_other_options_are_no_correction_and_the_refusal_changes_nothing(context):
    old = get_rubric(context, "support")
    new = edited(old, ("needless", "early"))

    with pytest.raises(BadInput, match="no mere correction"):
        save_rubric(context, new, replaces=old, corrections=["handover"])

    assert get_rubric(context, "support") == old
    assert rubric_versions_of(context, "support") == []


@pytest.mark.parametrize("used_meanwhile", [False, True])
def test_a_hand_edit_is_declared_a_correction_from_the_terminal(context, goldsift, used_meanwhile):
    make_queue(context)
    old, file = get_rubric(context, "default"), context.folder / "rubrics/default.toml"
    file.write_text("# Mended\n" + file.read_text().replace("Was it clear", "Was it all clear"))
    if used_meanwhile:
        make_queue(context, "later")

    assert "nothing needs linking" in goldsift("rubric", "correct", "default", "task").err
    assert goldsift("rubric", "correct", "default", "tone", "--json").json["version"] == 2

    assert "tone" in comparable(context, old, get_rubric(context, "default"))
    assert file.read_text().startswith("# Mended")
    assert "'tone' was corrected" in goldsift("rubric", "history", "default").out
    assert "Was it clear" in goldsift("rubric", "show", "default", "--version", 1).out


def test_a_save_does_not_overwrite_an_edit_that_it_never_saw(context):
    old = get_rubric(context, "default")
    save_rubric(context, edited(old, ("respectful?", "kind?")), replaces=old)

    with pytest.raises(Conflict, match="changed meanwhile"):
        save_rubric(context, edited(old, ("respectful?", "short?")), replaces=old)
    with pytest.raises(Conflict, match="already a rubric"):
        save_rubric(context, old.model_copy(update={"name": "Default"}), replaces=None)
    with pytest.raises(NotAllowed):
        save_rubric(acting(context, "ann", role="reviewer"), old, replaces=old)


def test_a_queue_takes_a_rubric_by_the_path_of_its_file(context, tmp_path):
    file = tmp_path / "Our bot (1).toml"
    file.write_text(ONE_QUESTION)

    rubric = make_queue(context, rubric=str(file)).rubric.rubric

    assert (rubric.name, rubric.questions[0].key) == ("Our-bot-1", "ok")
    with pytest.raises(NotFound, match="no file"):
        make_queue(context, "other", rubric="missing.toml")


def test_a_file_is_added_once_unless_it_is_to_replace(context, goldsift, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(ONE_QUESTION)
    assert goldsift("rubric", "add", file).code == 0
    file.write_text(ONE_QUESTION.replace("Fine", "Good"))

    assert goldsift("rubric", "add", file).code == 2
    assert goldsift("rubric", "add", file, "--replace", "--json").json["version"] == 2


def test_a_broken_file_is_listed_with_its_mistake_beside_the_others(context):
    (context.folder / "rubrics/broken.toml").write_text('[[questions]]\nkey = "a"')

    mistakes = {each.name: each.mistake for each in list_rubrics(context)}

    assert "line 1, question 'a'" in mistakes.pop("broken")
    assert mistakes == dict.fromkeys(["agent", "compare", "default", "notes", "rag", "support"])
