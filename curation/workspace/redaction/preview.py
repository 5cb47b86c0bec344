"""Shows conversations as they would be stored. It stores nothing, and needs no workspace."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from curation.errors import BadInput
from curation.logs.reader import open_account, read_part
from curation.model.conversation import RawConversation, RedactedConversation, Rejection
from curation.model.left_out import LeftOutText
from curation.model.redaction_settings import RedactionSettings
from curation.model.sampling import ReportRejection, ignore_rejection
from curation.redaction.redactor import Redactor
from curation.redaction.workers.parallel import redact_all
from curation.sampling.catalog.identity import qualified
from curation.sampling.catalog.scan import Logs


def preview_logs(
    logs: Logs,
    settings: RedactionSettings,
    *,
    limit: int | None = None,
    on_rejection: ReportRejection = ignore_rejection,
    on_left_out: Callable[[LeftOutText], None] = lambda left_out: None,
) -> Iterator[RedactedConversation]:
    """Yield redacted conversations in file order. An id is None if it is missing or personal.

    After the last one, `on_left_out` is called with what reading them left out.
    """
    parts = logs.parts()
    account = open_account(parts)
    found = (each for part in parts for each in read_part(part, account))
    for result in redact_all(islice(_readable(found, on_rejection), limit), settings):
        if isinstance(result, Rejection):
            on_rejection(result)
        else:
            yield result.model_copy(update={"id": result.id and qualified(logs.source, result.id)})
    on_left_out(account.report(lambda names: Redactor(settings).scan_many(names)))


def settings_tried(
    settings: RedactionSettings,
    *,
    always_remove: Sequence[str] = (),
    never_remove: Sequence[str] = (),
    patterns: Sequence[str] = (),
    kinds_off: Sequence[str] = (),
) -> RedactionSettings:
    """Add trial options to the settings. Each pattern is written `KIND=EXPRESSION`."""
    named = [pattern.partition("=") for pattern in patterns]
    if not all(kind.strip() and expression for kind, _, expression in named):
        raise BadInput(r"A pattern is KIND=EXPRESSION, such as 'MEMBER_ID=M-\d{6}'.")
    changes = {
        "always_remove": (*settings.always_remove, *always_remove),
        "never_remove": (*settings.never_remove, *never_remove),
        "patterns": settings.patterns | {kind.strip(): expression for kind, _, expression in named},
        "kinds": settings.kinds | dict.fromkeys(kinds_off, False),
    }
    return settings.model_copy(update=changes)


def _readable(
    found: Iterable[RawConversation | Rejection], on_rejection: ReportRejection
) -> Iterator[RawConversation]:
    for each in found:
        if isinstance(each, Rejection):
            on_rejection(each)
        else:
            yield each
