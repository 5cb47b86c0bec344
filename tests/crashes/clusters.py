"""A real Dask cluster on loopback, with TLS, which logs all it can and spills all it may."""

import os
import subprocess
import sys

import dask
from distributed import Client, Security

from tests.crashes.processes import rig_dask_worker, until
from tests.crashes.serving import free_port

_QUIET = ["--host=127.0.0.1", "--protocol=tls", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


def tls_settings(folder):
    """As environment variables, which is one of Dask's own ways."""
    made = Security.temporary()
    (folder / "cert.pem").write_text(made.tls_client_cert + made.tls_client_key)
    names = ["CA_FILE", "SCHEDULER__CERT", "WORKER__CERT", "CLIENT__CERT"]
    return {f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(folder / "cert.pem") for name in names}


def configured(environment):
    """For a `with`. This process read its own environment when it imported Dask."""
    keys = (name.removeprefix("DASK_").lower().replace("__", ".") for name in environment)
    return dask.config.set(dict(zip(keys, environment.values(), strict=True)))


class LoopbackCluster:
    """Its scheduler has no Goldsift. All that it writes is under `folder`."""

    def __init__(self, folder, tls):
        self.folder, self._port = folder, free_port()
        self.address = f"tls://127.0.0.1:{self._port}"
        self._environment = tls | {
            "DASK_LOGGING__DISTRIBUTED": "debug",
            "DASK_TEMPORARY_DIRECTORY": str(folder),
            "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
            "DASK_DISTRIBUTED__WORKER__MEMORY__TARGET": "0.000000001",
        }
        (folder / "bare").mkdir()
        (folder / "bare" / "curation.py").write_text("raise ModuleNotFoundError('curation')")
        self.scheduler = self.start_bare("scheduler", f"--port={self._port}")
        with configured(tls):
            self.client = Client(self.address, timeout=120, set_as_default=False)

    def start_bare(self, *arguments):
        """A part of the cluster on a machine without Goldsift."""
        environment = os.environ | self._environment | {"PYTHONPATH": str(self.folder / "bare")}
        with (self.folder / f"{arguments[0]}.log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *arguments, *_QUIET]
            return subprocess.Popen(
                command, env=environment, cwd=self.folder, stdout=log, stderr=log
            )

    def add_workers(self, start, count):
        """`start` is a `Process`, but for its folder."""
        options = [self.address, "--no-nanny", "--nthreads=1", *_QUIET]
        main, environment = "distributed.cli.dask_worker:main", self._environment
        started = [
            start(main, *options, prepare=[rig_dask_worker], environment=environment)
            for _ in range(count)
        ]
        self.has_workers(count)
        return started

    def has_workers(self, count):
        until(lambda: len(self.client.nthreads()) == count)

    def close(self):
        self.client.close()
        self.scheduler.kill()
        self.scheduler.wait()
