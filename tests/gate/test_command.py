import json
import shutil
import subprocess
import sys

import pytest

from tests.gate.scenes import jsonl, lines

HEAVY = {"streamlit", "sqlalchemy", "sqlite3", "duckdb", "pandas", "pyarrow", "sklearn", "httpx2"}
HEAVY |= {"presidio_analyzer", "onnxruntime", "curation.store", "curation.workspace.core.context"}


@pytest.fixture
def gate(goldsift, release_folder, tmp_path):
    def run(attempts, *options):
        file = tmp_path / "outputs.jsonl"
        if isinstance(attempts, bytes):
            file.write_bytes(attempts)
        else:
            jsonl(file, lines(attempts))
        return goldsift("gate", release_folder, "--outputs", file, *options)

    return run


@pytest.mark.parametrize(
    ("attempts", "code", "expected"),
    [
        ("P P P", 0, ["pass", 3, 0, 0, 1]),
        ("P F E", 1, ["regression", 1, 1, 1, 1]),
        ("P P -", 3, ["cannot_tell", 2, 0, 1, 1]),
        (b"", 3, ["cannot_tell", 0, 0, 3, 1]),
        (b"\n", 3, ["cannot_tell", 0, 0, 3, 1]),
        (
            b'{"id": "c0", "output": null}\n{"id": "c1", "error": ""}',
            3,
            ["cannot_tell", 0, 0, 3, 1],
        ),
    ],
)
def test_the_exit_code_and_the_json_say_the_same(gate, attempts, code, expected):
    result = gate(attempts, "--json")
    names = ("outcome", "passed", "failed", "errored", "quarantined")
    assert (result.code, [result.json[name] for name in names]) == (code, expected)


def test_it_needs_no_workspace_database_or_name_model(release_folder, tmp_path):
    jsonl(tmp_path / "outputs.jsonl", lines("P F P"))
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from curation.cli.main import main; main()"
    )
    options = ["--outputs", "outputs.jsonl", "--report", "report.json"]
    command = [sys.executable, "-c", script, "gate", release_folder, *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, set(done.stderr.split()) & HEAVY) == (1, set())
    assert sorted(each.name for each in tmp_path.iterdir()) == ["outputs.jsonl", "report.json"]


def test_newly_failing_cases_come_first_with_the_check_expected_and_got(gate, tmp_path):
    gate("F P P", "--report", baseline := tmp_path / "new" / "baseline.json")
    result = gate("F P C", "--baseline", baseline)
    assert result.out.startswith(
        "Newly failing (1)\n"
        "- c2\n"
        "    check:    not_contains (critical)\n"
        "    expected: Does not contain “approved”\n"
        "    got:      an output with that text\n\n"
        "Still failing (1)\n"
    )
    assert "- shaky: The policy is unclear." in result.out


def test_what_json_prints_is_a_baseline_too_even_as_powershell_saves_it(gate, tmp_path):
    (baseline := tmp_path / "baseline.json").write_text(gate("P F P", "--json").out, "utf-16")
    assert gate("P F P", "--baseline", baseline).code == 0


def test_a_table_of_outputs_reads_like_its_lines(gate, goldsift, release_folder, tmp_path):
    rows = ["ID;Output;Error;Latency (ms)", 'c0;"{""decision"": ""deny""}";;12', "c1;;timeout;"]
    (file := tmp_path / "outputs.csv").write_text("\r\n".join(rows), "utf-8-sig")
    run = goldsift("gate", release_folder, "--outputs", file, "--json").json
    assert (run["passed"], run["errored"], run["usage"]["latency_p50_ms"]) == (1, 2, 12)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": "c1", "output": "ann@example.com', "it is cut off"),
        (b'{"output": "ann@example.com"}', "it has no id"),
        (b'{"id": "c1", "reply": "ann@example.com"}', 'neither "output" nor "error"'),
        (b'{"id": "c1", "output": "", "tokens": "ann@example.com"}', "tokens: "),
        (b'["ann@example.com"]', "not a JSON object"),
    ],
)
def test_a_bad_line_is_named_and_not_quoted(gate, line, cause):
    result = gate(b'{"id": "c0", "output": "x"}\n' + line)
    assert (result.code, result.out) == (2, "")
    assert "outputs.jsonl, line 2" in result.err
    assert (cause in result.err, "ann@" in result.err) == (True, False)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--min-pass-rate", "90"], "from 0 to 1"),
        (["--min-pass-rate", "nan"], "from 0 to 1"),
        (["--max-cost-growth", "0.1"], "needs a --baseline"),
        (["--repeat", "3"], "need --function or --url"),
        (["--function", "app:answer"], "Give one of"),
        (["--run-tag", "prompt"], "NAME=VALUE"),
        (["--baseline", "missing.json"], "no file missing.json"),
        (["--baseline", "outputs.jsonl"], "is not a report"),
        (["--report", "outputs.jsonl"], "its own file"),
        (["--report", "."], "cannot be written"),
    ],
)
def test_a_mistaken_option_is_refused(gate, options, said, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    result = gate("P P P", *options)
    assert (result.code, said in result.err) == (2, True)


def test_a_report_of_a_later_format_is_refused_and_a_later_field_is_not(gate, tmp_path):
    report, file = gate("P P P", "--json").json, tmp_path / "baseline.json"
    file.write_text(json.dumps(report | {"later_field": 1}))
    assert gate("P P P", "--baseline", file).code == 0
    file.write_text(json.dumps(report | {"format_version": 2}))
    assert "newer Goldsift" in gate("P P P", "--baseline", file).err


def test_an_edited_release_is_not_run(goldsift, release_folder, tmp_path):
    cases = shutil.copytree(release_folder, tmp_path / "copy") / "cases.jsonl"
    cases.write_text(cases.read_text().replace("deny", "refund"))
    result = goldsift("gate", cases, "--outputs", jsonl(tmp_path / "o.jsonl", lines("F F F")))
    assert (result.code, "does not verify" in result.err) == (2, True)


def test_pytest_gets_a_test_for_each_case(release_folder, tmp_path):
    (tmp_path / "test_golden.py").write_text(
        "from curation.gate.pytest_cases import golden_tests\n"
        "async def answer(given):\n"
        "    return {70: {'decision': 'deny'}, 71: {'decision': None}}.get(given['days'])\n"
        f"test_all = golden_tests({str(release_folder)!r}, answer)\n"
        f"test_none = golden_tests({str(release_folder)!r}, answer, tags=['typo'])\n"
    )
    command = [sys.executable, "-m", "pytest", "-v", "--disable-plugin-autoload"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    results = ("all[c0] PASSED", "all[c1] FAILED", "all[shaky] SKIPPED", "[nothing-to-run] FAILED")
    for expected in (*results, "decision is null", "Cannot tell: c2"):
        assert expected in said


def test_a_run_may_not_replace_its_own_baseline(gate, tmp_path):
    baseline = tmp_path / "baseline.json"
    gate("P P P", "--report", baseline)
    written = baseline.read_bytes()
    result = gate("F F P", "--baseline", baseline, "--report", baseline)
    assert (result.code, "its own file" in result.err) == (2, True)
    assert baseline.read_bytes() == written
