"""The headings of a comparison's two columns, for a curator. Reviewers get no such thing."""

from collections.abc import Mapping

from curation.model.comparison import systems_of
from curation.model.conversation import Side


def side_titles(metadata: Mapping[str, object]) -> dict[Side, str]:
    """Each side's letter, by which answers name it, and its system if the metadata has one."""
    return {
        side: name if name == side.upper() else f"{side.upper()}: {name}"
        for side, name in systems_of(metadata).items()
    }
