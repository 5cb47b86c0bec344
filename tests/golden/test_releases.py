import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.golden.case import Case, SetRules
from curation.golden.releases.files import sealed_text
from curation.golden.releases.loader import DamagedRelease, load_release, verify_release
from curation.golden.releases.manifest import case_schema, manifest_schema
from curation.judging.definition import PreparedJudge
from curation.workspace.golden import release, starter_cases
from tests.golden.steps import LATE, approved, case, lines_in, manifest_in, released

pytestmark = pytest.mark.databases

SCHEMAS = Path(__file__).parents[2] / "docs" / "schemas"


@pytest.fixture
def folder(context):
    return released(context, case("a", input="one\u2028two\x85three"), case("b"), case("c"))


def rewrite(file, edit):
    file.write_bytes(edit(file.read_bytes()))


def by_lines(edit):
    return lambda data: b"".join(edit(data.splitlines(keepends=True)))


DAMAGE = {
    "b (line 2) was edited": by_lines(lambda x: [x[0], x[1].replace(b"deny", b"allow"), x[2]]),
    "a (line 1) was edited": lambda data: data.replace(b"one", b"\xffne"),
    "Line 4 was added": by_lines(lambda x: [*x, x[2].replace(b'"c"', b'"d"')]),
    "c was removed": by_lines(lambda x: x[:2]),
    "a was removed": lambda data: b"",
    "not in the order": by_lines(lambda x: [x[1], x[0], x[2]]),
    "repeats the case b": by_lines(lambda x: [x[0], x[1], x[1], x[2]]),
    "Line 3 is not a case": lambda data: data[:-20],
    "c (line 3) was edited": by_lines(
        lambda x: [*x[:2], b'{"id": "c", "status": "erased", "erased": {"by": "x", "at": "2026"}}']
    ),
}


def test_verify_says_no_to_every_change_to_the_cases(folder, goldsift):
    original = (folder / "cases.jsonl").read_bytes()
    for message, damage in DAMAGE.items():
        (folder / "cases.jsonl").write_bytes(damage(original))
        result = goldsift("golden", "verify", folder)
        assert (result.code, message in result.out) == (1, True), message
        with pytest.raises(DamagedRelease):
            load_release(folder)


def test_verify_says_no_to_a_damaged_manifest(folder, goldsift):
    original = (folder / "manifest.json").read_bytes()
    swaps = [
        (b'"bob"', b'"eve"'),
        (b'"version": 1', b'"version": 2'),
        (b'"format_version": 1', b'"format_version": 9'),
        (b'"rules": {}', b'"rules": {"description": "x"}, "rules": {}'),
    ]
    for data in [b"", b"[]", b"{}", b"\xff", original[:-9], *(original.replace(*s) for s in swaps)]:
        (folder / "manifest.json").write_bytes(data)
        assert goldsift("golden", "verify", folder, "--json").json["verified"] is False
    (folder / "manifest.json").unlink()
    assert goldsift("golden", "verify", folder).code == 1
    assert goldsift("golden", "verify", folder / "nowhere").code == 2


def test_a_newer_format_is_refused_and_not_called_damaged(folder, goldsift):
    (folder / "manifest.json").write_text(sealed_text(manifest_in(folder) | {"format_version": 2}))
    result = goldsift("golden", "verify", folder)
    assert (result.code, "newer Goldsift" in result.err) == (2, True)


