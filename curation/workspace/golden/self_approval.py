"""Lets a team of one approve its own proposals, or stops that."""

from contextlib import ExitStack

import tomlkit

from curation.disk import written_unless_failed
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs
from curation.workspace.core.settings import SETTINGS_FILE


@needs("admin")
def set_self_approval(context: Context, allowed: bool) -> None:
    """Change the setting in the workspace's file, whose comments are kept."""
    file = context.folder / SETTINGS_FILE
    with ExitStack() as undo, context.database.writing() as tx:
        if context.settings.golden.self_approval == allowed:
            return
        document = tomlkit.parse(file.read_bytes().decode("utf-8-sig"))
        document.setdefault("golden", tomlkit.table())["self_approval"] = allowed
        change = f"self_approval is {'on' if allowed else 'off'}"
        record_event(context, tx, "settings.changed", "golden", change)
        undo.enter_context(written_unless_failed(file, tomlkit.dumps(document).encode()))
