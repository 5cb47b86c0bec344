"""The share of conversations with a failure, weighted where the queue stands for a population."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from curation.agreement.intervals import around
from curation.agreement.majority import TeamAnswers
from curation.agreement.options import FAIL, PASS
from curation.agreement.rates.pass_rate import allowing_for, pass_rate
from curation.agreement.rates.proportions import jeffreys_bounds
from curation.model.statistic import Statistic, Undefined
from curation.review.failure_reports import Share
from curation.review.failures import Finding
from curation.workspace.metrics.queue_evidence import QueueEvidence

# By the conversation's id.
Findings = Mapping[str, Finding]

_UNKNOWN = ("tied", "unclear")


@dataclass(frozen=True)
class Weighing:
    """How many conversations each opened item stands for. With a `caveat`, each weight is 1."""

    evidence: QueueEvidence
    weights: dict[str, float]
    caveat: str | None = None

    def share(self, findings: Findings) -> Share:
        """The share for the whole queue. It is computed like a pass rate, so the two add up."""
        plain = self.share_within(findings)
        if self.caveat or not plain.of:
            return plain
        counted = {"failed": PASS, "passed": FAIL}  # Swapped, as it is failures that we count.
        team = TeamAnswers(
            sides={
                each: counted[finding] for each, finding in findings.items() if finding in counted
            },
            undecided=frozenset(each for each in findings if findings[each] not in counted),
            inapplicable=frozenset(each for each in findings if findings[each] == "inapplicable"),
        )
        share = pass_rate(self.evidence.design(team), team).pass_rate
        return Share(count=plain.count, of=plain.of, share=share)

    def share_within(self, group: Findings) -> Share:
        """The share for a part of the queue, which may cut across its strata."""
        failed, passed, unknown = (
            [self.weights[each] for each, found in group.items() if found in findings]
            for findings in (["failed"], ["passed"], _UNKNOWN)
        )
        share, known = weighted_share(failed, passed), len(failed + passed)
        if unknown:
            ends = (
                weighted_share(failed, passed + unknown),
                weighted_share(failed + unknown, passed),
            )
            share = allowing_for(share, *ends, known=known, unknown=len(unknown))
        return Share(count=len(failed), of=known, share=share)


def weighted_share(hits: Sequence[float], misses: Sequence[float]) -> Statistic:
    """A weighted share, with a Jeffreys interval at the effective sample size (Kish, 1965)."""
    weights = [*hits, *misses]
    if not weights:
        return Undefined(why="No conversation has a pass or a fail for this.")
    share = sum(hits) / sum(weights)
    effective = sum(weights) ** 2 / sum(weight**2 for weight in weights)
    return around(share, *jeffreys_bounds(share * effective, effective))


def weighing_for(evidence: QueueEvidence) -> Weighing:
    equal = dict.fromkeys(evidence.opened, 1.0)
    if evidence.why_no_population or not evidence.draw:
        return Weighing(evidence, equal, evidence.why_no_population)
    strata: dict[str, dict[str, float]] = defaultdict(dict)
    for each in sorted(evidence.opened):
        item = evidence.items[each]
        strata[item.stratum][each] = 1 / (item.pool_probability or 1)
    sizes = evidence.draw.strata
    if len(sizes) <= 1 and not evidence.drawn_by:
        return Weighing(evidence, equal)
    reviewed = {evidence.items[each].stratum for each in evidence.current}
    if unread := [name for name, size in sizes.items() if size and name not in reviewed]:
        gap = f"No item is reviewed yet in {len(unread)} of the groups that were sampled."
        return Weighing(evidence, equal, gap)
    weights: dict[str, float] = {}
    for name, factors in strata.items():
        scale = sizes[name] / sum(factors.values())
        weights |= {each: scale * factor for each, factor in factors.items()}
    return Weighing(evidence, weights)
