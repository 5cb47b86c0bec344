"""Printing. Results go to standard output, and progress and warnings to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import methodcaller

from curation.cli.common.hints import hinted

# A terminal acts on these control characters, so they are escaped in users' text.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# JSON allows these bare, but terminals obey some and `splitlines` breaks lines at others.
_UNSAFE_IN_JSON = re.compile(r"[\x7f-\x9f\u2028\u2029]")


def print_json(document: object) -> None:
    """Print the document as one line of JSON. It may hold records at any depth."""
    as_json = methodcaller("model_dump", mode="json")
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, default=as_json)
    print(_UNSAFE_IN_JSON.sub(_escaped, text))


def say(text: str) -> None:
    print(harmless(text))


def warn(text: str) -> None:
    print(harmless(hinted(text)), file=sys.stderr)


def harmless(text: str) -> str:
    return _CONTROL.sub(_escaped, text)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "", *, aside: bool = False
) -> None:
    """Print a table. With `aside` it goes to standard error, as it is not the result."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in header:
        table.add_column(Text(harmless(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else harmless(str(cell))) for cell in row))
    stream = sys.stderr if aside else sys.stdout
    # A pipe has no width, and folding its lines would break ids.
    console = Console(stderr=aside, width=None if stream.isatty() else 500)
    if title:
        console.print(Text(harmless(title), style="bold"))
    console.print(table)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int | None], None]]:
    """Yields a `ReportProgress` that draws one bar for each stage."""
    from rich.console import Console
    from rich.progress import Progress, TaskID

    console = Console(stderr=True)
    stages: dict[str, TaskID] = {}
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bars:

        def report(stage: str, done: int, total: int | None) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage)
            bars.update(stages[stage], completed=done, total=total)

        yield report


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
