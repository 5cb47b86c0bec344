"""The seeded generator of the tagger's training text. Run it to print some examples.

Each file in `sentences/` is named after its language and holds model-written patterns, one a line.
`[a|b]` is a choice, `{slot}` is filled by the method of that name in `values.py`, and `⏎` is a line
break. A line such as `@thing: a, b` gives a pool of values for a slot.

Text with nothing to remove also comes from the translations and source code of Django and Oscar.
"""

import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from babel.messages.mofile import read_mo
from faker import Faker
from opencc import OpenCC
from values import Pools, Values

from curation.redaction.findings import Finding
from curation.redaction.text.views import MASK, plain_text
from curation.redaction.vocabulary.lexicon import unaccented

KIND_OF_SLOT = {
    **dict.fromkeys(("name", "first", "last", "initials"), "PERSON"),
    **dict.fromkeys(("who", "whom", "foreign", "latin"), "PERSON"),
    **dict.fromkeys(("address", "street", "zip"), "ADDRESS"),
    **dict.fromkeys(("password", "pin"), "SECRET"),
    **{"born": "DOB", "id": "ID", "account": "ACCOUNT", "phone": "PHONE"},
    **{"user": "USERNAME", "email": "EMAIL"},
}
# A language's share of the examples. Any other has one part for each twenty patterns.
_SHARES = {"en": 20, "zh": 9, "ja": 4, "ko": 2.5, "ar": 2.5, "hi": 2.5, "ru": 3}
_STRAY_SLOTS = ("name", "name", "who", "who", "who", "first", "address", "city", "city", "country")
_STRAY_SLOTS += ("product", "company", "date", "n")
_CATALOGUES = {"zh": ("zh_Hans", "zh_Hant", "zh_CN", "zh_TW"), "no": ("nb", "nn"), "en": ("de",)}
_CATALOGUES |= {"pt": ("pt", "pt_BR"), "hr": ("hr", "bs", "sr_Latn"), "mk": ("mk", "sr")}
_CATALOGUES |= {"id": ("id", "ms"), "ca": ("ca", "gl")}
_UNSPACED = ("zh", "ja")
_TRADITIONAL = OpenCC("s2tw")
_CHOICE, _SLOT = re.compile(r"\[([^\[\]]*)\]"), re.compile(r"\{(\w+)\}")

# A stretch of text, and the kind of personal value that it is, if any.
_Part = tuple[str, str]


@dataclass
class Example:
    language: str
    text: str
    findings: list[Finding]


def _read(files: list[Path]) -> tuple[list[str], Pools]:
    patterns, pools = [], defaultdict(list)
    for line in (line for file in files for line in file.read_text("utf-8").splitlines()):
        if line.startswith("@"):
            slot, _, values = line[1:].partition(": ")
            pools[slot] += values.split(", ")
        elif line:
            patterns.append(line)
    return patterns, dict(pools)


def _installed(package: str) -> Path:
    return Path(find_spec(package).origin).parent


def _translations(language: str) -> list[str]:
    found = set()
    for folder in _CATALOGUES.get(language, (language,)):
        for package in ("django", "oscar"):
            for file in _installed(package).glob(f"**/locale/{folder}/LC_MESSAGES/*.mo"):
                with file.open("rb") as stream:
                    texts = (m.id if language == "en" else m.string for m in read_mo(stream))
                    found.update(text for text in texts if isinstance(text, str))
    return sorted(text for text in found if 2 < len(text) < 200 and not re.search("[%{<\n]", text))


@cache
def _code() -> list[str]:
    files = sorted(_installed("django").glob("[cdu]*/**/*.py"))
    lines = {line.strip() for file in files for line in file.read_text("utf-8").splitlines()}
    return sorted(line for line in lines if len(line) > 25 and "opyright" not in line)


