"""Each fault is really caused, and then mended by doing what `doctor` says."""

import gc
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from curation.redaction.ner import model_files
from curation.workspace.doctor import diagnosis as diagnosing
from curation.workspace.golden import releases
from tests.backups.workspaces import LEAD, every_byte, members, opened, sql, unpacked
from tests.crashes.disks import Tmpfs, small_disk
from tests.crashes.processes import GOLDSIFT
from tests.golden.steps import case, released

RELEASE = "releases/refunds/v1"


@pytest.fixture
def without_the_model(monkeypatch):
    """Loading it is most of a diagnosis's time."""
    monkeypatch.delitem(diagnosing._CHECKS, "name model")


@pytest.fixture
def findings(goldsift, folder):
    """What is found, by check. It also holds `doctor` to changing nothing."""

    def findings():
        before = every_byte(folder)
        result = goldsift("doctor", "--json")
        assert every_byte(folder) == before
        found = {c["name"]: c["findings"] for c in result.json["checks"] if c["findings"]}
        is_faulty = any(f["severity"] == "fault" for each in found.values() for f in each)
        assert (result.code, result.json["ok"]) == (int(is_faulty), not is_faulty)
        return found

    return findings


@pytest.fixture
def follow(goldsift, folder, backup, monkeypatch):
    """Does what a piece of advice says first or, with `last`, its alternative."""

    def follow(advice, last=False):
        commands = re.findall("`(.*?)`", advice)
        if (copied := re.search(r"it as (files/\S+)\.", advice)) and not last:
            for name, content in members(backup).items():
                if name.startswith(copied[1]):
                    (file := folder / name.removeprefix("files/")).parent.mkdir(exist_ok=True)
                    file.write_bytes(content)
        elif "SQL: " in advice and (last or "backup" not in advice):
            sql(folder, advice.partition("SQL: ")[2])
        elif re.search(r"[Rr]estore .*backup into a new folder", advice):
            shutil.rmtree(folder)
            assert goldsift("restore", backup).code == 0
        elif commands[0].startswith("goldsift"):
            assert goldsift(*shlex.split(commands[0])[1:]).code == 0
            gc.collect()  # Closes its database, as the end of a process would.
        else:
            subprocess.run(shlex.split(commands[0]), check=True)

    return follow


def write(path, content):
    return lambda folder: (folder / path).write_text(content)


def remove(pattern):
    return lambda folder: [each.unlink() for each in folder.glob(pattern)]


def run(statement):
    return lambda folder: sql(folder, statement)


def chmod(path, mode):
    return lambda folder: (folder / path).chmod(mode)


