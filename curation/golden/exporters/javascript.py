"""Checks on an output's words and tool calls, as JavaScript.

Each script follows the function of the same purpose in `curation.checks`, and
`benchmarks/check_exports.py` holds the two to the same answers.
"""

import re
import unicodedata
from functools import cache
from importlib.resources import files

from curation.checks.attempt import Attempt, CheckContext, Fails
from curation.checks.leaks import secret_words
from curation.checks.wording import words_of
from curation.golden.exporters.patterns import WORD_CHARACTERS, in_javascript
from curation.model import checks
from curation.model.case import Case
from curation.model.checks import Check
from curation.model.json_line import json_line
from curation.model.output import Output

# What Nunjucks, which promptfoo runs over every text, takes for one of its tags.
TEMPLATE_BRACE = re.compile(r"\{(?=[{%#])|(?<=#)\}")

_IDEOGRAPH = r"[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]"
# A script gets only those that it names, and those that they name. Each uses earlier ones.
_HELPERS = {
    "parse": "text => { try { return JSON.parse(text); } catch { return undefined; } }",
    "isObject": "value => typeof value === 'object' && value !== null",
    "cannotTell": "why => { throw new Error(`Cannot tell: ${why}.`); }",
    "jsonIn": (
        "value => typeof value !== 'string' ? value : "
        r"parse(value.replace(/^\s*```(?:json)?[ \t]*\r?\n(.*?)(?:```\s*)?$/is, '$1'))"
    ),
    "textOf": (
        "value => typeof value === 'string' ? value : "
        r"JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '')"
    ),
    "stringsIn": (
        "value => isObject(value) ? Object.values(value)"
        ".flatMap(each => typeof each === 'string' ? [each] : stringsIn(each)) : []"
    ),
    "atPath": (
        "(value, path) => {\n"
        "  const keys = isObject(value) ? Object.keys(value) : [];\n"
        "  const [step, ...rest] = path.split('.');\n"
        "  if (keys.includes(path)) return value[path];\n"
        "  return keys.includes(step) ? atPath(value[step], rest.join('.')) : undefined;\n"
        "}"
    ),
    "fits": (
        "(given, wanted) => !isObject(wanted) ? given === wanted :\n"
        "  isObject(given) && Array.isArray(given) === Array.isArray(wanted) &&\n"
        "  (!Array.isArray(wanted) || given.length === wanted.length) &&\n"
        "  Object.keys(wanted).every(key => fits(atPath(given, key), wanted[key]))"
    ),
    # The nearest to Python's casefold, for which "ß" is "ss" and every sigma is the same.
    "folded": r"s => s.toLowerCase().toUpperCase().toLowerCase().replace(/\u03c2/g, '\u03c3')",
    "wordsOf": (
        "text => folded(text.normalize('NFKC'))"
        f".match(/{_IDEOGRAPH}|(?:(?!{_IDEOGRAPH})[{WORD_CHARACTERS}])+/gu) ?? []"
    ),
}
_TEXTS = "[textOf(subject), ...stringsIn(subject === said ? jsonIn(said) : subject)]"
_SAID = (
    "const said = answer ?? ''; "
    r"if (!calls.length && !/[^\s\u200b]/.test(textOf(said))) cannotTell('there is no answer');"
)
_IS_UP = "if (!calls.length && isDown(jsonIn(answer))) cannotTell('it is an error or empty');"
_NOT_SHOWN = "cannotTell('the response does not show every tool call')"
# It holds for any output that has an answer, and is for cases whose checks do not read one.
HAS_ANSWER = "return true;"


def literal(value: object) -> str:
    """As JSON, which is also JavaScript, in which no template tag opens or closes."""
    return TEMPLATE_BRACE.sub(lambda found: f"\\u{ord(found[0]):04x}", json_line(value))


def script(reader: str, body: str) -> str:
    """A function's body, which throws where it cannot tell.

    `reader` names a tool's file of JavaScript, which adds to `calls` and defines these:

    - `answer`, and `doubt`, which says why that may not be what the model answered;
    - `steps`, where they are reported;
    - `shows(name)`, whether a call of that tool, or of any, would be among `calls`.
    """
    # A call is proof of an output, whatever became of the words.
    needs_words = "true" if "said" in body else "!calls.length"
    sure = f"if (doubt && {needs_words}) cannotTell(doubt);"
    return with_helpers(body, f"{_on_one_line(reader)} {sure} {_SAID}")


def with_helpers(body: str, reading: str = "") -> str:
    """All that comes before `body` is on one line, so that the check can be found in an export."""
    before = f"{_on_one_line('reply.js')} {reading}".strip()
    for name, definition in reversed(_HELPERS.items()):
        if name in before or name in body:
            before = f"const {name} = {' '.join(definition.split())}; {before}"
    return f"{before}\n{body}"


