"""What the data exports of ChatGPT and Claude share: the archive, and a tree of messages."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from curation.errors import BadInput
from curation.logs.files import limits
from curation.logs.files.json_files import json_values
from curation.logs.files.locations import InputFile
from curation.logs.files.records import FileEntry, Unreadable
from curation.model.conversation import Rejection

# A large export comes in numbered files.
_CONVERSATIONS = re.compile(r"([^/]+/)?conversations(-\d+)?\.json")


def members_of_export(file: InputFile) -> list[str]:
    """Name the files of conversations in an archive. There are none if it is no export."""
    with file.open_archive(_CONVERSATIONS) as archive:
        return sorted(set(filter(_CONVERSATIONS.fullmatch, archive.namelist())))


def archive_entries(file: InputFile) -> Iterator[FileEntry | Rejection]:
    for name in members_of_export(file):
        with file.open_archive(_CONVERSATIONS) as archive:
            if archive.getinfo(name).file_size > limits.LARGEST_DOCUMENT:
                most = limits.in_megabytes(limits.LARGEST_DOCUMENT)
                raise BadInput(f"{file.name} holds over {most} of conversations. Unpack it first.")
            member = InputFile.in_memory(file.name, archive.read(name))
        yield from json_values(member, None)


def branch_to(leaf: Any, parents: Mapping[Any, Any]) -> list[Any]:
    """Return the ids from the root of a tree to one message, given the parent of each."""
    branch: dict[Any, None] = {}
    while leaf in parents:
        if leaf in branch:
            raise Unreadable("its messages name each other as parents, in a circle")
        branch[leaf] = None
        leaf = parents[leaf]
    return list(reversed(branch))


def leaves_of(parents: Mapping[Any, Any]) -> list[Any]:
    """Return the last message of each branch. An edit or a regenerated reply starts a branch."""
    continued = set(parents.values())
    return [each for each in parents if each not in continued]
