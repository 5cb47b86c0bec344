"""What a golden set covers, against its quotas and the failures seen in review."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args

from curation.golden.case import POLICY_TAG, Facet, SetRules
from curation.model.plurals import counted
from curation.model.record import Record

FACETS: tuple[Facet, ...] = get_args(Facet)
FACET_TITLES = {
    "tag": "Tag",
    "policy": "Policy rule",
    "category": "Category",
    "risk": "Risk tier",
    "source": "Source",
}
_SYNTHETIC_SOURCES = ("variant", "starter")


class Count(Record):
    facet: Facet
    value: str
    cases: int
    quota: int | None = None

    @property
    def lacking(self) -> int:
        return max(0, (self.quota or 0) - self.cases)


class Coverage(Record):
    """What the active cases cover. `uncovered` counts labels in categories with no case."""

    cases: int
    counts: tuple[Count, ...]
    categories_seen: int
    uncovered: dict[str, int]
    synthetic: int
    mostly_synthetic: bool
    other_policy: int

    def warnings(self) -> list[str]:
        """The gaps in words. They quote tags and categories, so treat them as users' text."""
        found = [
            f"{FACET_TITLES[each.facet]} {each.value} has {each.cases:,} of the {each.quota:,} "
            "cases that its quota asks for."
            for each in self.counts
            if each.lacking
        ]
        found += [
            f"No case covers “{name}”, which reviewers chose {counted(labels, 'time')}."
            for name, labels in self.uncovered.items()
        ]
        if self.mostly_synthetic:
            found.append(
                f"The set is mostly synthetic: {self.synthetic:,} of {self.cases:,} cases are "
                "variants or starters. Promote real failures too."
            )
        if self.other_policy:
            found.append(
                f"{self.other_policy:,} of the cases are for another version of the policy."
            )
        return found


def coverage_of(
    cases: Iterable[Mapping[str, Any]],
    rules: SetRules,
    seen_in_review: Mapping[str, int],
    present_name: Callable[[str], str],
) -> Coverage:
    """Count cases, given as JSON. `present_name` follows a renamed or merged category."""
    tally: dict[Facet, Counter[str]] = {facet: Counter() for facet in FACETS}
    other_policy = 0
    for case in cases:
        for facet, values in _facets(case, present_name).items():
            tally[facet].update(values)
        written_for = case.get("policy_version")
        other_policy += (
            bool(rules.policy_version and written_for) and written_for != rules.policy_version
        )
    total = tally["source"].total()
    synthetic = sum(tally["source"][kind] for kind in _SYNTHETIC_SOURCES)
    quotas = rules.quotas | {
        "category": {present_name(k): n for k, n in rules.quotas.get("category", {}).items()}
    }
    seen = [each for each in Counter(seen_in_review).most_common() if each[1]]
    return Coverage(
        cases=total,
        counts=tuple(c for f in FACETS for c in _counts(f, tally[f], quotas.get(f, {}))),
        categories_seen=len(seen),
        uncovered={name: labels for name, labels in seen if not tally["category"][name]},
        synthetic=synthetic,
        mostly_synthetic=synthetic > total / 2,
        other_policy=other_policy,
    )


def _facets(case: Mapping[str, Any], present_name: Callable[[str], str]) -> dict[Facet, set[str]]:
    rules = {tag for tag in case["tags"] if tag.startswith(POLICY_TAG)}
    return {
        "tag": set(case["tags"]) - rules,
        "policy": {tag.removeprefix(POLICY_TAG) for tag in rules},
        "category": set(map(present_name, case.get("categories", ()))),
        "risk": {case.get("risk", "not set")},
        "source": {case["source"]["kind"]},
    }


def _counts(facet: Facet, tally: Counter[str], quotas: Mapping[str, int]) -> list[Count]:
    values = sorted({*tally, *quotas}, key=lambda value: (-tally[value], value))
    return [Count(facet=facet, value=v, cases=tally[v], quota=quotas.get(v)) for v in values]
