"""Redacts what people and judges write about a conversation, before it is stored."""

from collections.abc import Sequence

from curation.model.conversation import Conversation, Transcript
from curation.redaction.text.fields import COMMENT, Text
from curation.store.access.accounts import teammates
from curation.workspace.core.context import Context
from curation.workspace.redaction.removed_text import without_removed


def redact_written(
    context: Context, texts: Sequence[str], about: Transcript | None, *, comments: int = 0
) -> list[str]:
    """Redact texts about a conversation. Blank texts do not load the NER model.

    The first `comments` texts are addressed to the team, so teammates' names stay in them.
    """
    texts = [text.strip() for text in texts]
    if not any(texts):
        return texts
    with context.database.reading() as tx:
        team = [context.actor.name, *teammates(tx)] if comments else []
    given = [Text(text, within=COMMENT if at < comments else "") for at, text in enumerate(texts)]
    redacted = context.redactor.redact_texts(given, after=about, teammates=team)
    return without_removed(context, redacted, [about.id] if isinstance(about, Conversation) else [])
