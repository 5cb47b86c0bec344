"""The app's process. People start it with `goldsift serve`, which checks its options first."""

import argparse
import os
import sys
import threading
from pathlib import Path

from curation.errors import GoldsiftError
from curation.model.people import Actor
from curation.workspace import open_workspace
from curation.workspace.access import refuse_unguarded_address
from review_app.server.app import run_server, warm_up_redactor


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m review_app", description=__doc__)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--as", dest="person", required=True)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--warm-up", action="store_true", help="load the redactor before its use")
    parser.add_argument("--watch-stdin", action="store_true", help="end when standard input does")
    options = parser.parse_args()

    try:
        context = open_workspace(options.workspace, Actor(name=options.person))
        refuse_unguarded_address(context, options.host)
    except GoldsiftError as error:
        parser.exit(2, f"Error: {error.with_hint}\n")
    if options.watch_stdin:
        threading.Thread(target=_end_with_stdin, daemon=True).start()
    if options.warm_up:
        warm_up_redactor(context)
    run_server(context, options.host, options.port)


def _end_with_stdin() -> None:
    """Exit when the parent closes standard input, so that even its `kill -9` frees the port."""
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os._exit(0)


if __name__ == "__main__":
    main()
