"""Loading a team's own Python code: check functions, applications, judges and PII recognizers."""

import importlib
import inspect
import re
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from curation.errors import BadInput

CurrentFolder = Literal["first", "last", "never"]


def load_module(place: str, *, current_folder: CurrentFolder = "never") -> ModuleType:
    """Load a `.py` file or a module by name. `current_folder` says when imports search it.

    "first" does what `python FILE.py` or `python -m MODULE` does, and suits a separate process.
    "last" keeps a stray file in the current folder from shadowing a library.
    """
    if current_folder == "first":
        sys.path.insert(0, str(Path.cwd()))
        if place.endswith(".py"):
            file = Path(place).resolve(strict=True)
            sys.path.insert(0, str(file.parent))
            place = file.stem
    elif current_folder == "last":
        if (here := str(Path.cwd())) not in sys.path:
            sys.path.append(here)
    elif place.endswith(".py"):
        return run_source(Path(place).read_bytes(), place)
    return importlib.import_module(place)


def run_source(source: str | bytes, path: str) -> ModuleType:
    """Run a file's source as a new module, under a name that cannot shadow a library."""
    module = ModuleType(f"goldsift_user_code_{re.sub(r'[^A-Za-z0-9]', '_', path)}")
    module.__file__, sys.modules[module.__name__] = path, module
    exec(compile(source, path, "exec"), vars(module))
    return module


def load_member(name: str, *, current_folder: CurrentFolder = "never") -> Any:
    """Load what `module:name` or `file.py:name` refers to. The name may have dots."""
    place, _, member = name.rpartition(":")
    return reduce(getattr, member.split("."), load_module(place, current_folder=current_folder))


def load_functions(place: str) -> dict[str, Callable[..., object]]:
    """Load the public functions that a `.py` file or a module defines itself.

    The functions that it imports are left out, so that a case cannot name `system`, for example.
    """
    try:
        module = load_module(place)
    except Exception as error:
        raise BadInput(f"{place} cannot be loaded: {type(error).__name__}: {error}") from None
    return {
        name: member
        for name, member in vars(module).items()
        if inspect.isfunction(member) and member.__module__ == module.__name__ and name[0] != "_"
    }
