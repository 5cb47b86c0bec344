import pytest

from curation.errors import BadInput, NotAllowed
from curation.judging.definition import parse_judge
from curation.store.review.labels import was_exposed
from curation.workspace.judges import add_judge_example, draft_judge, list_judges
from curation.workspace.judges.versions import describe_judge
from tests.builders import acting, conversation, label, make_queue, store

PLAIN = 'question = "task"\nprovider = "openai"\nmodel = "m"\n'


@pytest.fixture
def file(context):
    draft_judge(context, "j", question="Task", model='my "model"', base_url="http://127.0.0.1:1")
    return context.folder / "judges" / "j.toml"


def current(context):
    return describe_judge(context, "j").current.version


def test_a_change_is_a_new_version_and_a_comment_or_a_price_is_not(context, file):
    draft = file.read_text()
    assert current(context) == 1
    resaved = "\ufeff# Mine\n" + draft.replace("# prices", "prices")
    file.write_bytes(resaved.replace("\n", "\r\n").encode())
    assert current(context) == 1
    file.write_text(draft.replace("temperature = 0.0", "temperature = 1"))
    assert current(context) == 2
    file.write_text(draft)
    judge = describe_judge(context, "j")
    assert judge.current.version == 1
    assert [each.definition["temperature"] for each in judge.versions] == [0, 1]


def test_a_broken_file_is_listed_with_its_problem(context, file, goldsift):
    file.write_text("question = ")
    assert "judges/j.toml is not valid TOML" in list_judges(context)[0].problem
    assert "not valid TOML" in goldsift("judge", "list").err


@pytest.mark.parametrize(
    ("extra", "advice"),
    [
        ('api_key = "sk-made-up"', "no such field"),
        ('api_key_env = "sk-made-up"', "never the key"),
        ('base_url = "http://me:sk-made-up@127.0.0.1"', "no password"),
        ('base_url = "localhost:11434"', "such as http"),
        ('base_url = "http://localhost:port"', "such as http"),
        ('function = "os:getcwd"', "go together"),
        ("request = { n = 50 }", "set by the judge"),
        ("request = { seed = nan }", "request"),
        ("temperature = nan", "temperature"),
    ],
)
def test_a_mistake_is_named_and_no_key_is_quoted(extra, advice):
    with pytest.raises(BadInput, match=advice) as raised:
        parse_judge((PLAIN + extra).encode(), where="j.toml")
    assert "sk-made-up" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "question", "advice"),
    [("J", "task", "already"), ("../k", "task", "letters"), ("k", "tsak", "task, grounded")],
)
def test_a_bad_draft_writes_nothing(context, file, goldsift, name, question, advice):
    result = goldsift("judge", "new", name, "--question", question, "--model", "m")
    assert (result.code, advice in result.err) == (2, True)
    assert [each.name for each in list_judges(context)] == ["j"]


def test_only_an_admin_drafts_a_judge_that_names_a_variable(context):
    curator = acting(context, "bo", role="curator")
    with pytest.raises(NotAllowed, match="admin"):
        draft_judge(curator, "k", question="task", model="m", api_key_env="SERVER_SECRET")


def test_an_example_takes_the_resolution_and_leaves_no_text_in_the_file(context, file, goldsift):
    store(context, [conversation("d1"), conversation("d2")], split="dev")
    make_queue(context, conversations=[conversation("d1")])
    label(context, "ana", "d1", answers={"task": "no"})
    draft = file.read_text()
    assert goldsift("judge", "add-example", "j", "d1", "--json").json["version"] == 2
    assert "--answer" in goldsift("judge", "add-example", "j", "d2").err
    for answer in ("no", "YES"):
        add_judge_example(context, "j", "d2", answer)
    examples = describe_judge(context, "j").definition.examples
    assert [(each.conversation, each.answer) for each in examples] == [("d1", "no"), ("d2", "yes")]
    assert file.read_text().startswith(draft)
    assert "ships tomorrow" not in file.read_text()
    assert 'conversation = "d1"' in goldsift("judge", "show", "j", "--as", "bo").out
    with context.database.reading() as tx:
        assert (was_exposed(tx, "lead", "d1"), was_exposed(tx, "bo", "d1")) == (True, True)


def test_examples_written_on_one_line_can_be_added_to(context, file):
    store(context, [conversation("7"), conversation("d2")], split="dev")
    file.write_text(PLAIN + 'examples = [{ conversation = 7, answer = "no" }]')
    added = add_judge_example(context, "j", "d2", "yes").definition["examples"]
    assert [each["conversation"] for each in added] == ["7", "d2"]


def test_a_test_split_example_is_refused_even_when_written_by_hand(context, file, goldsift):
    make_queue(context)
    draft = file.read_text()
    assert "test split" in goldsift("judge", "add-example", "j", "c0", "--answer", "no").err
    assert (file.read_text(), current(context)) == (draft, 1)
    file.write_text(draft + '[[examples]]\nconversation = "c0"\nanswer = "no"')
    result = goldsift("judge", "run", "j", "--queue", "q")
    assert (result.code, "test split" in result.err) == (2, True)
