"""Labels a second from 50 reviewers without pauses, beside commit 20ad616 in the same run.

    python benchmarks/team_load_rate.py [--database sqlite|postgresql] [--rounds N] [--large]

That commit is taken from git and builds a workspace. It serves that one, and this checkout serves
a copy, with the same libraries. The same simulated reviewers then work on each in turn. Exits with
1 if a request fails, an acknowledged label is not stored once, an item is over-assigned, or this
checkout is less than 5 times as fast. `--database sqlite --rounds 1` takes about a minute.

That commit needs two downloads: the package tomli-w, and its own NER model (260 MB, once).
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
from card_speed import CHECKOUT, check_out
from grown_workspace import LARGE, SMALL, TEAM
from served_workspace import DATABASES, LEAD, Served, address_of, arguments_for, goldsift
from team_load import ITEMS_FLAT_OUT, faults_in, run
from team_load_reviewers import ONE_NOTE_IN, Reviewer

from curation.model.people import Actor
from curation.workspace import open_workspace
from review_app.server.cookies import name_cookie
from tests.postgres import postgres_server, run_sql

BASELINE, TARGET = "20ad616", 5

# This runs in the baseline, so it uses that commit's names.
BUILD = """
import json, sys
from pathlib import Path
from served_workspace import LEAD, TEAM, Actor, Served, create_workspace, grow, session_cookies
from team_load import top_up

folder, url, size, sign_in = json.loads(sys.argv[1])
context = create_workspace(Path(folder), Actor(name=LEAD), url=url)
grow(context, size)
top_up(Served(context, url, "", {}))
print(json.dumps({name: session_cookies(context, name) for name in TEAM if sign_in}))
context.database.close()
"""


@dataclass
class Contender:
    """A running server, its reviewers, and the totals of their timed rounds."""

    place: Served
    server: psutil.Process
    team: list[Reviewer]
    seconds: float = 0
    processor_seconds: float = 0
    labels: int = 0

    def time_a_round(self) -> None:
        before, labels = self._processor_time(), len(self.team) * ITEMS_FLAT_OUT
        done = run(self.team, lambda _: [None] * ITEMS_FLAT_OUT)
        self.seconds += labels / done.labels_a_second
        self.processor_seconds += self._processor_time() - before
        self.labels += labels

    @property
    def rate(self) -> float:
        return self.labels / self.seconds

    def __str__(self) -> str:
        return f"{self.rate:.0f} ({1000 * self.processor_seconds / self.labels:.1f} ms)"

    def _processor_time(self) -> float:
        return sum(sum(each.cpu_times()[:2]) for each in self.server.children(recursive=True))


def check_out_baseline(folder: Path) -> Path:
    check_out(BASELINE, folder)
    # It writes rubrics with a library that this checkout no longer installs.
    install = ["pip", "install", "--quiet", "--disable-pip-version-check", f"--target={folder}"]
    subprocess.run([sys.executable, "-m", *install, "tomli-w"], check=True)
    return folder


@contextmanager
def twin_workspaces(
    baseline: Path, database: str, size: int, *, sign_in: bool
) -> Iterator[tuple[Path, str, Served]]:
    """The baseline's folder and database URL, and a copy that this checkout has upgraded."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = database != "sqlite" and stack.enter_context(postgres_server(durable=True))
        url = postgres.new_database() if postgres else ""
        print(f"Building {size:,} conversations on {DATABASES[database]}", file=sys.stderr)
        printed = subprocess.check_output(
            [sys.executable, "-c", BUILD, json.dumps([str(folder / "old"), url, size, sign_in])],
            cwd=baseline / "benchmarks",
            env=os.environ | {"PYTHONPATH": str(baseline)},
        )
        shutil.copytree(folder / "old", folder / "new")
        copy_url = postgres.new_database(f"TEMPLATE {url.rpartition('/')[2]}") if postgres else ""
        context = open_workspace(folder / "new", Actor(name=LEAD), url=copy_url)
        stack.enter_context(closing(context.database))
        for each in filter(None, [url, copy_url]):
            run_sql(each, "VACUUM ANALYZE")
        os.sync()  # Or writing out what was built would slow the commits that are timed.
        cookies = json.loads(printed) or {name: {name_cookie(context): name} for name in TEAM}
        yield folder / "old", url, Served(context, copy_url, "", cookies)


@contextmanager
def contender(source: Path, folder: Path, database_url: str, like: Served) -> Iterator[Contender]:
    serve = ("serve", "--port=0", "--no-browser", "--json")
    with goldsift(folder, database_url, *serve, source=source) as server:
        place = replace(like, url=address_of(server))
        team = [Reviewer(place, name, number) for number, name in enumerate(TEAM)]
        # This is untimed, since the first note waits for the NER model to load.
        run(team[:ONE_NOTE_IN], lambda _: [None])
        yield Contender(place, psutil.Process(server.pid), team)


def measure(
    baseline: Path, database: str, size: int, rounds: int, *, sign_in: bool
) -> tuple[Contender, Contender, list[str]]:
    with twin_workspaces(baseline, database, size, sign_in=sign_in) as (folder, url, copy):
        with (
            contender(baseline, folder, url, copy) as old,
            contender(CHECKOUT, copy.context.folder, copy.database_url, copy) as new,
        ):
            for _ in range(rounds):
                old.time_a_round()
                new.time_a_round()
            # Only what the server had committed outlives this.
            for process in new.server.children(recursive=True):
                process.kill()
        upgraded = open_workspace(folder, Actor(name=LEAD), url=url)
        with closing(upgraded.database):
            faults = [f"{BASELINE}: {each}" for each in faults_in(upgraded, old.team)]
        return old, new, [*faults, *faults_in(copy.context, new.team)]


def main() -> int:
    parser = arguments_for(__doc__)
    # A third round would use up the small workspace's queue.
    parser.add_argument(
        "--rounds", type=int, choices=(1, 2), default=2, help="Of 400 labels each. Default: 2."
    )
    parser.add_argument("--large", action="store_true", help="100,000 conversations, not 1,000.")
    parser.add_argument("--no-sign-in", action="store_true", help="Reviewers type their names.")
    options = parser.parse_args()
    size, sign_in = LARGE if options.large else SMALL, not options.no_sign_in
    table = [f"| Database | {BASELINE} | This checkout | Ratio |", "|---" * 4 + "|"]
    faults, missed = [], False
    with tempfile.TemporaryDirectory() as folder:
        baseline = check_out_baseline(Path(folder))
        for database in [options.database] if options.database else DATABASES:
            old, new, found = measure(baseline, database, size, options.rounds, sign_in=sign_in)
            table.append(f"| {DATABASES[database]} | {old} | {new} | {new.rate / old.rate:.1f} |")
            faults, missed = faults + found, missed or new.rate < TARGET * old.rate
    print(*table, "\nLabels a second (and the app's processor time for each).", sep="\n")
    print(*faults or ["Every acknowledged label is stored once."], sep="\n")
    return int(missed or bool(faults))


if __name__ == "__main__":
    sys.exit(main())
