"""The audit trail's entries, and the sentence for each action."""

from typing import Literal

# An action's kind is the part before the dot. These leave no other record, so are stored as events.
Event = Literal[
    "account.added",
    "account.role_changed",
    "account.password_changed",
    "account.disabled",
    "account.enabled",
    "account.unlocked",
    "account.linked",
    "account.sessions_revoked",
    "sign_in.succeeded",
    "sign_in.failed",
    "sign_in.locked",
    "sign_in.ended",
    "workspace.backed_up",
    "workspace.restored",
    "workspace.upgraded",
]


def kind_of(action: str) -> str:
    return action.partition(".")[0]
