"""A folder is used with its own database, or not at all."""

import re
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from curation.workspace import open_workspace
from curation.workspace.core import URL_VARIABLE
from curation.workspace.core.database_identity import TIE_FILE
from tests.builders import make_queue
from tests.postgres import run_sql

pytestmark = pytest.mark.databases("postgresql")


def tables(url):
    return [name for (name,) in run_sql(url, "SELECT relname FROM pg_stat_user_tables")]


def refusal(goldsift, folder, *commands):
    """What each command says as it refuses, having left the folder's files as they were."""
    before = sorted(folder.rglob("*"))
    results = [goldsift(*each.split(), "--workspace", folder) for each in commands]
    assert ({each.code for each in results}, sorted(folder.rglob("*"))) == ({2}, before)
    [said] = {each.err for each in results}
    return " ".join(said.split())


def test_without_the_variable_it_says_where_the_records_are(context, goldsift, monkeypatch):
    monkeypatch.delenv(URL_VARIABLE)
    said = refusal(goldsift, context.folder, "queue list", "init")
    assert f"in PostgreSQL, but {URL_VARIABLE} is not set" in said


@pytest.mark.databases("sqlite")
def test_a_sqlite_workspace_is_not_silently_swapped(context, goldsift, monkeypatch, postgres):
    monkeypatch.setenv(URL_VARIABLE, url := postgres.new_database())
    assert "goldsift backup" in refusal(goldsift, context.folder, "queue list", "init")
    assert tables(url) == []


def test_an_empty_database_is_not_taken_for_its_own(context, goldsift, monkeypatch, postgres):
    monkeypatch.setenv(URL_VARIABLE, url := postgres.new_database())
    assert "is empty" in refusal(goldsift, context.folder, "queue list", "init")
    assert tables(url) == []


def test_another_workspaces_database_is_refused(context, goldsift, monkeypatch, postgres, tmp_path):
    monkeypatch.setenv(URL_VARIABLE, postgres.migrated_database())
    assert goldsift("init", "--workspace", tmp_path / "theirs").code == 0
    assert "another workspace" in refusal(goldsift, context.folder, "queue list", "init")
    assert "another workspace" in refusal(goldsift, tmp_path / "new", "init")


def test_another_programs_database_is_left_alone(goldsift, monkeypatch, postgres, tmp_path):
    monkeypatch.setenv(URL_VARIABLE, url := postgres.new_database())
    run_sql(url, "CREATE TABLE alembic_version (version_num text)")
    assert "not Goldsift's" in refusal(goldsift, tmp_path / "new", "init")
    assert tables(url) == ["alembic_version"]


def test_a_schema_of_its_own_can_share_a_database(goldsift, monkeypatch, postgres):
    url = postgres.new_database()
    run_sql(url, "CREATE TABLE items (price int); CREATE SCHEMA reviews")
    monkeypatch.setenv(
        URL_VARIABLE, f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3Dreviews"
    )
    assert (goldsift("init").code, goldsift("queue", "list").code) == (0, 0)


def test_a_checkout_on_another_machine_is_the_same_workspace(context, goldsift, tmp_path):
    make_queue(context)
    checkout = shutil.copytree(context.folder, tmp_path / "checkout")
    (checkout / TIE_FILE).write_text((checkout / TIE_FILE).read_text(), newline="\r\n")
    assert goldsift("init", "--workspace", checkout, "--json").json["created"] is False
    assert goldsift("queue", "show", "q", "--workspace", checkout, "--json").json["population"] == 3


def test_a_lost_folder_is_made_again_as_the_refusal_says(context, goldsift):
    make_queue(context)
    shutil.rmtree(context.folder)
    [workspace_id] = re.findall(r"\b[0-9a-f]{32}\b", goldsift("init").err)
    context.folder.mkdir()
    (context.folder / TIE_FILE).write_text(workspace_id)
    assert goldsift("init").code == 0
    assert goldsift("queue", "show", "q", "--json").json["population"] == 3


@pytest.mark.parametrize(("folders", "codes"), [("aa", [0, 0]), ("ab", [0, 2])])
def test_two_inits_at_once_make_one_workspace(
    goldsift, monkeypatch, postgres, tmp_path, folders, codes
):
    monkeypatch.setenv(URL_VARIABLE, postgres.new_database())
    init = [sys.executable, "-c", "from curation.cli.main import main; main()", "init"]
    processes = [subprocess.Popen([*init, "--workspace", tmp_path / each]) for each in folders]
    assert sorted(each.wait() for each in processes) == codes
    [made] = tmp_path.iterdir()
    assert goldsift("queue", "list", "--workspace", made).code == 0


def test_the_demo_keeps_to_a_file_of_its_own(goldsift, monkeypatch, postgres, tmp_path):
    def serve(invocation, folder, **_):
        with closing(open_workspace(folder, invocation.actor).database) as database:
            served.append(database.file)

    served = []
    monkeypatch.setenv(URL_VARIABLE, url := postgres.new_database())
    monkeypatch.setattr("curation.workspace.demo.first_round.fill_demo", lambda *_: None)
    monkeypatch.setattr("curation.cli.admin.setup.run_app", serve)
    assert goldsift("demo", "--port", 0).code == 0
    assert (served, tables(url)) == ([tmp_path / "workspace" / "goldsift.db"], [])
