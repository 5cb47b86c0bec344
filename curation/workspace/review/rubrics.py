"""The workspace's rubrics: files that people edit, and the versions that queues were made with."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from curation.disk import written_unless_failed
from curation.errors import BadInput, Conflict, NotAllowed, NotFound
from curation.model.rubric import Question, Rubric, RubricVersion
from curation.model.toml_text import LARGEST_TOML
from curation.review.rubric_changes import QuestionChange, VersionReport, change_of, changes_between
from curation.review.rubric_files import RubricSummary, parse_rubric, rubric_name_for, rubric_toml
from curation.store.access.people import register_person
from curation.store.db.schema import Transaction
from curation.store.queues.records import all_queues
from curation.store.review.rubrics import (
    add_correction,
    comparable_digests,
    record_rubric,
    rubric_history,
    version_authors,
)
from curation.workspace.core.bundled_files import STARTER_RUBRICS
from curation.workspace.core.context import Context, needs


@needs("reviewer")
def rubric_names(context: Context) -> list[str]:
    return sorted(_rubric_files(context), key=str.casefold)


@needs("curator")
def missing_starters(context: Context) -> list[Rubric]:
    """The rubrics that Goldsift comes with and that this workspace no longer has."""
    starters = sorted(STARTER_RUBRICS.glob("*.toml"))
    return [read_rubric_file(file) for file in starters if not _file_of(context, file.stem)]


def load_rubric(context: Context, name: str) -> Rubric:
    """Read a rubric from its file. A name that ends in `.toml` is the path of a file."""
    if not name.lower().endswith(".toml"):
        return get_rubric(context, name)
    if not context.actor.holds("admin"):
        raise NotAllowed("Only an admin can name a rubric by its path. Choose a rubric by name.")
    return read_rubric_file(Path(name))


def read_rubric_file(file: Path, where: str | None = None) -> Rubric:
    if not file.is_file():
        raise NotFound(f"There is no file {file}.")
    with file.open("rb") as stream:
        data = stream.read(LARGEST_TOML + 1)
    return parse_rubric(data, name=rubric_name_for(file.stem), where=where or str(file))


@needs("reporter")
def get_rubric(context: Context, name: str, version: int | None = None) -> Rubric:
    """Read one of the workspace's rubrics. Reporters may, as their first flag makes a queue."""
    if version is not None:
        with context.database.reading() as tx:
            return _version_numbered(_history(context, tx, name), version).rubric
    if file := _file_of(context, name):
        return read_rubric_file(file, where=f"rubrics/{file.name}")
    raise NotFound(
        f"There is no rubric named '{name}'. "
        f"The workspace has: {', '.join(sorted(_rubric_files(context))) or 'none'}.",
        hint=f"Rubrics are the files in {context.folder / 'rubrics'}.",
    )


@needs("reviewer")
def list_rubrics(context: Context) -> list[RubricSummary]:
    """List the rubric files. One with a mistake is listed with it, and hides no others."""
    with context.database.reading() as tx:
        return [_summary(context, tx, name) for name in rubric_names(context)]


@needs("reviewer")
def rubric_versions_of(context: Context, name: str) -> list[VersionReport]:
    """List a rubric's versions, oldest first, each with its changes and its queues."""
    with context.database.reading() as tx:
        history, queues = _history(context, tx, name), all_queues(tx)
        authors = version_authors(tx, history[0].rubric.name) if history else {}
        return [
            VersionReport(
                version=each.version,
                created_by=authors[each.version][0],
                created_at=authors[each.version][1],
                queues=tuple(queue.name for queue in queues if queue.rubric.id == each.id),
                changes=tuple(changes_between(before.rubric, each.rubric, partial(_linked, tx))),
            )
            for before, each in zip(history[:1] + history, history, strict=False)
        ]


@needs("curator")
def preview_changes(context: Context, old: Rubric, new: Rubric) -> list[QuestionChange]:
    with context.database.reading() as tx:
        return changes_between(old, new, partial(_linked, tx))


