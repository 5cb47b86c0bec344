"""Escapes users' text, so that Streamlit does not read it as Markdown."""

import re

# Streamlit finds links, emoji codes and arrows after escapes are undone, in each run of text.
# An empty coloured span ends the run, and adds no character to what is read or copied.
_SPLIT = ":red[]"
_FOUND_AFTER_UNESCAPING = re.compile(
    r"""
      (?<=:)(?=//|[\w+-]+:|material)    # https:// and :smile:
    | (?<=@)(?=\w) | (?<=www)(?=\.)     # email and web addresses
    | (?<=[<-])(?=[->]) | (?<=[<>~])(?==)  # -> and >=
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SPECIAL = re.compile(r"[\\`*_\[\]{}<>#|~$&]|:(?!\s)|^[-+=:]|(?<=\d)[.)](?=\s|$)")


def literal(text: object) -> str:
    """Escape text so that it shows as written in Markdown, alerts and widget labels."""
    lines = (line.strip() for line in str(text).splitlines())
    return "  \n".join(_literal_line(line) for line in lines if line)


def _literal_line(line: str) -> str:
    runs = _FOUND_AFTER_UNESCAPING.split(line)
    return _SPLIT.join(_SPECIAL.sub(_escape, run) for run in runs)


def _escape(found: re.Match[str]) -> str:
    # Only at the start of a line does a number make a list.
    if found[0] in ".)" and not found.string[: found.start()].isdigit():
        return found[0]
    return "\\" + found[0]
