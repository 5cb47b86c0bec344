"""Holds a command that is not run to the commands and options that really exist."""

import re
from functools import cache

import typer.main

from curation.cli.main import app
from tests.pages import ROOT

_OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")


@cache
def commands():
    """Each command's words, with its options. A group has those of all its commands."""
    return dict(_walk(typer.main.get_command(app), ()))


def mistakes_in(text):
    """In each use of `goldsift` or of a benchmark script in this text."""
    mistakes = []
    text = re.sub(r"\s#.*", "", text.replace("\\\n", " "))
    for used in re.findall(r"(?m)(?:^|[(/|;&]|=\S+ ) *goldsift ([a-z-][^\n|;&]*)", text):
        mistakes += _mistakes_in_command(used)
    for script, rest in re.findall(r"(benchmarks/\w+\.py)(.*)", text):
        source = (ROOT / script).read_text()
        mistakes += [f"{script} {each}" for each in _OPTION.findall(rest) if each not in source]
    return mistakes


def mistakes_in_mention(span):
    """In prose, `goldsift` is often left out, and in a table of one group's commands so is that."""
    first = span.split(" ")[0]
    if (first,) in commands() and " " in span:
        return _mistakes_in_command(span)
    if first.startswith("--") or any(first in words for words in commands()):
        return [each for each in _OPTION.findall(span) if each not in _every_option()]
    return mistakes_in(span)


def _mistakes_in_command(used):
    words = ()
    for word in used.split():
        if not (_is_group(words) and re.fullmatch(r"[a-z][a-z-]*", word)):
            break
        words += (word,)
        if words not in commands():
            return [" ".join(words)]
    unknown = [each for each in _OPTION.findall(used) if each not in commands()[words]]
    return [" ".join([*words, each]) for each in unknown]


def _is_group(words):
    return any(each[:-1] == words for each in commands() if each)


@cache
def _every_option():
    scripts = "".join(each.read_text() for each in (ROOT / "benchmarks").glob("*.py"))
    return commands()[()] | set(_OPTION.findall(scripts))


def _walk(command, words):
    options = {"--help", *(name for each in command.params for name in each.opts)}
    options |= {name for each in command.params for name in each.secondary_opts}
    for name, inner in getattr(command, "commands", {}).items():
        below = dict(_walk(inner, (*words, name)))
        options |= below[(*words, name)]
        yield from below.items()
    yield words, options
