"""`import --scheduler` on a real cluster, whose parts are killed with signal 9."""

import shutil
import sys
from contextlib import closing

import pytest

pytest.importorskip("distributed")

from distributed import Client

from curation.errors import Unavailable
from curation.redaction.ner import model_files
from curation.redaction.workers import cluster as on_cluster
from curation.redaction.workers import cluster_worker, parallel
from curation.workspace.conversations import import_logs
from tests.crashes.clusters import LoopbackCluster, configured, tls_settings
from tests.crashes.jobs import RAW, Place, personal_chats
from tests.crashes.processes import POISON, bytes_under
from tests.crashes.serving import free_port
from tests.sampling.chat_logs import chat, logs, stored, write


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return tls_settings(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory, tls):
    with closing(LoopbackCluster(tmp_path_factory.mktemp("cluster"), tls)) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster, tls, monkeypatch, tmp_path):
    """Without workers. Afterwards nothing that it or they wrote may hold raw text."""
    monkeypatch.setattr(parallel, "BATCH_CONVERSATIONS", 4)
    shared_cluster.has_workers(0)
    with configured(tls):
        yield shared_cluster
    assert RAW.encode() not in bytes_under(shared_cluster.folder, *tmp_path.glob("process-*"))


@pytest.fixture
def sent(monkeypatch):
    """The bytes of each task."""
    tasks, submit = [], Client.submit

    def noted(self, function, task, **options):
        tasks.append(task)
        return submit(self, function, task, **options)

    monkeypatch.setattr(Client, "submit", noted)
    return tasks


def killing_midway(process):
    def progress(stage, done, total):
        if (stage, done) == ("Redacting", 20):
            process.kill()

    return progress


def test_with_a_worker_killed_midway_the_result_is_that_of_a_local_run(
    cluster, start, context, copy, run, sent, tmp_path
):
    records, local = [*personal_chats(200), chat(RAW), chat(None), {"no": "messages"}], copy()
    assert run(local, ["import", write(tmp_path, records)]).code == 0
    victim, survivor = cluster.add_workers(start, 2)
    counts = import_logs(
        context, logs(records), scheduler=cluster.address, progress=killing_midway(victim)
    )
    assert (counts.added, counts.rejected, victim.code, survivor.code) == (202, 1, -9, None)
    expected = local.state()
    assert Place(context.folder, "").state() == expected

    # The search for raw text means something: it was sent as it is, and Dask did write and log.
    assert RAW.encode() in sent[-2]
    assert b"<EMAIL_1>" in bytes_under(cluster.folder)
    assert "DEBUG" in victim.err
    assert not any(context.key in task or context.key.hex().encode() in task for task in sent)


def test_a_conversation_that_kills_every_worker_is_located(
    cluster, start, goldsift, context, tmp_path
):
    cluster.add_workers(start, 2)
    log = write(tmp_path, [chat("poison", POISON), *personal_chats(3)])
    result = goldsift("import", log, "--scheduler", cluster.address)
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert "Every worker that tried one batch died" in result.err
    assert "log.jsonl, line 1 to line 4" in result.err


def test_it_does_not_wait_for_ever_once_the_last_worker_is_gone(
    cluster, start, context, monkeypatch
):
    monkeypatch.setattr(on_cluster, "SECONDS_TO_RECOVER", 1)
    progress = killing_midway(*cluster.add_workers(start, 1))
    with pytest.raises(Unavailable, match="Every worker has stopped"):
        import_logs(
            context, logs(personal_chats(200)), scheduler=cluster.address, progress=progress
        )


def test_a_scheduler_that_dies_midway_is_an_error(cluster, start, context, tls, tmp_path, capfd):
    (tmp_path / "process-cluster").mkdir()
    with closing(LoopbackCluster(tmp_path / "process-cluster", tls)) as own:
        own.add_workers(start, 1)
        own.client.close()
        progress = killing_midway(own.scheduler)
        with pytest.raises(Unavailable, match=r"The scheduler at \S+ has stopped"):
            import_logs(
                context, logs(personal_chats(200)), scheduler=own.address, progress=progress
            )
    assert "Traceback" not in capfd.readouterr().err


def test_no_text_goes_to_a_worker_without_goldsift(cluster, context, sent):
    worker = cluster.start_bare("worker", cluster.address, "--no-nanny", "--nthreads=1")
    try:
        cluster.has_workers(1)
        with pytest.raises(Unavailable, match="A worker lacks Goldsift"):
            import_logs(context, logs(personal_chats(3)), scheduler=cluster.address)
    finally:
        worker.kill()
        worker.wait()
    assert ([RAW.encode() in task for task in sent], stored(context)) == ([False], {})


def test_a_worker_with_another_version_or_name_model_is_refused(
    cluster, start, context, monkeypatch, tmp_path
):
    cluster.add_workers(start, 1)
    monkeypatch.setattr(on_cluster, "fingerprint", cluster_worker.fingerprint.__wrapped__)
    model = shutil.copytree(model_files.prepared_folder(None), tmp_path / "model")
    with (model / model_files.VOCABULARY).open("a") as vocabulary:
        vocabulary.write("more")
    monkeypatch.setenv("GOLDSIFT_MODEL_DIR", str(model))
    with pytest.raises(Unavailable, match=r"It has the NER model .* GOLDSIFT_MODEL_DIR"):
        import_logs(context, logs(personal_chats(3)), scheduler=cluster.address)
    shutil.rmtree(model)
    monkeypatch.undo()

    # One that joins later meets the same check, with its first batch.
    with on_cluster.connected(cluster.address, context.settings.redaction) as connected:
        connected._expected = connected._expected | {"Goldsift": "99.0"}
        with pytest.raises(Unavailable, match=r"It has Goldsift .* this command has 99\.0"):
            connected.submit(len, RAW).result()


def test_a_failure_on_a_worker_quotes_nothing(cluster, start, context):
    (worker,) = cluster.add_workers(start, 1)
    with (
        on_cluster.connected(cluster.address, context.settings.redaction) as connected,
        pytest.raises(Unavailable, match=r"It failed with ValueError\.$"),
    ):
        connected.submit(int, RAW).result()
    assert "Compute Failed" in worker.err


def test_a_cluster_without_workers_is_an_error(cluster, goldsift, context, tmp_path, monkeypatch):
    monkeypatch.setattr(on_cluster, "SECONDS_FOR_A_FIRST_WORKER", 0)
    result = goldsift("import", write(tmp_path, [chat("c")]), "--scheduler", cluster.address)
    assert (result.code, "has no workers" in result.err) == (2, True)


@pytest.mark.parametrize(
    "address", ["tcp://127.0.0.1:{}", "tls://127.0.0.1:{}", "tpc://localhost:{}", ""]
)
def test_an_address_without_a_scheduler_is_an_error(
    address, goldsift, context, tmp_path, monkeypatch
):
    monkeypatch.setattr(on_cluster, "SECONDS_TO_CONNECT", 0.2)
    log = write(tmp_path, [chat("c")])
    result = goldsift("import", log, "--scheduler", address.format(free_port()))
    assert (result.code, "No Dask scheduler answers" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("address", "warns"),
    [
        ("cluster.invalid:8786", True),
        ("tls://cluster.invalid:8786", False),
        ("tcp://[::1]:8786", False),
    ],
)
def test_without_dask_it_names_the_extra(address, warns, goldsift, context, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = goldsift("import", write(tmp_path, [chat("c")]), "--scheduler", address)
    assert (result.code, "goldsift[dask]" in result.err) == (2, True)
    assert ("unencrypted" in result.err) == warns
