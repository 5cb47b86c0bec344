"""The first pass over one part of the logs. A worker process imports only this module."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from curation.logs.accounting.account import Account
from curation.logs.files.records import FileEntry
from curation.logs.formats.chat import describe
from curation.logs.formats.conversion import remapped
from curation.logs.formats.log_format import BAD_RECORD
from curation.logs.normalize.call_errors import records_error
from curation.logs.normalize.conversations import LightConversation, LightMessage, validated
from curation.logs.normalize.times import AmbiguousDate
from curation.logs.options import ReadOptions
from curation.logs.parts import Part
from curation.logs.reader import read_light
from curation.model.conversation import Rejection
from curation.model.progress import ReportProgress, unreported
from curation.sampling.catalog.erasure_blocklist import end_user_hashes, hashes_to_check
from curation.sampling.catalog.identity import ERASED, identify, short
from curation.sampling.catalog.rows import PackedRows, RowWriter, ScanSettings
from curation.sampling.catalog.signals import BIT, COMPARED, UNREAD

_WHO_AND_WHEN = ("id", "timestamp", "thread", "subject")


class ScanTask(NamedTuple):
    number: int
    file: int
    part: Part
    accounts: bool = False


class ScannedPart(NamedTuple):
    rows: PackedRows
    # Rejected records are not conversations, but they count as traffic.
    rejected: PackedRows
    # Each rejection's file, line and cause. Tuples pass between processes faster than records.
    left_out: list[tuple[str, int, str]]
    # The threads in which an erased end user spoke.
    erased_threads: set[int]
    account: Account | None


def scan_part(
    settings: ScanSettings, source: str, task: ScanTask, progress: ReportProgress = unreported
) -> ScannedPart:
    writer, left_out = RowWriter(settings, task.number, task.file), []
    key, blocked, erased_threads = settings.key, settings.blocked, set()
    rejected, time = RowWriter(settings, task.number, task.file), None
    account = Account() if task.accounts else None
    for count, found in enumerate(read_light(task.part, account), 1):
        if count % 20_000 == 0 and not task.part.lines:  # A whole file has no progress in bytes.
            progress("Conversations read", count, None)
        if isinstance(found, LightConversation):
            light, rows, signals, time = found, writer, 0, found.timestamp
        else:
            left_out.append((found.origin.file, found.origin.line, found.cause))
            light, rows = _stand_in(found, task.part.options, time), rejected
            signals = BIT["error"] if records_error(light.metadata) else UNREAD
            signals |= COMPARED * bool(task.part.sides or task.part.options.has_two_replies)
        identity = identify(key, source, light)
        if not blocked or blocked.isdisjoint(hashes_to_check(key, light, identity)):
            rows.add(light.line, light.position, identity, light, signals)
            continue
        if rows is writer:
            left_out.append((light.file, light.line, ERASED))
        end_user = end_user_hashes(key, light, identity)
        if identity.thread_hash and not blocked.isdisjoint(end_user):
            erased_threads.add(short(identity.thread_hash))
    return ScannedPart(writer.rows, rejected.rows, left_out, erased_threads, account)


def _stand_in(
    rejection: Rejection, options: ReadOptions, time: datetime | None
) -> LightConversation:
    """Read what a rejected record can tell. If it has no time, it takes the previous record's."""
    logged, line = rejection._logged, rejection.origin.line
    light = LightConversation((), metadata={}, line=line)
    with suppress(AmbiguousDate, *BAD_RECORD):
        draft = describe(logged)
        remapped(draft, logged, tuple(each for each in options.paths if each[0] in _WHO_AND_WHEN))
        draft.messages, draft.documents = [{"role": "user"}], []
        draft.entry = FileEntry(None, "", line)
        light = validated(draft, 0, options.date_order)
    # Only its keyed hash is kept, which tells this record from others.
    light.messages = (LightMessage("user", repr(logged or line)),)
    light.timestamp = light.timestamp or time
    return light
