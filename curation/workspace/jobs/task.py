"""What a kind of job has to say about itself."""

from typing import TYPE_CHECKING, ClassVar, Self

from curation.model.job import JobEnd
from curation.model.people import AccessRole
from curation.model.record import Record
from curation.store.db.schema import Transaction
from curation.workspace.core.context import Context

if TYPE_CHECKING:
    from curation.workspace.jobs.runner import JobRun


class Task(Record):
    """A job's settings, and the call of the use case that does its work.

    The settings are stored until the job ends, so they hold nothing of a conversation. Running a
    task again after a crash must repeat nothing that the first run stored.
    """

    kind: ClassVar[str]
    role: ClassVar[AccessRole] = "curator"

    def title(self) -> str:
        """Name the job for its owner and the audit trail, with the team's own names only."""
        raise NotImplementedError

    def kept(self) -> str:
        """Say what stays if the job is cut off at any point."""
        raise NotImplementedError

    def run(self, context: Context, job: "JobRun") -> JobEnd:
        raise NotImplementedError

    def about(self) -> dict[str, str]:
        """Name the `queue` and the `judge` that it concerns."""
        return {}

    def claim(self, tx: Transaction) -> str | None:
        """Name what no other job may work on at the same time."""
        return self.kind

    def needs_upload(self) -> bool:
        return False

    def typed_names(self) -> list[str]:
        """List the settings that were typed freely, and so could be personal data."""
        return []

    def conversation(self) -> str | None:
        """Return the id of the conversation that the settings name, if they name one."""
        return None

    def prepared(self, context: Context) -> Self:
        """Refuse the mistakes that show at once, and fix what a resumed run must do alike."""
        return self
