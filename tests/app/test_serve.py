import json
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest


def test_without_a_workspace_it_says_what_to_do(goldsift):
    result = goldsift("serve", "--port", 0)
    assert (result.code, "goldsift init" in result.err) == (2, True)


def test_an_address_that_others_could_reach_is_refused(goldsift, context):
    result = goldsift("serve", "--host", "0.0.0.0")
    assert (result.code, "no sign-in" in result.err) == (2, True)


def test_a_port_in_use_is_named(goldsift, context):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = goldsift("serve", "--port", port)
    assert (result.code, f"Port {port} is in use" in result.err) == (2, True)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_app_answers_and_ends_with_the_command(context, ending):
    command = [sys.executable, "-c", "from curation.cli.main import main; main()", "serve"]
    command += ["--port=0", "--no-browser", "--json", "--as=ana", f"--workspace={context.folder}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as serve:
        try:
            port = urlsplit(json.loads(serve.stdout.readline())["url"]).port
            connection = HTTPConnection("127.0.0.1", port, timeout=60)
            connection.request("GET", "/api/health")
            assert json.load(connection.getresponse()) == {"status": "ok"}
            connection.close()
        finally:
            serve.send_signal(ending)
        # The app shares this pipe, so it ends only when both processes have.
        assert serve.stdout.read() == b""
    assert serve.returncode == (0 if ending == signal.SIGTERM else -ending)
