"""Runs real SDKs and tracers against a scripted model on loopback, and saves their traces.

    python -m tests.logs.sdk_traces.record FOLDER [TRACER ...]

The pinned SDKs are installed in FOLDER, which needs `uv`, Node 20 or later and `npm`. The traces
replace those in `recorded/`, which tests/logs/test_sdk_traces.py reads.
"""

import argparse
import gzip
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
# ADK needs an older OpenTelemetry than the others, so it has an environment of its own.
PYTHONS = ("openai", "adk")
TRACERS = {
    "openai": "openinference openllmetry langfuse langsmith mlflow "
    "agents agents_openinference agents_openllmetry agents_langsmith agents_mlflow",
    "adk": "adk adk-logs adk-legacy adk-legacy-logs adk-openinference",
    "node": "ai-sdk ai-sdk-legacy mastra mastra-otel",
}
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MASTRA_TELEMETRY_DISABLED": "1",
    "MASTRA_AUTO_REFRESH_PROVIDERS": "false",
    "MASTRA_AUTO_REFRESH_PRICING": "false",
    "MASTRA_OFFLINE": "true",
    "TRACELOOP_TELEMETRY": "false",
    "npm_config_update_notifier": "false",
}


def install(folder):
    def run(*command):
        subprocess.run(command, cwd=folder, env=os.environ | NO_TELEMETRY, check=True)

    uv = shutil.which("uv", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for name in PYTHONS:
        run(uv or "uv", "venv", "--quiet", "--allow-existing", f"{name}-venv")
        run(uv or "uv", "pip", "install", "-q", "--python", f"{name}-venv", "-r", f"{name}.txt")
    run("npm", "install", "--legacy-peer-deps", "--ignore-scripts", "--no-audit", "--no-fund")


def environment(folder, server):
    """The apps' whole environment, so that no key or address of the caller's reaches them."""
    return NO_TELEMETRY | {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LOGNAME": "developer",
        "SERVER": server,
        # A request for any other host goes to our server, which refuses it.
        "HTTP_PROXY": server,
        "HTTPS_PROXY": server,
        "NO_PROXY": "127.0.0.1",
        "OPENAI_BASE_URL": f"{server}/v1",
        "OPENAI_API_KEY": "secret",
        "GOOGLE_API_KEY": "secret",
        "LANGSMITH_ENDPOINT": server,
        "LANGSMITH_TRACING": "true",
        "MLFLOW_ALLOW_FILE_STORE": "true",
    }


def play(folder, chosen):
    serve = [folder / "openai-venv/bin/python", "server.py"]
    with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            settings = environment(folder, f"http://127.0.0.1:{int(server.stdout.readline())}")
            for app, names in TRACERS.items():
                python = [folder / f"{app}-venv/bin/python", f"{app}_app.py"]
                command = python if app in PYTHONS else ["node", "node_app.mjs"]
                for name in names.split():
                    if name in chosen or not chosen:
                        print(name, flush=True)
                        subprocess.run([*command, name], cwd=folder, env=settings, check=True)
        finally:
            server.terminate()


def keep(folder):
    (HERE / "recorded").mkdir(exist_ok=True)
    for file in sorted((folder / "recorded").iterdir()):
        text = file.read_text().replace(str(folder), "/shop")
        text = text.replace(f'"{socket.gethostname()}"', '"host"')
        (HERE / "recorded" / f"{file.name}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where to install the SDKs, outside the project")
    parser.add_argument("tracers", nargs="*", help=" ".join(TRACERS.values()))
    given = parser.parse_args()
    if unknown := set(given.tracers) - set(" ".join(TRACERS.values()).split()):
        parser.error(f"there is no tracer named {min(unknown)}")
    folder = given.folder.resolve()
    if folder.exists() and any(folder.iterdir()) and not (folder / "script.json").exists():
        parser.error(f"{folder} holds other files; name a new folder")
    shutil.copytree(HERE / "apps", folder, dirs_exist_ok=True)
    for earlier in ("recorded", "mlruns"):
        shutil.rmtree(folder / earlier, ignore_errors=True)
    (folder / "recorded").mkdir()
    install(folder)
    play(folder, given.tracers)
    keep(folder)


if __name__ == "__main__":
    main()
