"""The workspace's rubrics."""

from pathlib import Path

from curation.errors import NotFound
from curation.model.rubric import Rubric
from curation.review.rubric_files import parse_rubric
from curation.workspace.context import Context, needs


@needs("reviewer")
def rubric_names(context: Context) -> list[str]:
    return sorted(_rubric_files(context))


def load_rubric(context: Context, name: str) -> Rubric:
    """The rubric as its file now stands."""
    files = _rubric_files(context)
    if name not in files:
        raise NotFound(
            f"There is no rubric named '{name}' in {context.folder / 'rubrics'}. "
            f"It has: {', '.join(sorted(files)) or 'none'}."
        )
    return parse_rubric(files[name].read_bytes(), name=name, where=f"rubrics/{name}.toml")


def _rubric_files(context: Context) -> dict[str, Path]:
    return {file.stem: file for file in (context.folder / "rubrics").glob("*.toml")}
