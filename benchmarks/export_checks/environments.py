"""An environment for each tool, and a way to run it that reports to nobody."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
# The first package of each is the tool. The versions are those that docs/exports.md names.
PYTHON_PACKAGES = {
    "deepeval": ["deepeval==4.3.1"],
    "inspect": ["inspect-ai==0.3.298", "openai"],
    "pydantic-evals": ["pydantic-evals==2.82.0", "opentelemetry-sdk", "openai"],
    # Ragas imports a module that later versions of langchain-community lack.
    "ragas": ["ragas==0.4.3", "langchain-community==0.4.1"],
    "langfuse": ["langfuse==5.3.0"],
}
NODE_PACKAGES = {"promptfoo": "promptfoo@0.126.0", "behavtest": "behavtest@0.8"}
_QUIET = {
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "DEEPEVAL_DISABLE_DOTENV": "1",
    "RAGAS_DO_NOT_TRACK": "true",
    "LANGFUSE_TRACING_ENABLED": "false",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    # promptfoo reports that its telemetry is off, unless it cannot connect.
    "NODE_OPTIONS": f"--require {json.dumps(str(HERE / 'offline.cjs'))}",
}


class NotInstalled(Exception):
    pass


def python_for(tool: str, environments: Path) -> Path:
    folder = environments / tool
    python = folder / "bin" / "python"
    installed, packages = folder / "installed", " ".join(PYTHON_PACKAGES[tool])
    if not installed.exists() or installed.read_text("utf-8") != packages:
        uv = shutil.which("uv")
        _install([uv, "venv", "--clear", folder] if uv else [sys.executable, "-m", "venv", folder])
        pip = [uv, "pip", "install", "-p", python] if uv else [python, "-m", "pip", "install"]
        _install([*pip, *PYTHON_PACKAGES[tool]])
        installed.write_text(packages, "utf-8")
    return python


def node_modules_for(tool: str, environments: Path) -> Path:
    folder = environments / tool
    if not (folder / "installed").exists():
        npm = ["npm", "install", "--prefix", folder, "--ignore-scripts", "--omit=optional"]
        npm += ["--no-audit", "--no-fund", "--no-update-notifier"]
        _install([*npm, NODE_PACKAGES[tool]])
        if tool == "promptfoo":
            _install([*npm, _database_driver(folder)])
        (folder / "installed").touch()
    return folder / "node_modules"


def run_quietly(
    command: list[object], folder: Path, allowed: tuple[int, ...] = (0,), port: int = 0
) -> str:
    """With none of the caller's variables but PATH, so that no key or proxy reaches the tool.

    `port` is where the tool finds its model on the loopback address. A Node.js tool can connect
    to nothing else.
    """
    variables = {"PATH": os.environ["PATH"], "HOME": str(folder)} | _QUIET
    if port:
        variables["EXPORT_CHECKS_PORT"] = str(port)
        variables |= {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/chat", "OPENAI_API_KEY": "none"}
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=variables, capture_output=True, text=True
    )
    if done.returncode not in allowed:
        raise RuntimeError(
            f"It exited with {done.returncode}:\n{(done.stdout + done.stderr)[-3000:]}"
        )
    return done.stdout


def _database_driver(folder: Path) -> str:
    """The one optional package that promptfoo needs. The others are large providers."""
    libsql = json.loads((folder / "node_modules/libsql/package.json").read_text("utf-8"))
    platform = run_quietly(["node", "-p", "`${process.platform}-${process.arch}`"], folder).strip()
    return f"@libsql/{platform}{'-gnu' * platform.startswith('linux')}@{libsql['version']}"


def _install(command: list[object]) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        raise NotInstalled(f"{command[-1]} could not be installed:\n{done.stderr[-600:]}")
