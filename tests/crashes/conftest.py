import shutil
from itertools import count

import pytest

from tests.crashes.jobs import Place
from tests.crashes.processes import GOLDSIFT, Process, small_batches
from tests.judging.conftest import _no_real_keys, server  # noqa: F401


@pytest.fixture
def start(tmp_path):
    """Starts a process, which ends with the test at the latest."""
    started = []

    def start(*arguments, **options):
        started.append(Process(tmp_path, *arguments, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()


@pytest.fixture
def run(start):
    """Runs a command on a `Place`, in a process of its own."""

    def run(place, arguments, *prepare):
        options = {"prepare": [small_batches, *prepare], "environment": place.environment}
        return start(GOLDSIFT, *arguments, **options).wait()

    return run


@pytest.fixture
def copy(request, context, database_url, tmp_path):
    """Makes a `Place` that is a copy of the context's workspace, in place of the last one."""
    numbers, urls = count(), []

    def copy():
        context.database.close()
        folder, url = tmp_path / f"copy-{next(numbers)}", ""
        shutil.copytree(context.folder, folder)
        if database_url:
            postgres = request.getfixturevalue("postgres")
            while urls:
                postgres.drop(urls.pop())
            urls.append(url := postgres.new_database(f"TEMPLATE {database_url.split('/')[-1]}"))
        return Place(folder, url)

    return copy
