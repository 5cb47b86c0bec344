"""Follows the `file://` references of promptfoo's files, as far as that is safe."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from curation.golden.importers.yaml_files import parse_yaml
from curation.logs.files.locations import InputFile, input_file

_STRUCTURED = (".yaml", ".yml", ".json")
_DATA = (*_STRUCTURED, ".jsonl", ".csv", ".tsv", ".xlsx", ".txt", ".md")


class NotFollowed(Exception):
    """The message says what the reference leads to, in words that can name a gap."""


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(("file://", "package:"))


@dataclass(frozen=True)
class Folder:
    """The folder of the file that a person named. An upload has none."""

    root: Path | None
    encoding: str | None

    @classmethod
    def of(cls, file: InputFile, encoding: str | None) -> "Folder":
        return cls(Path(file.location).parent if file.location else None, encoding)

    def files(self, reference: str) -> list[InputFile]:
        """The files of data that a path or a glob names. No link may lead out of the folder."""
        path = PurePosixPath(reference.removeprefix("file://"))
        if "://" in reference.removeprefix("file://") or path.suffix.lower() not in _DATA:
            raise NotFollowed("a reference to code, to media or to an address")
        if self.root is None:
            raise NotFollowed("a reference to a file that did not come with this one")
        outside = NotFollowed("a reference to a hidden file, or to one outside this file's folder")
        if path.is_absolute() or _is_hidden(path.parts):
            raise outside
        try:
            found = sorted(each.resolve() for each in self.root.glob(str(path)) if each.is_file())
        except (OSError, ValueError):
            found = []
        if not found:
            raise NotFollowed("a reference to a file that is missing")
        for each in found:
            if not each.is_relative_to(self.root) or _is_hidden(each.relative_to(self.root).parts):
                raise outside
        return [
            InputFile(str(each.relative_to(self.root)), input_file(each).size, str(each))
            for each in found
        ]

    def value(self, reference: str) -> Any:
        """The text of one file, or its value if it is JSON or YAML."""
        file, *others = self.files(reference)
        if others or file.suffix == ".xlsx":
            raise NotFollowed("a reference to several files or to a workbook")
        text = file.read_text(self.encoding).replace("\r\n", "\n")
        return parse_yaml(text, file.name) if file.suffix in _STRUCTURED else text.strip()


def _is_hidden(steps: tuple[str, ...]) -> bool:
    """`..` counts too."""
    return any(step.startswith(".") for step in steps)
