"""Rubrics as TOML."""

from curation.model.rubric import Rubric
from curation.model.toml_text import parse_toml


def parse_rubric(data: bytes, *, name: str, where: str) -> Rubric:
    """A rubric is named after its file, whatever a copied `name` line says."""
    return Rubric.checked(parse_toml(data, where=where) | {"name": name}, where=where)
