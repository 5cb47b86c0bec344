"""Turns the body that a check's `javascript` method gives into a script that a tool can run."""

from functools import cache
from importlib.resources import files

from curation.checks.javascript import WORD_CHARACTERS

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
        "(given, wanted, same = (a, b) => a === b) => !isObject(wanted) ? same(given, wanted) :\n"
        "  isObject(given) && Array.isArray(given) === Array.isArray(wanted) &&\n"
        "  (!Array.isArray(wanted) || given.length === wanted.length) &&\n"
        "  Object.keys(wanted).every(key => fits(atPath(given, key), wanted[key], same))"
    ),
    # These follow `is_same_value` in checks/arguments.py.
    "sameValue": (
        "(given, wanted) => {\n"
        r"  const sql = text => /^\s*(select|insert|update|delete)\s[^]*\b(from|into|set)\b/i"
        r""".test(text) ? text.replace(/[;\s]+$/, '').match(/'[^']*'|"[^"]*"|\w+|\S/g)"""
        r""".map(each => /^['"]/.test(each) ? each : each.toLowerCase()).join(' ') : text;"""
        "  const [text, other] = typeof given === 'string' ? [given, wanted] : [wanted, given];\n"
        "  if (typeof text !== 'string') return given === wanted;\n"
        "  if (typeof other === 'string') return sql(text) === sql(other);\n"
        "  return other !== null && parse(text.toLowerCase()) === other;\n"
        "}"
    ),
    "sameFolded": (
        "(given, wanted) => sameValue(...[given, wanted].map(each => typeof each === 'string' ? "
        r"each.toLowerCase().replace(/[\s$\u20ac\u00a3]|,(?=\d{3})/g, '') : each)) "
        "|| sameValue(given, wanted)"
    ),
    "isAmong": (
        "(name, patterns) => patterns.some(each => new RegExp('^' + each.split('*')"
        r".map(part => part.replace(/[^\w]/g, '\\$&')).join('.*') + '$', 's').test(name))"
    ),
    # The nearest to Python's casefold, for which "ß" is "ss" and every sigma is the same.
    "folded": r"s => s.toLowerCase().toUpperCase().toLowerCase().replace(/\u03c2/g, '\u03c3')",
    "wordsOf": (
        "text => folded(text.normalize('NFKC'))"
        f".match(/{_IDEOGRAPH}|(?:(?!{_IDEOGRAPH})[{WORD_CHARACTERS}])+/gu) ?? []"
    ),
}
_SAID = (
    "const said = answer ?? ''; "
    r"if (!calls.length && !/[^\s\u200b]/.test(textOf(said))) cannotTell('there is no answer');"
)
# It holds for any output that has an answer, and is for cases whose checks do not read one.
HAS_ANSWER = "return true;"


def script(reader: str, body: str) -> str:
    """A function body that runs a check, and throws if it cannot tell.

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
    """`body` after the helpers that it uses. They take one line, so the check stands out."""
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
