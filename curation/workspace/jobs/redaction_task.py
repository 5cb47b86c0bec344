"""The job that applies today's redaction settings to stored text."""

from curation.model.job import JobEnd
from curation.model.plurals import counted
from curation.workspace.core.context import Context
from curation.workspace.jobs.runner import JobRun, Stopped
from curation.workspace.jobs.task import Task
from curation.workspace.privacy.cleanup import purge_deleted
from curation.workspace.privacy.second_redaction import redact_again
from curation.workspace.privacy.wording import redacted_again

_STILL_HELD = "The workspace's files may hold the removed text until you redact again."


class RedactAgainTask(Task):
    kind = "redaction"
    role = "admin"

    def title(self) -> str:
        return "Redact stored text again"

    def kept(self) -> str:
        return f"Some conversations may still be under earlier settings. {_STILL_HELD}"

    def run(self, context: Context, job: JobRun) -> JobEnd:
        try:
            result = redact_again(context, progress=job.report)
        except Stopped:
            read = f"{job.progress.done:,} of {counted(job.progress.total or 0, 'conversation')}"
            job.kept = f"It had read {read}, and the rest are under earlier settings."
            if not purge_deleted(context):
                job.kept += f" {_STILL_HELD}"
            raise
        is_complete = result.files_cleared and not (result.left or result.cases_left)
        return JobEnd(message=redacted_again(result), complete=is_complete)
