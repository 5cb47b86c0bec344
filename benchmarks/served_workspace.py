"""A grown workspace on either database, behind the real `goldsift serve` with sign-in on."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from grown_workspace import TEAM, grow

from curation.model.people import Actor
from curation.workspace import create_workspace
from curation.workspace.core import Context

sys.path.append(str(Path(__file__).parents[1]))  # The tests can start PostgreSQL and make accounts.
from tests.postgres import postgres_server, run_sql
from tests.signed_in import session_cookies

DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
LEAD = "lead"


@dataclass(frozen=True)
class Served:
    """`cookies` has a session for each person."""

    context: Context
    database_url: str
    url: str
    cookies: dict[str, dict[str, str]]


def arguments_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--database", choices=DATABASES, help="Default: both.")
    return parser


@contextmanager
def served(database: str, size: int) -> Iterator[Served]:
    with tempfile.TemporaryDirectory() as folder, _database_url(database) as database_url:
        context = create_workspace(Path(folder, "workspace"), Actor(name=LEAD), url=database_url)
        with closing(context.database):
            print(f"Building {size:,} conversations on {DATABASES[database]}", file=sys.stderr)
            grow(context, size)
            cookies = {LEAD: session_cookies(context, LEAD, "admin")}
            cookies |= {name: session_cookies(context, name, "reviewer") for name in TEAM}
            if database_url:
                run_sql(database_url, "VACUUM ANALYZE")  # Autovacuum would have, over the months.
            os.sync()  # Or writing out what was built would slow the commits that are timed.
            serve = ("serve", "--port=0", "--no-browser", "--json")
            with goldsift(context.folder, database_url, *serve) as server:
                yield Served(context, database_url, address_of(server), cookies)


@contextmanager
def goldsift(
    folder: Path, database_url: str, *arguments: str, source: Path | None = None
) -> Iterator["subprocess.Popen[str]"]:
    """The command, running on this workspace until the block ends, from `source` if given."""
    command = [str(Path(sys.executable).with_name("goldsift")), *arguments]
    settings = {"GOLDSIFT_WORKSPACE": str(folder), "GOLDSIFT_USER": LEAD}
    settings |= {"PYTHONPATH": str(source)} if source else {}
    settings |= {"GOLDSIFT_DATABASE_URL": database_url, "HF_HUB_DISABLE_TELEMETRY": "1"}
    # An import that is stopped midway would warn of its workers' semaphores.
    settings |= {"PYTHONWARNINGS": "ignore:::multiprocessing.resource_tracker"}
    with subprocess.Popen(
        command, env=os.environ | settings, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def _database_url(database: str) -> Iterator[str]:
    if database == "sqlite":
        yield ""
        return
    with postgres_server(durable=True) as server:
        yield server.new_database()


def address_of(server: "subprocess.Popen[str]") -> str:
    printed = ""
    for line in server.stdout or ():
        printed += line
        if line.rstrip().endswith("}"):
            return str(json.loads(printed)["url"])
    sys.exit("The server did not start.")