class _Writer:
    def __init__(self, language: str, files: list[Path], shared: Pools, draw: random.Random):
        self.patterns, pools = _read(files)
        self._language, self._draw = language, draw
        self._values = Values(language, pools, shared, draw)
        self._plain = _translations(language)
        self._gap = "" if language in _UNSPACED else " "

    def _value(self, slot: str) -> str:
        """A value may hold slots itself, as a venue that is named after somebody does."""
        return _SLOT.sub(lambda inner: self._value(inner[1]), getattr(self._values, slot)())

    def _filled(self, pattern: str) -> Iterator[_Part]:
        while _CHOICE.search(pattern):
            pattern = _CHOICE.sub(lambda found: self._draw.choice(found[1].split("|")), pattern)
        for place, part in enumerate(_SLOT.split(pattern.replace("⏎", "\n"))):
            if place % 2 == 0:
                yield self._loosened(part), ""
            elif part in KIND_OF_SLOT and self._draw.random() < 0.08:
                # Redacted text is read again, and must give nothing more.
                yield MASK, ""
            else:
                yield self._value(part), KIND_OF_SLOT.get(part, "")

    def _loosened(self, text: str) -> str:
        """At times another word, so that a value is known in other wordings than the pattern's."""
        words = text.split(self._gap) if self._gap else list(text)
        if len(text) > 2 and self._draw.random() < 0.2:
            cut = self._draw.randint(not words[0], len(words) - (not words[-1]))
            words.insert(cut, self._value("word"))
        return self._gap.join(words)

    def _sentence(self) -> list[_Part]:
        luck = self._draw.random()
        if luck < 0.04 and self._language == "en":
            return [(self._draw.choice(_code()), "")]
        if luck < (0.08 if self._language == "en" else 0.2 if self._gap else 0.3):
            words = [self._value("word") for _ in range(self._draw.randint(1, 10))]
            return self._with_a_stray(words)
        if luck < (0.16 if self._language == "en" else 0.42) and self._plain:
            text = max(self._draw.choices(self._plain, k=2), key=len)
            return self._with_a_stray(
                text.split() if self._gap else re.split("(?<=[的はを，、])", text)
            )
        (text, kind), *rest = (p for p in self._filled(self._draw.choice(self.patterns)) if p[0])
        return [(text[0].upper() + text[1:] if kind in ("", "PERSON") else text, kind), *rest]

    def _with_a_stray(self, words: list[str]) -> list[_Part]:
        """A name or a place anywhere in a text, so that neither is known by its patterns alone."""
        parts = [(word, "") for word in words]
        while self._draw.random() < 0.45:
            slot = self._draw.choice(_STRAY_SLOTS)
            value = self._value(slot), KIND_OF_SLOT.get(slot, "")
            parts.insert(self._draw.randint(0, len(parts)), value)
        return [each for part in parts for each in ((self._gap, ""), part)][1:]

    def example(self) -> Example:
        parts = self._sentence()
        while self._draw.random() < 0.25 and len(parts) < 12:
            gap = self._gap if not parts[-1][0][-1:].isalnum() else f".{self._gap}"
            parts += [(gap, ""), *self._sentence()]
        if self._draw.random() < 0.3 and not parts[-1][1]:
            parts[-1] = (parts[-1][0].rstrip(".?!。？।"), "")
        recase = self._draw.choices((str, str.lower, str.upper, unaccented), (66, 29, 3, 2))[0]
        if self._language == "zh" and self._draw.random() < 0.4:
            parts = [(_TRADITIONAL.convert(part), kind) for part, kind in parts]
        text, findings = "", []
        for part, kind in parts:
            start, text = len(text), text + plain_text(recase(part))
            if kind:
                findings.append(Finding(kind, start, len(text)))
        return Example(self._language, text, findings)


def examples(count: int, seed: int) -> list[Example]:
    draw = random.Random(seed)
    Faker.seed(seed)
    files = defaultdict(list)
    for file in sorted(Path(__file__).with_name("sentences").glob("*.txt")):
        files[file.stem.partition("-")[0]].append(file)
    _, shared = _read(files.pop("shared"))
    writers = {language: _Writer(language, its, shared, draw) for language, its in files.items()}
    shares = [_SHARES.get(name, len(writer.patterns) / 20) for name, writer in writers.items()]
    return [writer.example() for writer in draw.choices(list(writers.values()), shares, k=count)]


if __name__ == "__main__":
    for example in examples(int(sys.argv[1]) if sys.argv[1:] else 40, seed=0):
        values = [(kind, example.text[start:end]) for kind, start, end in example.findings]
        print(example.language, repr(example.text), values)