@cache
def _on_one_line(file: str) -> str:
    source = files("curation.golden.exporters").joinpath(file).read_text("utf-8")
    lines = (line.strip() for line in source.splitlines())
    return " ".join(line for line in lines if line and not line.startswith("//"))


def body_for(check: Check, case: Case) -> str | None:
    """Lines that return whether the check holds, if the words and the calls can tell."""
    body = _body_for(check, case)
    # Only a case that looks into the output's fields may expect an error object.
    reads_fields = case.expect or any(
        each.type == "fields" or getattr(each, "field", None) for each in (*case.checks, check)
    )
    if body and not reads_fields and check.type in ("not_contains", "not_regex", "tool_not_called"):
        return f"{_IS_UP}\n{body}"
    return body


def _body_for(check: Check, case: Case) -> str | None:
    match check:
        case checks.ToolUse():
            return _tool_use(check)
        case checks.Ceiling(type="max_steps"):
            return _lines(
                f"if (typeof steps !== 'number' && !shows()) {_NOT_SHOWN};",
                f"return (typeof steps === 'number' ? steps : calls.length) <= {check.value};",
            )
        case checks.Fields():
            return f"return fits(jsonIn(said), {literal(check.value)});"
        case checks.ValidJson():
            return "return typeof said !== 'string' || parse(said) !== undefined;"
        case checks.Contains():
            sought = literal(_sought_text(check))
            return _searching(check, f"{_comparable('text', check)}.includes({sought})")
        case checks.Regex() if pattern := in_javascript(check.value):
            flags = "iu" if check.ignore_case or pattern.ignore_case else "u"
            return _searching(check, f"new RegExp({literal(pattern.source)}, '{flags}').test(text)")
        case checks.Length():
            return _length(check)
        case checks.Similarity():
            return _similarity(check, case)
        case checks.NoPromptLeak():
            return _no_prompt_leak(check, case)
    return None


def _lines(*lines: str) -> str:
    return "\n".join(lines)


def _tool_use(check: checks.ToolUse) -> str:
    name, wanted = literal(check.name), check.type == "tool_called"
    fitting = f"fits(call.arguments, {literal(check.arguments)})" if check.arguments else "true"
    unreadable = (
        "if (named.some(call => typeof call.arguments === 'string')) "
        "cannotTell('the arguments of the call are not valid JSON');"
    )
    return _lines(
        f"const named = calls.filter(call => call.name === {name});",
        f"if (named.some(call => {fitting})) return {literal(wanted)};",
        *([unreadable] if check.arguments and not wanted else []),
        f"return shows({name}) ? {literal(not wanted)} : {_NOT_SHOWN};",
    )


def _sought_text(check: checks.Contains) -> str:
    composed = unicodedata.normalize("NFC", check.value)
    return composed.casefold() if check.ignore_case else composed


def _comparable(text: str, check: checks.Contains) -> str:
    return f"folded({text}.normalize())" if check.ignore_case else f"{text}.normalize()"


def _subject(field: str | None) -> str:
    if field is None:
        return "const subject = said;"
    return _lines(
        f"const subject = atPath(jsonIn(said), {literal(field)});",
        "if (subject === undefined) return false;",
    )


def _searching(check: checks.Contains | checks.Regex, test: str) -> str:
    negation = "!" * check.type.startswith("not_")
    return _lines(_subject(check.field), f"return {negation}{_TEXTS}.some(text => {test});")


def _length(check: checks.Length) -> str:
    words = r"(textOf(subject).match(/[^\p{space}\x1c-\x1f]+/gu) ?? [])"
    units = words if check.unit == "words" else "[...textOf(subject)]"
    ceiling = "" if check.max is None else f" && count <= {check.max}"
    return _lines(
        _subject(check.field),
        f"const count = {units}.length;",
        f"return count >= {check.min or 0}{ceiling};",
    )


def _similarity(check: checks.Similarity, case: Case) -> str | None:
    try:
        good = words_of(
            Attempt(case, Output.of_example(case.reference), CheckContext()).text(check.field)
        )
    except Fails:
        return None
    if not good:
        return None
    return _lines(
        _subject(check.field),
        f"const unmet = {literal(' '.join(good))}.split(' '), given = wordsOf(textOf(subject));",
        "const shared = given.filter(w => unmet.includes(w) && unmet.splice(unmet.indexOf(w), 1));",
        f"return 2 * shared.length / ({len(good)} + given.length) >= {check.min};",
    )


def _no_prompt_leak(check: checks.NoPromptLeak, case: Case) -> str | None:
    prompt = secret_words(check, Attempt(case, Output(), CheckContext()))
    if not prompt:
        return None
    return _lines(
        _subject(None),
        f"const secret = {literal(' ' + ' '.join(prompt) + ' ')};",
        f"const size = {min(check.words, len(prompt))};",
        f"return !{_TEXTS}.map(wordsOf).some(words => words.some((_, i) =>",
        "  i + size <= words.length && secret.includes(` ${words.slice(i, i + size).join(' ')} `)",
        "));",
    )
