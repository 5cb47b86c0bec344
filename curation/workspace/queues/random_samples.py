"""Random and stratified samples, whose items carry their probabilities.

Conversations that are new in a top-up form strata of their own. Each stratum thus stays a simple
random sample, whatever its rate, and the probabilities of earlier items stay right.
"""

from collections import Counter
from collections.abc import Mapping

import pyarrow as pa

from curation.errors import BadInput
from curation.model.queue import EVERYTHING, Queue, Sample, SampledItem
from curation.sampling.catalog.database import CatalogRow
from curation.sampling.catalog.files import CatalogFiles
from curation.sampling.strategies import strata
from curation.store.conversations.records import get_conversations
from curation.store.db.schema import Transaction
from curation.store.queues.records import all_queues, samples_of
from curation.store.queues.samples import set_probability
from curation.workspace.conversations.populations import Population, keys_of
from curation.workspace.core.context import Context
from curation.workspace.queues.sample_request import SampleRequest
from curation.workspace.queues.sampling_frames import recipe_in


class RandomSampler:
    """Takes the sample, after `with_frame` has left earlier populations out of the catalog."""

    def __init__(
        self, context: Context, request: SampleRequest, population: Population, files: CatalogFiles
    ) -> None:
        self._request, self._population, self._files = request, population, files
        recipe, catalog = request.recipe, population.catalog
        earlier = [files.population(name) for name in recipe.populations]
        queued = keys_of(context, request.ids)
        catalog.leave_out(queued)
        plan = request.plan.model_copy(update={"size": request.size})
        self._sample = strata.sample_strata(catalog, plan, request.salt, len(recipe.strata))
        rows = self._sample.rows + (self._deeper(earlier, queued) if request.more else [])
        self._rows = strata.shuffled(rows, request.salt)
        population.prepare(self._rows, files)

    def finish(self, tx: Transaction, queue: Queue) -> tuple[Sample, list[SampledItem]]:
        request, ids = self._request, self._population.store(tx)
        queued = set(request.ids)
        # A conversation and its own export are two rows with one id.
        chosen = {ids[row.key]: row.stratum for row in self._rows if row.key in ids}
        chosen = {name: stratum for name, stratum in chosen.items() if name not in queued}
        names = self._names(tx, chosen)
        sizes = dict(request.samples[-1].strata if request.samples else {})
        sizes |= {names[number]: size for number, size in self._sample.sizes.items()}
        counts = Counter(item.stratum for item in request.items)
        counts.update(names[stratum] for stratum in chosen.values())
        chances = {name: min(1.0, counts[name] / size) for name, size in sizes.items()}
        for name in {names[stratum] for stratum in chosen.values()} & set(request.recipe.strata):
            set_probability(tx, queue, name, chances[name])
        items = [
            SampledItem(
                conversation_id=name, stratum=names[number], probability=chances[names[number]]
            )
            for name, number in chosen.items()
        ]
        populations = request.recipe.populations + self._note_members(tx)
        recipe = request.recipe.model_copy(update={"populations": populations, "strata": (*names,)})
        return request.next_sample(sum(sizes.values()), sizes, recipe), items

    def _note_members(self, tx: Transaction) -> tuple[str, ...]:
        """Save the population and delete unused ones, which is safe under the write lock."""
        if self._sample.members is None:
            return ()
        samples = (sample for queue in all_queues(tx) for sample in samples_of(tx, queue))
        self._files.keep_populations({n for each in samples for n in recipe_in(each).populations})
        return (self._files.add_population(self._sample.members),)

    def _deeper(self, earlier: list[pa.Table], queued: pa.Table) -> list[CatalogRow]:
        request, new = self._request, self._sample.rows
        population = request.samples[-1].population
        if request.size.percent:
            more = 0 if new else request.size.of(population)
        else:
            more = int(request.size.amount) - len(new)
        if more <= 0:
            return []
        counts = Counter(request.recipe.strata.index(item.stratum) for item in request.items)
        catalog = self._population.catalog
        rows = strata.top_up_strata(
            catalog, pa.concat_tables(earlier), queued, counts, more, request.salt
        )
        if not rows and not new and len(request.items) < population:
            raise BadInput(
                "Nothing here is new to the queue, and sampling more from its earlier logs fairly "
                "needs all of them. Give every file of an earlier sample."
            )
        return rows

    def _names(self, tx: Transaction, chosen: Mapping[str, int]) -> list[str]:
        """Name each new stratum by the redacted metadata of one of its stored items."""
        request, names = self._request, list(self._request.recipe.strata)
        examples = {stratum: name for name, stratum in chosen.items() if stratum >= len(names)}
        stored = get_conversations(tx, examples.values())
        for number in self._sample.sizes:
            name = self._sample.fixed_names.get(number)
            if name is None and number in examples:
                name = strata.stratum_name(stored[examples[number]].metadata, request.plan.by)
            if request.samples:
                top_up = f"top-up {len(request.samples)}"
                name = top_up if name == EVERYTHING else f"{name}, {top_up}"
            names.append(strata.unused_name(name or "(unnamed)", set(names)))
        return names
