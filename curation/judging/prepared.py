"""A judge with all that it needs to run, so that a release can carry it without a workspace."""

from curation.judging.definition import JudgeDefinition
from curation.model.conversation import Transcript
from curation.model.judge import Scoring
from curation.model.record import Record
from curation.model.rubric import Question, Scope


class ShownExample(Record):
    conversation_id: str
    transcript: Transcript
    answer: str


class PreparedJudge(Record):
    """A judge that is ready to run. `version` is its definition's digest.

    `threshold` is set for a judge that gives scores. `answered_by` is the model whose verdicts its
    trust status is based on, as the replies named it.
    """

    name: str
    version: str
    definition: JudgeDefinition
    question: Question
    scope: Scope
    examples: tuple[ShownExample, ...] = ()
    threshold: float | None = None
    answered_by: str | None = None

    @property
    def conversation_ids(self) -> tuple[str, ...]:
        """The conversations whose text is in its examples."""
        return tuple(each.conversation_id for each in self.examples)

    @property
    def scoring(self) -> Scoring:
        numeric = self.threshold is not None
        return Scoring(question=self.question, numeric=numeric, threshold=self.threshold)
