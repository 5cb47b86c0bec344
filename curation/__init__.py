"""Goldsift's Python API. Only the names here are public, and each loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from curation.errors import (
    BadInput,
    Conflict,
    GoldsiftError,
    NotAllowed,
    NotFound,
    RedactionFailed,
    Unavailable,
)

if TYPE_CHECKING:
    from curation.gate.pytest_cases import golden_tests
    from curation.golden.loading import DamagedRelease, Release, load_release
    from curation.model.case import Case
    from curation.model.conversation import Conversation
    from curation.workspace.api import Workspace

__all__ = [
    "BadInput",
    "Case",
    "Conflict",
    "Conversation",
    "DamagedRelease",
    "GoldsiftError",
    "NotAllowed",
    "NotFound",
    "RedactionFailed",
    "Release",
    "Unavailable",
    "Workspace",
    "golden_tests",
    "load_release",
]

_HOMES = {
    "Case": "model.case",
    "Conversation": "model.conversation",
    "DamagedRelease": "golden.loading",
    "Release": "golden.loading",
    "Workspace": "workspace.api",
    "golden_tests": "gate.pytest_cases",
    "load_release": "golden.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'curation' has no attribute '{name}'")
    return getattr(import_module(f"curation.{_HOMES[name]}"), name)
