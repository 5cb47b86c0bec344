"""The first pass over one part of the logs. It is all that a worker imports."""

from typing import NamedTuple

from curation.logs.parts import Part
from curation.logs.reading import readings
from curation.logs.readings import Reading
from curation.model.conversation import Origin, Rejection
from curation.model.progress import ReportProgress, unreported
from curation.sampling.catalog_rows import PackedRows, RowWriter, Survey
from curation.sampling.identity import ERASED, erasable_hashes, identify


class Task(NamedTuple):
    number: int
    file: int
    part: Part


class Surveyed(NamedTuple):
    rows: PackedRows
    # Each as its file, line and cause, which cross between processes faster than a record.
    left_out: list[tuple[str, int, str]]

    def rejections(self) -> list[Rejection]:
        return [
            Rejection(origin=Origin(file=file, line=line), cause=cause)
            for file, line, cause in self.left_out
        ]


def survey_part(
    survey: Survey, source: str, task: Task, progress: ReportProgress = unreported
) -> Surveyed:
    writer, left_out = RowWriter(survey, task.number, task.file), []
    for count, found in enumerate(readings(task.part), 1):
        if count % 20_000 == 0 and not task.part.lines:  # Its bytes tell nothing until its end.
            progress("Conversations read", count, None)
        if not isinstance(found, Reading):
            left_out.append((found.origin.file, found.origin.line, found.cause))
            continue
        identity = identify(survey.key, source, found)
        if not survey.refused or survey.refused.isdisjoint(erasable_hashes(identity)):
            writer.add(found.line, found.position, identity, found)
        else:
            left_out.append((found.file, found.line, ERASED))
    return Surveyed(writer.rows, left_out)
