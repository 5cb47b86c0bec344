"""Recognises a copy of an output, however it was retyped or pasted.

`is_same_output` is stricter, and must stay so: stored cases are validated with it.
"""

import re
import unicodedata
from collections.abc import Collection

from pydantic import JsonValue

from curation.checks.pleasantries import is_pleasantry
from curation.golden.case import gist_of
from curation.golden.cases.rewording import sentences_in
from curation.model.output import Output

# No greeting or layout mends a reply that failed one of these questions.
_ABOUT_SUBSTANCE = frozenset({"task", "grounded", "policy", "privacy"})
_TYPED_PLAINLY = str.maketrans("‘’‚ʼ“”„«»‐‑–—−。、", '\'\'\'\'"""""-----.,', "\u00ad\u200b\ufeff")
# Inside a figure, an address or a piece of code, a mark has a meaning.
_PUNCTUATION = re.compile(r"""[.,;:!?"']+(?=\s|$)|(?<!\S)["']+|\s-+\s""")
_MARKUP = re.compile(r"\*\*|`|^\s*[>#*•-]+\s", re.MULTILINE)
_BY_NAME = re.compile(r", <PERSON_\d+>(?=[.,!?])", re.IGNORECASE)


def is_about_substance(failed: Collection[str]) -> bool:
    return not _ABOUT_SUBSTANCE.isdisjoint(failed)


def wording_of(example: JsonValue, *, bare: bool = False) -> str:
    """An output without its typography and, if `bare`, without its Markdown and its manners."""
    output = Output.of_example(example)
    if output.json_value() is not None or output.text.lstrip().startswith(("{", "[", "```")):
        return gist_of(example)
    text = unicodedata.normalize("NFKC", output.text).translate(_TYPED_PLAINLY)
    if bare:
        sentences = sentences_in(_BY_NAME.sub("", _MARKUP.sub("", text)))
        text = " ".join([each for each in sentences if not is_pleasantry(each)] or sentences)
    calls: list[JsonValue] = [
        {"name": each.name, "arguments": each.arguments} for each in output.tool_calls or ()
    ]
    plain = _PUNCTUATION.sub(" ", text)
    return gist_of({"role": "assistant", "content": plain, "tool_calls": calls} if calls else plain)
