"""Checks on what an output says, as JavaScript that needs nothing but `output`.

Each script follows the function of the same purpose in `curation.checks`, and
`benchmarks/check_exports.py` holds the two to the same answers.
"""

import re
import unicodedata

from curation.checks.attempt import Aids, Attempt, Fails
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
    "said": "output?.role === 'assistant' ? output.content : output?.[0]?.function ? '' : output",
    "json": (
        "typeof said !== 'string' ? said ?? undefined : "
        r"parse(said.replace(/^\s*```(?:json)?[ \t]*\r?\n(.*?)(?:```\s*)?$/is, '$1'))"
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
_TEXTS = "[textOf(subject), ...stringsIn(subject === said ? json : subject)]"


def literal(value: object) -> str:
    """As JSON, which is also JavaScript, in which no template tag opens or closes."""
    return TEMPLATE_BRACE.sub(lambda found: f"\\u{ord(found[0]):04x}", json_line(value))


def script(*lines: str) -> str:
    """A function's body: these lines, after the helpers that they need."""
    body = "\n".join(lines)
    for name, definition in reversed(_HELPERS.items()):
        if name in body:
            body = f"const {name} = {definition};\n{body}"
    return body


def script_for(check: Check, case: Case) -> str | None:
    """A body that returns whether the check holds, if it can be told from the output's words."""
    match check:
        case checks.Fields():
            return script(f"return fits(json, {literal(check.value)});")
        case checks.ValidJson():
            return script("return (typeof said === 'string' ? parse(said) : json) !== undefined;")
        case checks.Contains():
            sought = literal(sought_text(check))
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


def sought_text(check: checks.Contains) -> str:
    composed = unicodedata.normalize("NFC", check.value)
    return composed.casefold() if check.ignore_case else composed


def searched_text(check: checks.Contains) -> str:
    """A body that returns the output and each string in its JSON, so no escape hides a match."""
    joined = r"[textOf(said ?? ''), ...stringsIn(json)].join('\0')"
    return script(f"return {_comparable(joined, check)};")


def _comparable(text: str, check: checks.Contains) -> str:
    return f"folded({text}.normalize())" if check.ignore_case else f"{text}.normalize()"


def _subject(field: str | None) -> str:
    if field is None:
        return "const subject = said ?? '';"
    return (
        f"const subject = atPath(json, {literal(field)});\nif (subject === undefined) return false;"
    )


def _searching(check: checks.Contains | checks.Regex, test: str) -> str:
    negation = "!" * check.type.startswith("not_")
    return script(_subject(check.field), f"return {negation}{_TEXTS}.some(text => {test});")


def _length(check: checks.Length) -> str:
    words = r"(textOf(subject).match(/[^\p{space}\x1c-\x1f]+/gu) ?? [])"
    units = words if check.unit == "words" else "[...textOf(subject)]"
    ceiling = "" if check.max is None else f" && count <= {check.max}"
    return script(
        _subject(check.field),
        f"const count = {units}.length;",
        f"return count >= {check.min or 0}{ceiling};",
    )


def _similarity(check: checks.Similarity, case: Case) -> str | None:
    try:
        good = words_of(Attempt(case, Output.of_example(case.reference), Aids()).text(check.field))
    except Fails:
        return None
    if not good:
        return None
    return script(
        _subject(check.field),
        f"const unmet = {literal(' '.join(good))}.split(' '), given = wordsOf(textOf(subject));",
        "const shared = given.filter(w => unmet.includes(w) && unmet.splice(unmet.indexOf(w), 1));",
        f"return 2 * shared.length / ({len(good)} + given.length) >= {check.min};",
    )


def _no_prompt_leak(check: checks.NoPromptLeak, case: Case) -> str | None:
    prompt = secret_words(check, Attempt(case, Output(), Aids()))
    if not prompt:
        return None
    return script(
        _subject(None),
        f"const secret = {literal(' ' + ' '.join(prompt) + ' ')};",
        f"const size = {min(check.words, len(prompt))};",
        f"return !{_TEXTS}.map(wordsOf).some(words => words.some((_, i) =>",
        "  i + size <= words.length && secret.includes(` ${words.slice(i, i + size).join(' ')} `)",
        "));",
    )