def test_a_windows_checkout_verifies_by_folder_or_by_file(folder, goldsift):
    for name in ("cases.jsonl", "manifest.json"):
        rewrite(folder / name, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert goldsift("golden", "verify", folder / "cases.jsonl").code == 0
    assert load_release(folder).cases[0].input == "one\u2028two\x85three"


def test_the_same_cases_give_the_same_bytes_by_any_route(context, clock):
    first = released(context, case("b"), case("a"))
    clock.advance(days=3)
    shuffled = case("b", input={"days": 70, "message": "It came 70 days ago"})
    approved(context, case("a", tags=["wrong"]), into="other", by="cy")
    approved(context, case("a"), shuffled, into="other", reason="Another reason.")
    second = release(context, "other").path
    assert (first / "cases.jsonl").read_bytes() == (second / "cases.jsonl").read_bytes()


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(JSON)
def test_any_input_comes_back_from_one_line_unchanged(value):
    line = case(input=value, expect={"v": value}).as_line()
    assert len(line.splitlines()) == 1
    assert json.loads(line)["input"] == json.loads(line)["expect"]["v"] == value
    assert Case.model_validate_json(line).as_line() == line


def test_an_unchanged_set_keeps_its_release_and_a_number_is_never_reused(context, folder):
    again = release(context, "REFUNDS")
    assert (again.version, again.unchanged, again.path) == (1, True, folder)
    shutil.rmtree(folder.parent)
    assert release(context, "refunds").version == 2
    (folder.parent / "v7").mkdir()  # As a checkout from another workspace would bring.
    assert released(context, case("d")).name == "v8"


def test_the_manifest_says_what_changed_since_its_parent_and_who_agreed(context, folder, goldsift):
    second = released(context, case("b", tags=[]), case("c", status="retired"), case("d"), by="cy")
    manifest = manifest_in(second)
    assert manifest["parent"] == {"version": 1, "digest": manifest_in(folder)["digest"]}
    assert manifest["changes"] == {
        "added": ["d"],
        "changed": ["b"],
        "removed": ["c"],
        "rules": False,
    }
    assert (manifest["authors"], manifest["approvers"]) == (["alice", "cy"], ["bob"])
    assert [each["proposal"] for each in manifest["cases"]] == ["p1", "p2", "p2"]
    diff = goldsift("golden", "diff", folder, second / "cases.jsonl", "--json").json
    assert (diff["added"], diff["removed"], diff["unchanged"]) == (["d"], ["c"], 1)
    assert diff["changed"][0]["fields"][0]["before"] == "policy:late"


KILLED_AT = """
import os, signal, sys
from curation.cli.main import main
calls, sync = [], os.fsync
def fsync(descriptor):
    calls.append(sync(descriptor))
    if len(calls) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
os.fsync = fsync
main(["golden", "release", "refunds", "--workspace", sys.argv[2], "--as", "ann"])
"""


@pytest.mark.parametrize(("syncs", "visible"), [(3, []), (6, ["v1"])])
def test_a_killed_release_is_whole_or_absent_and_a_rerun_finishes_it(context, syncs, visible):
    approved(context, case())
    killed = subprocess.run([sys.executable, "-c", KILLED_AT, str(syncs), context.folder])
    assert killed.returncode == -signal.SIGKILL
    place = context.folder / "releases" / "refunds"
    assert [each.name for each in place.glob("v*") if not verify_release(each).problems] == visible
    assert [each.name for each in place.glob("v*")] == visible
    assert load_release(released(context)).version == 1
    assert [each.name for each in place.iterdir()] == ["v1"]


def test_a_full_disk_leaves_no_folder_and_loses_no_change(context, goldsift, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    approved(context, case())
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        assert goldsift("golden", "release", "refunds").code == 2
    assert list((context.folder / "releases" / "refunds").iterdir()) == []
    manifest = manifest_in(released(context, case("b")))
    assert (manifest["version"], manifest["parent"]) == (2, None)
    assert manifest["changes"]["added"] == ["b", "late-refund"]


LIGHT = """
import sys
from curation.cli.main import main
from curation.golden.releases.loader import load_release
assert len(load_release(sys.argv[1])) == 3
for command in (["verify", sys.argv[1]], ["diff", sys.argv[1], sys.argv[1]]):
    try:
        main(["golden", *command])
    except SystemExit as exited:
        assert not exited.code
heavy = ("sqlalchemy", "pandas", "streamlit", "presidio", "curation.store", "curation.redaction")
sys.exit(sorted(name for name in sys.modules if name.startswith(heavy))[:3] or 0)
"""


def test_reading_a_release_needs_no_workspace_and_no_heavy_library(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    done = subprocess.run([sys.executable, "-c", LIGHT, copy], cwd=copy, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_release_carries_its_judge_whole_with_its_standing(context, monkeypatch):
    (context.folder / "judges").mkdir(exist_ok=True)
    file = context.folder / "judges" / "kind.toml"
    file.write_text('question = "tone"\nprovider = "openai"\nmodel = "m1"\n')
    first = load_release(released(context, case(checks=[{"type": "judge", "judge": "Kind"}])))
    file.write_text(file.read_text().replace("m1", "m2"))
    check = first.cases[0].checks[0]
    pinned = first.judge(check.judge, check.version)
    assert (pinned.trusted, pinned.standing) == (False, "not_enough_evidence")

    monkeypatch.setattr(
        "curation.workspace.metrics.calibration.judge_trust_status", lambda *_: "trusted"
    )
    second = load_release(released(context))
    pinned = second.judge(check.judge, check.version)
    assert (second.version, pinned.trusted) == (2, True)
    assert PreparedJudge.model_validate(pinned.definition).definition.model == "m1"


def test_the_published_schemas_are_current():
    for name, schema in (("case", case_schema()), ("manifest", manifest_schema())):
        published = json.loads((SCHEMAS / f"{name}.schema.json").read_text())
        assert published == schema, (
            f"Run: goldsift golden schema {name} > {SCHEMAS}/{name}.schema.json"
        )


def test_a_release_fits_the_schemas_and_a_case_without_expectation_does_not(context):
    rules = SetRules(checks=[{"type": "no_refusal"}], quotas={"risk": {"high": 2}})
    folder = released(context, case(), *starter_cases(), rules=rules)
    cases = jsonschema.Draft202012Validator(case_schema())
    assert all(map(cases.is_valid, lines_in(folder).values()))
    assert not cases.is_valid({"id": "a", "input": 1, "checks": []})
    assert not cases.is_valid(LATE | {"checks": [{"type": "contains"}]})
    jsonschema.validate(manifest_in(folder), manifest_schema())
