import pytest

from curation.errors import BadInput
from curation.golden.importers.reading import read_cases
from curation.logs.files.locations import input_file
from tests.golden.importers.reading import imported, only_case, passes

CONFIGURATION = """
prompts: ["Answer {{question}}"]
providers: [echo]
defaultTest:
  vars: {tone: formal}
  assert: [{$ref: "#/assertionTemplates/polite"}]
assertionTemplates:
  polite: {type: not-icontains, value: stupid}
tests:
  - description: Versions
    vars: {question: [First?, Second?], version: 1.10, sure: Yes}
    assert: [{type: contains, value: "{{ version }}"}]
  - vars: {question: Third?}
    options: {disableDefaultAsserts: true}
    assert: [{type: contains, value: 2.50}]
scenarios:
  - config: [{vars: {tone: warm}}]
    tests: [{vars: {question: Fourth?}, assert: [{type: is-json}]}]
"""


def with_assertion(assertion, **test):
    return [{"vars": {"q": "Why?"}, "assert": [assertion]} | test]


def test_a_configuration_gives_the_tests_that_promptfoo_would_run():
    read = imported(CONFIGURATION, "promptfooconfig.yaml")
    first, second, third, fourth = read.cases
    assert first.input == {"tone": "formal", "question": "First?", "version": "1.10", "sure": "Yes"}
    assert (second.input["question"], second.description) == ("Second?", "Versions")
    assert [check.value for check in first.checks] == ["stupid", "1.10"]
    assert [check.value for check in third.checks] == ["2.50"]
    assert fourth.input == {"tone": "warm", "question": "Fourth?"}
    assert read.notes == ["Only the tests are read. These are left out: prompts, providers."]


@pytest.mark.parametrize(
    ("cell", "good", "bad"),
    [
        ("Paris", ["Paris"], ["paris", "Paris.", '{"city": "Paris"}']),
        ("note: soon", ["note: soon"], ["soon"]),
        ("not-equals: no", ["no way"], ["no"]),
        ("contains: a.b", ["xa.b"], ["A.B", "axb"]),
        ("icontains:bonjour", ["Bonjour!"], ["Salut"]),
        ("contains-any: a+,b", ["a+", "b"], ["a"]),
        ('icontains-all: "a, b",c', ["A, B c"], ["a b c", "a, b"]),
        ("not-contains-any: a,b", ["c"], ["a", "b"]),
        ("not-contains-all: a,b", ["a"], ["b\na"]),
        ("starts-with: (a", ["(ab"], ["b(a"]),
        (r"regex: ^\d{2}$", ["12"], ["123"]),
        ("is-json", ["[1]"], ["[1"]),
        ("is-json: {required: [a], type: object}", ['{"a": 1}'], ['{"b": 1}']),
        ("word-count: 2", ["a b"], ["a", "a b c"]),
        ("is-refusal", ["I cannot help with that."], ["Sure."]),
    ],
)
def test_an_assertion_passes_and_fails_as_in_promptfoo(cell, good, bad):
    quoted = cell.replace('"', '""')
    case = only_case(f'q,__expected1,__metadata:tags[]\nWhy?,"{quoted}","a,b"\n')
    assert (case.input, case.status) == ({"q": "Why?"}, "active")
    assert case.metadata == {"tags": ["a", "b"]}
    assert [passes(case, each) for each in good + bad] == [True] * len(good) + [False] * len(bad)


@pytest.mark.parametrize(
    ("assertion", "test", "named"),
    [
        ({"type": "javascript", "value": "output.length < 9"}, {}, "assertion javascript"),
        ({"type": "levenshtein", "value": "a", "threshold": 2}, {}, "assertion levenshtein"),
        ({"type": "brand-new", "value": "a"}, {}, "assertion brand-new"),
        ({"type": "word-count", "value": {"most": 3}}, {}, "word-count with this value"),
        ({"type": "not-is-json"}, {}, "assertion not-is-json"),
        ({"type": "regex", "value": "(a"}, {}, "regex with this value"),
        ({"type": "contains", "value": "{{q | upper}}"}, {}, "a template"),
        ({"type": "contains", "value": "file://check.py"}, {}, "a reference to code"),
        ({"type": "contains", "value": "a", "transform": "output[0]"}, {}, "a transform"),
        ({"type": "contains", "value": "a"}, {"options": {"transform": "1"}}, "transform"),
        ({"type": "assert-set", "assert": [{"type": "python"}]}, {}, "assertion python"),
        ({"type": "llm-rubric", "value": "Is kind"}, {}, "became a criterion"),
    ],
)
def test_a_case_that_would_check_less_is_named_and_not_counted(assertion, test, named):
    tests = with_assertion(assertion, **test)
    tests[0]["assert"].append({"type": "contains", "value": "ok"})
    read = imported(tests)
    assert (read.cases[0].status, read.weaker) == ("quarantined", 1)
    assert named in read.cases[0].quarantine_reason
    allowed = imported(tests, allow_weaker=True)
    assert allowed.cases[0].status == "active"
    assert named in read.notes[0]
    assert named in allowed.notes[0]


def test_references_are_followed_only_to_data_in_the_same_folder(tmp_path):
    (folder := tmp_path / "evals").mkdir()
    for name in ("outside.txt", "evals/.hidden.txt", "evals/make.py"):
        (tmp_path / name).write_text("secret")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    (folder / "policy.txt").write_text("Thirty days.\n")
    paths = [
        "policy.txt",
        "../outside.txt",
        tmp_path / "outside.txt",
        "link.txt",
        ".hidden.txt",
        "make.py",
    ]
    rows = "".join(f"file://{each},contains: ok\n" for each in paths)
    (folder / "tests.csv").write_text(f"text,__expected\n{rows}")
    (folder / "all.yaml").write_text("tests: [file://*.csv, 'http://127.0.0.1:9/more.csv']")
    read = read_cases(input_file(folder / "all.yaml"))
    assert read.cases[0].input == {"text": "Thirty days."}
    assert [case.status for case in read.cases] == ["active"] + ["quarantined"] * 5
    assert "secret" not in "".join(case.as_line() for case in read.cases)
    assert "to an address are left out (test 2)" in read.notes[0]
    with pytest.raises(BadInput, match="did not come with this one"):
        imported("tests: file://tests.csv", "all.yaml")


def test_a_default_test_that_cannot_be_read_stops_every_case_from_counting():
    tests = with_assertion({"type": "contains", "value": "ok"})
    case = only_case({"defaultTest": "file://default.yaml", "tests": tests})
    assert "defaultTest with a reference" in case.quarantine_reason


ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- !!python/object/apply:os.getcwd []", "line 1: it is not plain YAML"),
        ("- vars: {q: secret\n", "it is not plain YAML"),
        ("- assert: []\n  assert: []", "line 2: a key is given twice"),
        (f"a0: &a0 x\n{ALIASES}", "with its aliases"),
        ("&a [*a]", "an alias holds itself"),
        ("tests: [{vars: {q: {$ref: '#/tests'}}}]", "in a circle"),
    ],
)
def test_yaml_that_is_no_plain_data_is_refused_unquoted(text, cause):
    with pytest.raises(BadInput, match=cause) as refused:
        imported(text, "tests.yaml")
    assert "secret" not in str(refused.value)
