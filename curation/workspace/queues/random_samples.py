"""Random and stratified draws, whose items carry their probabilities.

Conversations that a top-up is the first to see form strata of their own. Each stratum thus stays
a simple random sample, whatever its rate, and no earlier item's probability goes wrong.
"""

from collections import Counter
from collections.abc import Mapping

import pyarrow as pa

from curation.errors import BadInput
from curation.model.queue import EVERYTHING, Queue, Sample, SampledItem
from curation.model.sampling import Recipe
from curation.sampling.catalog.database import CatalogRow
from curation.sampling.catalog.files import CatalogFiles
from curation.sampling.strategies.strata import (
    sample_strata,
    shuffled,
    stratum_name,
    top_up_strata,
    unused_name,
)
from curation.store.conversations.records import get_conversations
from curation.store.db.schema import Transaction
from curation.store.queues.records import all_queues, samples_of
from curation.store.queues.samples import set_probability
from curation.workspace.conversations.populations import Population, keys_of
from curation.workspace.core.context import Context
from curation.workspace.queues.sample_request import SampleRequest


class RandomSampler:
    """`with_frame` must have left the earlier draws' populations out of the catalog."""

    def __init__(
        self, context: Context, so_far: SampleRequest, population: Population, files: CatalogFiles
    ) -> None:
        self._so_far, self._population, self._files = so_far, population, files
        recipe, catalog = so_far.recipe, population.catalog
        earlier = [files.population(name) for name in recipe.populations]
        queued = keys_of(context, so_far.ids)
        catalog.leave_out(queued)
        plan = so_far.plan.model_copy(update={"size": so_far.size})
        self._sample = sample_strata(catalog, plan, so_far.salt, len(recipe.strata))
        rows = self._sample.rows + (self._deeper(earlier, queued) if so_far.more else [])
        self._rows = shuffled(rows, so_far.salt)
        population.prepare(self._rows, files)

    def finish(self, tx: Transaction, queue: Queue) -> tuple[Sample, list[SampledItem]]:
        so_far, ids = self._so_far, self._population.store(tx)
        queued = set(so_far.ids)
        # A conversation and its own export are two rows with one id.
        drawn = {ids[row.key]: row.stratum for row in self._rows if row.key in ids}
        drawn = {name: stratum for name, stratum in drawn.items() if name not in queued}
        names = self._names(tx, drawn)
        sizes = dict(so_far.draws[-1].strata if so_far.draws else {})
        sizes |= {names[number]: size for number, size in self._sample.sizes.items()}
        counts = Counter(item.stratum for item in so_far.items)
        counts.update(names[stratum] for stratum in drawn.values())
        chances = {name: min(1.0, counts[name] / size) for name, size in sizes.items()}
        for name in {names[stratum] for stratum in drawn.values()} & set(so_far.recipe.strata):
            set_probability(tx, queue, name, chances[name])
        items = [
            SampledItem(
                conversation_id=name, stratum=names[number], probability=chances[names[number]]
            )
            for name, number in drawn.items()
        ]
        populations = so_far.recipe.populations + self._note_members(tx)
        recipe = so_far.recipe.model_copy(update={"populations": populations, "strata": (*names,)})
        return so_far.next_draw(sum(sizes.values()), sizes, recipe), items

    def _note_members(self, tx: Transaction) -> tuple[str, ...]:
        """Under the write lock, so that a file which no draw names can be no running draw's."""
        if self._sample.members is None:
            return ()
        draws = (draw for queue in all_queues(tx) for draw in samples_of(tx, queue))
        drawn = (
            Recipe.model_validate(d.settings["recipe"]) for d in draws if "recipe" in d.settings
        )
        self._files.keep_populations({name for recipe in drawn for name in recipe.populations})
        return (self._files.add_population(self._sample.members),)

    def _deeper(self, earlier: list[pa.Table], queued: pa.Table) -> list[CatalogRow]:
        so_far, new = self._so_far, self._sample.rows
        population = so_far.draws[-1].population
        if so_far.size.percent:
            more = 0 if new else so_far.size.of(population)
        else:
            more = int(so_far.size.amount) - len(new)
        if more <= 0:
            return []
        counts = Counter(so_far.recipe.strata.index(item.stratum) for item in so_far.items)
        catalog = self._population.catalog
        rows = top_up_strata(catalog, pa.concat_tables(earlier), queued, counts, more, so_far.salt)
        if not rows and not new and len(so_far.items) < population:
            raise BadInput(
                "Nothing here is new to the queue, and to draw more from its earlier logs fairly "
                "needs all of them. Name every file of an earlier draw."
            )
        return rows

    def _names(self, tx: Transaction, drawn: Mapping[str, int]) -> list[str]:
        """A new stratum is named by one of its items as stored, so after redaction."""
        so_far, names = self._so_far, list(self._so_far.recipe.strata)
        examples = {stratum: name for name, stratum in drawn.items() if stratum >= len(names)}
        stored = get_conversations(tx, examples.values())
        for number in self._sample.sizes:
            name = self._sample.fixed_names.get(number)
            if name is None and number in examples:
                name = stratum_name(stored[examples[number]].metadata, so_far.plan.by)
            if so_far.draws:
                top_up = f"top-up {len(so_far.draws)}"
                name = top_up if name == EVERYTHING else f"{name}, {top_up}"
            names.append(unused_name(name or "(unnamed)", set(names)))
        return names