def halve(pattern):
    return lambda folder: [os.truncate(f, f.stat().st_size // 2) for f in folder.glob(pattern)]


def spoil_an_index(folder):
    [(page,)] = sql(folder, "SELECT rootpage FROM sqlite_master WHERE name = 'ix_items_queue_id'")
    with (folder / "goldsift.db").open("r+b") as file:
        file.seek(page * 4096 - 1)
        file.write(b"\x7f")


def swap_releases(folder):
    shutil.copytree(folder / "releases/refunds/v2", folder / RELEASE, dirs_exist_ok=True)


def cut_a_release_short(folder):
    with opened(folder) as context, pytest.MonkeyPatch.context() as patched:
        patched.setattr(releases, "write_release", None)
        with pytest.raises(TypeError):
            released(context, case("next"))


def make_older(folder):
    shutil.rmtree(folder)
    unpacked(folder)


FAULTS = {
    "no database": (remove("goldsift.db"), "database", "is missing"),
    "an empty database": (write("goldsift.db", ""), "database", "is empty"),
    "another file": (write("goldsift.db", "text " * 999), "database", "not a database"),
    "half a database": (halve("goldsift.db"), "database", "malformed"),
    "a spoiled index": (spoil_an_index, "database", "integrity check"),
    "a lost table": (run("DROP TABLE flags"), "database", "has lost flags"),
    "a lost column": (run("ALTER TABLE labels DROP note"), "database", "has lost labels.note"),
    "a lost revision": (run("DELETE FROM alembic_version"), "database", "which revision"),
    "a lost row": (run("DELETE FROM runs"), "database", "whose row in runs is gone"),
    "a stale count": (run("UPDATE items SET reviews_given = 0"), "database", "count of reviews"),
    "no release": (remove(f"{RELEASE}/*"), "releases", "v1 is missing"),
    "an edited release": (write(f"{RELEASE}/cases.jsonl", ""), "releases", "late was removed"),
    "another release": (swap_releases, "releases", "is not the release"),
    "half a catalog file": (halve("catalog/traffic*"), "catalog", "is damaged"),
    "no population": (remove("catalog/population*"), "catalog", "'week' cannot be topped up"),
    "no settings": (remove("goldsift.toml"), "settings", "is missing"),
    "an open database": (chmod("goldsift.db", 0o644), "permissions", "every account read"),
    "open settings": (chmod("goldsift.toml", 0o666), "permissions", "every account make changes"),
    "half an erasure": (run("UPDATE erasures SET finished = 0"), "interrupted work", "erasure"),
}
WARNINGS = {
    "an older revision": (make_older, "database", "older Goldsift"),
    "a draft": (write("catalog/.goldsift-1.partial", ""), "interrupted work", "half written"),
    "half a release": (cut_a_release_short, "interrupted work", "begun and not finished"),
}


@pytest.mark.usefixtures("without_the_model")
@pytest.mark.parametrize("name", FAULTS | WARNINGS)
def test_it_is_found_and_the_advice_mends_it(filled, findings, follow, name):
    cause, check, words = (FAULTS | WARNINGS)[name]
    cause(filled)
    [(found_by, [finding, *_])] = findings().items()
    assert (found_by, finding["severity"]) == (check, "fault" if name in FAULTS else "warning")
    assert words in finding["problem"]
    follow(finding["mend"])
    assert findings() == {}


@pytest.mark.usefixtures("without_the_model")
@pytest.mark.parametrize("name", ["a lost row", "no population"])
def test_with_no_backup_the_other_advice_mends_it(filled, findings, follow, name):
    cause, check, _ = FAULTS[name]
    cause(filled)
    for finding in findings()[check]:
        follow(finding["mend"], last=True)
    assert findings() == {}


@pytest.mark.usefixtures("without_the_model")
@pytest.mark.parametrize(
    ("path", "old", "new", "check", "words"),
    [
        ("goldsift.toml", "# assignment_minutes", "asignment_minutes", "settings", "no such field"),
        ("goldsift.toml", "# patterns = { MEMBER_ID = '", "patterns = { ID = '(", "settings", "ID"),
        ("rubrics/default.toml", 'key = "tone"', "key = tone", "rubrics", "not valid TOML"),
        ("judges/strict.toml", '"python"', '"pyton"', "judges", "provider"),
        ("judges/strict.toml", '"policy"', '"polcy"', "judges", "no such question"),
    ],
)
def test_a_mistake_in_a_file_is_named(filled, findings, path, old, new, check, words):
    sound = (filled / path).read_text()
    (filled / path).write_text(sound.replace(old, new))
    [(found_by, [finding])] = findings().items()
    assert (found_by, words in finding["problem"]) == (check, True)
    assert path in finding["problem"] + finding["mend"]
    (filled / path).write_text(sound)
    assert findings() == {}


def test_it_goes_on_after_a_fault_and_says_what_it_could_not_check(filled, goldsift):
    for cause in (halve("goldsift.db"), write("goldsift.toml", "["), halve(f"{RELEASE}/*")):
        cause(filled)
    result = goldsift("doctor")
    for line in ("fault    database", "fault    releases", "skipped  sign-in", "ok       rubrics"):
        assert line in result.out
    assert (result.code, result.out.splitlines()[-1]) == (1, "Found 3 faults.")
    assert goldsift("doctor", "--workspace", filled / "rubrics").code == 2


@pytest.mark.usefixtures("without_the_model")
def test_sign_in_that_lets_no_admin_in_is_a_fault(filled, findings, goldsift, monkeypatch):
    with (filled / "goldsift.toml").open("a") as settings:
        settings.write('[sign_in.oidc]\nissuer = "https://id.example.org"\nclient_id = "goldsift"')
    assert ["admin" in each["problem"] for each in findings()["sign-in"]] == [True, False]
    goldsift("user", "add", "Ana", "--role=admin", "--email=ana@example.org")
    monkeypatch.setenv("GOLDSIFT_OIDC_SECRET", "secret")
    assert goldsift("doctor").code == 0


def test_a_missing_or_damaged_model_is_found_and_nothing_is_fetched(
    filled, findings, monkeypatch, tmp_path
):
    sound, model = model_files.prepared_folder(None), tmp_path / "model"
    monkeypatch.setattr(model_files, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.delenv("GOLDSIFT_MODEL_DIR", raising=False)

    def found():
        [finding] = findings()["name model"]
        return f"{finding['severity']}: {finding['problem']}"

    assert found().startswith("warning: The NER model is not on this machine")
    monkeypatch.setenv("GOLDSIFT_MODEL_DIR", str(model))
    assert found().startswith("fault: The NER model is not in")
    model.mkdir()
    for name in ("model.safetensors", model_files.VOCABULARY):
        (model / name).write_text("half")
    assert "sentencepiece.bpe.model is damaged" in found()
    for name in model_files.FILES:
        shutil.copy(sound / name, model)
    os.truncate(model / model_files.LOWER_GRAPH, 1_000_000)
    assert found() == f"fault: The NER model in {model} is damaged."
    shutil.copy(sound / model_files.LOWER_GRAPH, model)
    assert (findings(), (tmp_path / "cache").exists()) == ({}, False)


@pytest.mark.usefixtures("without_the_model")
@pytest.mark.databases("postgresql")
def test_a_wrong_or_unreachable_postgresql_is_a_fault(
    context, database_url, postgres, findings, monkeypatch
):
    assert findings() == {}
    for url, words in [
        ("", "is not set"),
        (postgres.migrated_database(), "is empty"),
        (f"{database_url}_gone", "does not exist"),
    ]:
        monkeypatch.setenv("GOLDSIFT_DATABASE_URL", url)
        [finding] = findings()["database"]
        assert (words in finding["problem"], "GOLDSIFT" in str(finding)) == (True, True)
    monkeypatch.setenv("GOLDSIFT_DATABASE_URL", database_url)
    (context.folder / "goldsift.postgresql").write_text("another")
    assert "holds another workspace" in findings()["database"][0]["problem"]


@pytest.mark.usefixtures("without_the_model")
def test_a_workspace_that_this_account_cannot_write_to_is_a_fault(original):
    account = os.geteuid()
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(original, Path(name), dirs_exist_ok=True)
        (folder / "goldsift.db").chmod(0o400)
        folder.chmod(0o755)
        os.seteuid(account or 65534)  # Root may write anywhere.
        try:
            diagnosis = diagnosing.diagnose(folder, LEAD, url="")
        finally:
            os.seteuid(account)
    [finding] = next(each for each in diagnosis.checks if each.name == "permissions").findings
    assert "may not read or write" in finding.problem


def test_a_nearly_full_disk_is_a_fault(original, start, tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        if not isinstance(disk, Tmpfs):
            pytest.skip("This system allows no small disk of our own.")
        shutil.copytree(original, disk.seen / "full")
        arguments = ["doctor", "--json", "--workspace", disk.folder / "full"]
        options = {"prepare": [disk.enter], "environment": {"GOLDSIFT_DATABASE_URL": ""}}
        checks = json.loads(start(GOLDSIFT, *arguments, **options).wait().out)["checks"]
    assert [each["name"] for each in checks if each["status"] != "ok"] == ["free space"]
