"""The `retrieval` check."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from curation.checks.attempt import Attempt, CannotCheck, Found
from curation.checks.base import TOOLS_WITHOUT_SCRIPTS, Check, CheckType, FormField, Share, Text


class Retrieval(Check):
    """The first `k` retrieved documents, scored against the relevant ids, reach `min`."""

    type: Literal["retrieval"]
    value: Annotated[
        tuple[Text, ...], FormField("Ids, one on each line", "list", show_label=True)
    ] = Field(min_length=1, description="The ids of relevant documents.")
    metric: Annotated[
        Literal["hit", "recall", "precision", "mrr"], FormField("Measure", "select")
    ] = "hit"
    k: Annotated[int, FormField("In the first", "number")] = Field(default=5, ge=1)
    min: Annotated[Share, FormField("At least", "number")] = 1

    types: ClassVar = {
        "retrieval": CheckType(
            "Retrieves these documents", cannot_export_to=("promptfoo", *TOOLS_WITHOUT_SCRIPTS)
        )
    }
    report_got = "as_is"

    def evaluate(self, attempt: Attempt) -> Found:
        """Precision divides by `k`, so retrieving fewer documents does not raise it."""
        if attempt.output.documents is None:
            raise CannotCheck("the output has no documents; give [] where there were none")
        ids = [document.id for document in attempt.output.documents[: self.k]]
        if ids and not any(ids):
            raise CannotCheck("the retrieved documents have no ids")
        relevant = set(self.value)
        hits = len(relevant.intersection(ids))
        score = {
            "hit": float(hits > 0),
            "recall": hits / len(relevant),
            "precision": hits / self.k,
            "mrr": next((1 / rank for rank, each in enumerate(ids, 1) if each in relevant), 0.0),
        }[self.metric]
        return Found(score >= self.min, f"{self.score_name()} is {score:.2f}", score)

    def describe(self) -> str:
        return f"Retrieves {', '.join(self.value)} ({self.score_name()} of {self.min:g} or more)"

    def score_name(self) -> str:
        return f"{self.metric} at {self.k}"
