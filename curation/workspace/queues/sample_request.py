"""What every sampler is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import JsonValue

from curation.model.queue import Frame, Item, LeftOut, Queue, Sample, SampledItem
from curation.model.rubric import Rubric
from curation.model.sampling import REPRESENTATIVE, Recipe, SamplePlan, Size
from curation.store.db.schema import Transaction


@dataclass(frozen=True)
class SampleRequest:
    """A sample to take, with the queue's earlier samples and items, if it is a top-up.

    `more` is the size that a top-up asked for. `frame_queue` names the queue that is the `frame`,
    if one is. `not_imported` counts the stored conversations that were left out of the frame,
    and `other_kind` the comparisons or single conversations that the rubric cannot ask about.
    """

    recipe: Recipe
    rubric: Rubric
    samples: Sequence[Sample] = ()
    items: Sequence[Item] = ()
    more: Size | None = None
    frame: Frame | None = None
    frame_queue: str | None = None
    not_imported: int = 0
    left_out: LeftOut | None = None
    has_default_rubric: bool = False
    other_kind: int = 0
    other_kind_in_frame: int = 0

    @property
    def plan(self) -> SamplePlan:
        return self.recipe.plan

    @property
    def size(self) -> Size:
        return self.more or self.plan.size

    @property
    def seed(self) -> int:
        return self.plan.seed or 0

    @property
    def salt(self) -> str:
        """The text that seeds the shuffle, which differs for each top-up."""
        return f"{self.seed}:{len(self.samples)}"

    @property
    def ids(self) -> list[str]:
        return [item.conversation_id for item in self.items]

    def next_sample(
        self,
        population: int,
        strata: dict[str, int],
        recipe: Recipe | None = None,
        **settings: JsonValue,
    ) -> Sample:
        if self.frame_queue:
            settings["sample"] = self.frame_queue
        if self.left_out:
            settings["left_out"] = self.left_out.model_dump()
        if self.other_kind_in_frame:
            settings["other_kind"] = self.other_kind_in_frame
        return Sample(
            strategy=self.plan.strategy,
            representative=self.plan.strategy in REPRESENTATIVE,
            seed=self.seed,
            population=population,
            frame=self.frame,
            strata=strata,
            settings=settings | {"recipe": (recipe or self.recipe).model_dump(mode="json")},
        )


class Sampler(Protocol):
    """One way of sampling. Its constructor does the slow work, outside any write."""

    def finish(self, tx: Transaction, queue: Queue) -> tuple[Sample, list[SampledItem]]:
        """Return the sample, and its new items in the order in which reviewers get them."""
