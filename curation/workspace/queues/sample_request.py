"""What every way of drawing is handed, and what it hands back."""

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
    """A new queue has no draws yet. `more` is the size that a top-up asked for, if it did.

    `sample` names the queue that is the `frame`, where one is. `not_imported` counts the stored
    conversations that were left out of the frame. `left_out` is as `Draw` has it.
    """

    recipe: Recipe
    rubric: Rubric
    draws: Sequence[Sample] = ()
    items: Sequence[Item] = ()
    more: Size | None = None
    frame: Frame | None = None
    sample: str | None = None
    not_imported: int = 0
    left_out: LeftOut | None = None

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
        """Each top-up shuffles afresh."""
        return f"{self.seed}:{len(self.draws)}"

    @property
    def ids(self) -> list[str]:
        return [item.conversation_id for item in self.items]

    def next_draw(
        self,
        population: int,
        strata: dict[str, int],
        recipe: Recipe | None = None,
        **settings: JsonValue,
    ) -> Sample:
        if self.sample:
            settings["sample"] = self.sample
        if self.left_out:
            settings["left_out"] = self.left_out.model_dump()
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
    """Making one does the slow work of a draw, outside any write."""

    def finish(self, tx: Transaction, queue: Queue) -> tuple[Sample, list[SampledItem]]:
        """The draw as the queue then stands, and the new items in the order to hand them out."""