@needs("curator")
def save_rubric(
    context: Context, rubric: Rubric, *, replaces: Rubric | None, corrections: Sequence[str] = ()
) -> RubricVersion:
    """Write the file and record a version. Queues keep the version that they were made with.

    `replaces` is the rubric as the editor opened it, or None for a new one. `corrections` are the
    keys of the questions whose rewording leaves their meaning alone.
    """
    with ExitStack() as undo, context.database.writing() as tx:
        by, at = register_person(tx, context.actor), context.now()
        file = _file_of(context, rubric.name)
        if file and replaces is None:
            raise Conflict(f"There is already a rubric named '{rubric.name}'. Choose another name.")
        if replaces:
            present = get_rubric(context, rubric.name)
            if present.digest() != replaces.digest():
                raise Conflict(f"'{rubric.name}' was changed meanwhile. Open it again.")
            rubric = rubric.model_copy(update={"name": present.name})
            record_rubric(tx, present, by=by, at=at)
        for key in corrections:
            old = replaces.question(key) if replaces else None
            _link(context, tx, old, rubric.required_question(key))
        version = record_rubric(tx, rubric, by=by, at=at)
        # Left alone when nothing changed, because rewriting a file drops its comments.
        if replaces is None or replaces.digest() != rubric.digest():
            file = file or context.folder / "rubrics" / f"{rubric.name}.toml"
            undo.enter_context(written_unless_failed(file, rubric_toml(rubric).encode()))
        return version


@needs("curator")
def declare_corrections(
    context: Context, name: str, keys: Sequence[str], *, since: int | None = None
) -> RubricVersion:
    """Link edited questions to their previous wording, or to that of the version `since`."""
    rubric = get_rubric(context, name)
    with context.database.writing() as tx:
        history = rubric_history(tx, rubric.name)
        earlier = history if since is None else [_version_numbered(history, since)]
        for key in keys:
            new = rubric.required_question(key)
            asked = filter(None, (each.rubric.question(key) for each in reversed(earlier)))
            _link(context, tx, next((q for q in asked if q.digest() != new.digest()), None), new)
        return record_rubric(tx, rubric, by=register_person(tx, context.actor), at=context.now())


def _link(context: Context, tx: Transaction, old: Question | None, new: Question) -> None:
    change = change_of(old, new, partial(_linked, tx))
    if old is None or change is None or change.change == "new_passing":
        raise BadInput(f"'{new.key}' has no earlier wording on record, so nothing needs linking.")
    if change.change == "new_options" and not change.correctable:
        raise BadInput(
            f"'{new.key}' has other options than before, which is no mere correction. Only an "
            "option's spelling can be corrected, and it must keep its place."
        )
    if change.correctable:
        by = register_person(tx, context.actor)
        add_correction(tx, old.digest(), new.digest(), by=by, at=context.now())


def _linked(tx: Transaction, old: str, new: str) -> bool:
    return new in comparable_digests(tx, old)


def _summary(context: Context, tx: Transaction, name: str) -> RubricSummary:
    try:
        rubric = get_rubric(context, name)
    except BadInput as mistake:
        return RubricSummary(name=name, mistake=str(mistake))
    history = rubric_history(tx, name)
    recorded = history and history[-1].rubric.digest() == rubric.digest()
    return RubricSummary(
        name=name,
        description=rubric.description,
        questions=tuple(question.key for question in rubric.questions),
        version=history[-1].version if recorded else None,
    )


def _history(context: Context, tx: Transaction, name: str) -> list[RubricVersion]:
    """List a rubric's versions, even if it was given by its path or its file is gone."""
    file = _file_of(context, name)
    history = rubric_history(tx, rubric_name_for(file.stem) if file else name)
    if not history and not file:
        raise NotFound(
            f"There is no rubric named '{name}'.", hint="`goldsift rubric list` shows them."
        )
    return history


def _version_numbered(history: Sequence[RubricVersion], version: int) -> RubricVersion:
    if not 1 <= version <= len(history):
        raise NotFound(
            f"There is no version {version}.", hint="`goldsift rubric history` lists them."
        )
    return history[version - 1]


def _file_of(context: Context, name: str) -> Path | None:
    # Names are compared without letter case, as most laptops' file systems compare them.
    files = _rubric_files(context)
    folded = {each.casefold(): file for each, file in files.items()}
    return files.get(name) or folded.get("-".join(name.split()).casefold())


def _rubric_files(context: Context) -> dict[str, Path]:
    found = sorted((context.folder / "rubrics").glob("[!.]*.[tT][oO][mM][lL]"))
    return {rubric_name_for(file.stem): file for file in found}
