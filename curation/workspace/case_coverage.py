"""A golden set's coverage."""

import json
from functools import cache

from curation.golden.coverage import Coverage, coverage_of
from curation.store.categories import find_category
from curation.workspace.case_edits import live_revisions, rules_in, standing_cases
from curation.workspace.categories import list_categories
from curation.workspace.context import Context, needs


@needs("curator")
def set_coverage(context: Context, set_name: str) -> Coverage:
    """Only counts, so it exposes nobody to anyone's answers."""
    revisions = standing_cases(context, set_name)
    active = (each.line for each in live_revisions(revisions) if each.status == "active")
    seen = {each.name: each.labels for each in list_categories(context) if not each.retired}
    with context.database.reading() as tx:

        @cache
        def present_name(name: str) -> str:
            category = find_category(tx, name)
            return category.name if category else name

        cases = (json.loads(line) for line in active if line)
        return coverage_of(cases, rules_in(revisions), seen, present_name)
