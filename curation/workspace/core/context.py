"""The context that every use case receives, who acts in it, and the check of their role."""

import getpass
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from curation.errors import BadInput, NotAllowed
from curation.model.people import AccessRole, Actor, person_named
from curation.store.db.database import Database
from curation.workspace.core.settings import Settings, read_settings, redactor_for

if TYPE_CHECKING:
    from curation.redaction.redactor import Redactor

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True, repr=False)
class Context:
    folder: Path
    database: Database
    key: bytes
    actor: Actor
    now: Callable[[], datetime] = lambda: datetime.now(UTC)

    @property
    def settings(self) -> Settings:
        """The settings file, read each time so that an edit reaches a running app."""
        return read_settings(self.folder)

    @property
    def redactor(self) -> "Redactor":
        """The redactor. It loads the NER model on first use, so never use it inside a write."""
        return redactor_for(self.settings.redaction)

    def acting_as(self, actor: Actor) -> "Context":
        return replace(self, actor=actor)

    def group_commit(self) -> AbstractContextManager[None]:
        """Let this thread's use cases share one commit. None has succeeded until the block ends."""
        return self.database.group_commit()


def needs(
    role: AccessRole,
) -> Callable[[Callable[Concatenate[Context, P], R]], Callable[Concatenate[Context, P], R]]:
    """Make a function a use case, open to this role and those above it."""

    def guard(
        use_case: Callable[Concatenate[Context, P], R],
    ) -> Callable[Concatenate[Context, P], R]:
        @wraps(use_case)
        def guarded(context: Context, /, *args: P.args, **kwargs: P.kwargs) -> R:
            if not context.actor.holds(role):
                raise NotAllowed(f"This needs the role {role}, and yours is {context.actor.role}.")
            return use_case(context, *args, **kwargs)

        guarded.__dict__["role"] = role
        return guarded

    return guard


def actor_named(name: str | None) -> Actor:
    """Return the person with this name, or else GOLDSIFT_USER, or else the login name."""
    if name is None:
        name = os.environ.get("GOLDSIFT_USER") or _login_name()
    return person_named(name, where="The acting person")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise BadInput(
            "This account has no login name.", hint="Say who acts with --as NAME."
        ) from None
