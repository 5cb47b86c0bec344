"""A disk to fill. It is a small tmpfs in a mount namespace that only our processes enter.

Where the system allows no such namespace, a limit on the size of files stands in.
"""

import ctypes
import os
import resource
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

_MOUNT = 'mount -t tmpfs -o size=16m tmpfs "$0" && echo mounted && exec cat'


@contextmanager
def small_disk(folder):
    folder.mkdir()
    if not shutil.which("unshare") or os.environ.get("GOLDSIFT_TEST_NO_MOUNTS"):
        yield SizeLimit(folder)
        return
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        yield Tmpfs(folder, holder.pid) if holder.stdout.readline() else SizeLimit(folder)


class Tmpfs:
    """A process that has run `enter` finds it at `folder`, and the test at `seen`."""

    def __init__(self, folder, holder):
        self.folder, self.seen = folder, Path(f"/proc/{holder}/root{folder}")
        self.enter = partial(_join_namespaces, holder)

    def leave_room(self, room, process=None):
        """So many bytes, or with None all that there is."""
        (self.seen / "ballast").unlink(missing_ok=True)
        if room is not None:
            with (self.seen / "ballast").open("wb") as ballast:
                os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(self.seen).free - room)


class SizeLimit:
    def __init__(self, folder):
        self.folder = self.seen = folder
        self.leave_room(None)

    def leave_room(self, room, process=None):
        # The limit is on each file, so it must leave room for the one that takes the message.
        limits = (resource.RLIM_INFINITY if room is None else room + 400, resource.RLIM_INFINITY)
        self.enter = partial(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
        if process:
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)


def _join_namespaces(holder):
    here = Path.cwd()
    for kind in ("user", "mnt"):
        with Path(f"/proc/{holder}/ns/{kind}").open() as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
    os.chdir(here)
