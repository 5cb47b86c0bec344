"""The team's own Python functions. A release names a function, and never the code to load."""

import asyncio
import importlib
import inspect
import runpy
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path

from curation.checks.attempt import Attempt, CannotCheck, Found
from curation.errors import BadInput
from curation.model.checks import PythonCheck


def load_functions(module: str) -> dict[str, Callable[..., object]]:
    """The public functions that a `.py` file or an importable module itself defines.

    What it imports is left out, so that a case cannot name, say, `system`.
    """
    try:
        if module.endswith(".py"):
            name = Path(module).stem
            members = runpy.run_path(module, run_name=name)
        else:
            name, members = module, vars(importlib.import_module(module))
    except Exception as error:
        raise BadInput(f"{module} cannot be loaded: {type(error).__name__}: {error}") from None
    return {
        key: member
        for key, member in members.items()
        if inspect.isfunction(member) and member.__module__ == name and not key.startswith("_")
    }


def python(check: PythonCheck, attempt: Attempt) -> Found:
    """The function returns true or false, alone or with a reason. A failed `assert` is a fail."""
    function = attempt.aids.functions.get(check.function)
    if function is None:
        raise CannotCheck(f"no module that defines {check.function} was named")
    try:
        answer = function(*deepcopy((attempt.case, attempt.output)), **deepcopy(check.arguments))
        if inspect.iscoroutine(answer):
            with ThreadPoolExecutor(1) as apart:  # This thread may be running a loop already.
                answer = apart.submit(asyncio.run, answer).result()
    except AssertionError as error:
        return Found(False, str(error))
    except Exception as error:
        raise CannotCheck(f"{check.function} raised {type(error).__name__}") from None
    match answer:
        case bool():
            return Found(answer)
        case (bool() as passed, str() as reason):
            return Found(passed, reason)
    raise CannotCheck(f"{check.function} should return True, False or (False, reason)")
