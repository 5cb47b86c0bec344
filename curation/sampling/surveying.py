"""The first pass over one part of the logs. It is all that a worker imports."""

from typing import NamedTuple

from curation.logs.parts import Part
from curation.logs.reading import readings
from curation.logs.readings import Reading
from curation.model.conversation import Origin, Rejection
from curation.model.progress import ReportProgress, unreported
from curation.sampling.blocklist import end_user_hashes, hashes_to_check
from curation.sampling.catalog_rows import PackedRows, RowWriter, Survey
from curation.sampling.identity import ERASED, identify, short


class Task(NamedTuple):
    number: int
    file: int
    part: Part


class Surveyed(NamedTuple):
    rows: PackedRows
    # Each as its file, line and cause, which cross between processes faster than a record.
    left_out: list[tuple[str, int, str]]
    # The threads in which an erased end user spoke.
    erased_threads: set[int]

    def rejections(self) -> list[Rejection]:
        return [
            Rejection(origin=Origin(file=file, line=line), cause=cause)
            for file, line, cause in self.left_out
        ]


def survey_part(
    survey: Survey, source: str, task: Task, progress: ReportProgress = unreported
) -> Surveyed:
    writer, left_out = RowWriter(survey, task.number, task.file), []
    key, refused, erased_threads = survey.key, survey.refused, set()
    for count, found in enumerate(readings(task.part), 1):
        if count % 20_000 == 0 and not task.part.lines:  # Its bytes tell nothing until its end.
            progress("Conversations read", count, None)
        if not isinstance(found, Reading):
            left_out.append((found.origin.file, found.origin.line, found.cause))
            continue
        identity = identify(key, source, found)
        if not refused or refused.isdisjoint(hashes_to_check(key, found, identity)):
            writer.add(found.line, found.position, identity, found)
            continue
        left_out.append((found.file, found.line, ERASED))
        if identity.thread_hash and not refused.isdisjoint(end_user_hashes(key, found, identity)):
            erased_threads.add(short(identity.thread_hash))
    return Surveyed(writer.rows, left_out, erased_threads)
