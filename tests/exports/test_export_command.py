import json
import os
import subprocess
import sys

import pytest

from curation.golden.exporters.export import TOOLS
from tests.golden.steps import case, erase_golden, released

FORMATS = [(tool, suffix) for tool in TOOLS for suffix in TOOLS[tool].formats]


@pytest.fixture
def release(context):
    folder = released(
        context,
        case(reference="Too late, sorry.", observed="The walrus says yes."),
        case("no-reference", observed="The walrus says yes."),
        case("held-back", status="quarantined", quarantine_reason="Flaky."),
        case("gone-for-good", source={"kind": "conversation", "conversation": "c9"}),
    )
    erase_golden(context, ["c9"])
    return folder


def export(goldsift, release, tool, file, *options):
    return goldsift("golden", "export", release, "--to", tool, "--output", file, *options)


def test_every_format_has_the_active_cases_and_no_logged_output(goldsift, release, tmp_path):
    for tool, suffix in FORMATS:
        file = tmp_path / "new" / f"{tool}{suffix}"
        report = export(goldsift, release, tool, file, "--json").json
        assert (report["cases"], report["quarantined"], report["erased"]) == (2, 1, 1)
        text = file.read_text("utf-8")
        assert all(part in text for part in ("late-refund", "no-reference", "Too late, sorry."))
        assert not any(part in text for part in ("held-back", "gone-for-good", "walrus"))
    assert len(list((tmp_path / "new").iterdir())) == len(FORMATS)
    assert all(".json" in tool.formats for tool in TOOLS.values())


def test_what_a_tool_cannot_express_is_listed_in_three_places(goldsift, release, tmp_path):
    done = export(goldsift, release, "pydantic-evals", tmp_path / "a.JSON", "--json")
    said = "Does not contain “approved”"
    listed = {"case": "no-reference", "type": "not_contains", "check": said, "critical": True}
    assert listed in done.json["not_expressed"]
    assert done.json["unchecked"] == ["late-refund"]
    assert done.json["cannot_pass"] == ["late-refund", "no-reference"]
    assert "2 of 2 cases cannot be fully checked in pydantic-evals" in done.err
    assert "(not_contains, critical): late-refund, no-reference" in done.err
    written = json.loads((tmp_path / "a.JSON").read_text("utf-8"))["cases"][1]
    assert written["metadata"]["not_expressed"] == [said]

    done = export(goldsift, release, "promptfoo", tmp_path / "a.yaml")
    assert (done.err, "Left out: 1 quarantined and 1 erased." in done.out) == ("", True)


def test_a_case_passes_without_a_check_only_if_the_user_names_its_type(goldsift, release, tmp_path):
    given = (goldsift, release, "pydantic-evals", tmp_path / "a.json", "--without")
    assert export(*given, "not_contains", "--json").json["cannot_pass"] == ["late-refund"]
    assert "Not checked: not_contains." in export(*given, "not_contains").out
    mistyped = export(*given, "not_contain")
    assert (mistyped.code, "This release has fields, not_contains." in mistyped.err) == (2, True)


def test_a_refused_or_failed_export_changes_no_file(goldsift, release, tmp_path, monkeypatch):
    def refusal(tool, file):
        done = export(goldsift, release, tool, file)
        assert done.code == 2
        return done.err

    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    (folder := tmp_path / "out.json").mkdir()
    (old := folder / "old.json").write_text("before")
    assert "Choose among promptfoo" in refusal("phoenix", old)
    assert "one of .jsonl, .json" in refusal("inspect", folder / "a.yaml")
    assert "is not a file" in refusal("inspect", folder)
    assert "belongs to a release" in refusal("inspect", release / "cases.jsonl")
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space left" in refusal("inspect", old)
    (release / "cases.jsonl").write_text("{}\n")
    assert "does not verify" in refusal("inspect", old)
    assert [(each.name, each.read_text()) for each in folder.iterdir()] == [("old.json", "before")]


def test_a_release_without_active_cases_is_refused(goldsift, context, tmp_path):
    release = released(context, case(status="quarantined", quarantine_reason="Flaky."))
    assert "no active case" in export(goldsift, release, "promptfoo", tmp_path / "a.yaml").err
    assert not (tmp_path / "a.yaml").exists()


def test_exporting_needs_no_workspace_and_loads_no_heavy_library(release, tmp_path):
    code = (
        "import atexit, sys; from curation.cli.main import main;"
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    arguments = ["golden", "export", release, "--to", "csv", "--output", "a.csv"]
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    heavy = {"pandas", "sqlalchemy", "streamlit"}
    heavy |= {"curation.workspace.core.context", "curation.redaction"}
    assert not heavy & set(done.stdout.split())
    assert (tmp_path / "a.csv").read_text("utf-8").startswith("id,input,expected_output,")
