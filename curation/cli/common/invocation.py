"""The options that every command takes, before or after its name."""

import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from curation.cli.common.help import Command
from curation.cli.common.options import OptionGroup, option
from curation.cli.common.output import print_json, print_table, say
from curation.workspace import core

if TYPE_CHECKING:
    from curation.model.people import Actor

_PANEL = "Options of every command"


@dataclass(frozen=True)
class Invocation:
    """One run of a command: its workspace, who is acting, and how results are printed."""

    workspace: Annotated[
        Path | None,
        option(_PANEL, "DIR", "The workspace. Default: GOLDSIFT_WORKSPACE, else this folder."),
    ] = None
    person: Annotated[
        str | None,
        option(_PANEL, "NAME", "Who acts. Default: GOLDSIFT_USER, else the login name.", "--as"),
    ] = None
    json: Annotated[bool, option(_PANEL, "", "Print one JSON document.", "--json")] = False

    @property
    def named_folder(self) -> Path | None:
        named = self.workspace or os.environ.get("GOLDSIFT_WORKSPACE")
        return Path(named) if named else None

    @property
    def folder(self) -> Path:
        return self.named_folder or Path()

    @property
    def actor(self) -> "Actor":
        return core.actor_named(self.person)

    def open(self) -> "core.Context":
        from curation.workspace import open_workspace

        return open_workspace(self.folder, self.actor)

    def report(self, document: object, plain: str | Callable[[], None]) -> None:
        """Print `document` under --json, or else `plain`: a text, or a function that prints."""
        if self.json:
            print_json(document)
        elif isinstance(plain, str):
            say(plain)
        else:
            plain()

    def report_table(
        self, document: object, header: Sequence[str], rows: Sequence[Sequence[object]], empty: str
    ) -> None:
        """Print `document` under --json, or else a table. Without rows, print `empty` instead."""
        self.report(document, (lambda: print_table(header, rows)) if rows else empty)


def command(group: typer.Typer, name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Register a command whose first parameter is its `Invocation`."""
    return lambda function: group.command(name, cls=Command)(with_invocation(function))


def with_invocation(function: Callable[..., None]) -> Callable[..., None]:
    """Swap a function's first parameter, and each `OptionGroup`, for the options Typer reads."""
    own = list(inspect.signature(function).parameters.values())[1:]
    groups = {each.name: each.annotation for each in own if _is_group(each.annotation)}

    @wraps(function)
    def run(typer_context: typer.Context, **arguments: Any) -> None:
        given = _taken(arguments, Invocation)
        root = typer_context.find_root()
        root.obj = (root.obj or {}) | {k: v for k, v in given.items() if v not in (None, False)}
        grouped = {name: group(**_taken(arguments, group)) for name, group in groups.items()}
        function(Invocation(**root.obj), **grouped, **arguments)

    spread = (_options(each.annotation) if each.name in groups else [each] for each in own)
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter("typer_context", keyword, annotation=typer.Context)]
    parameters += [each.replace(kind=keyword) for each in chain(*spread, _options(Invocation))]
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _is_group(annotation: object) -> bool:
    return inspect.isclass(annotation) and OptionGroup in annotation.__mro__


def _options(group: type) -> list[inspect.Parameter]:
    return list(inspect.signature(group).parameters.values())


def _taken(arguments: dict[str, Any], group: type) -> dict[str, Any]:
    return {each.name: arguments.pop(each.name) for each in _options(group)}
