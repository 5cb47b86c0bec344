"""What a team adds to redaction or exempts from it: patterns, phrases and its own names."""

from collections.abc import Iterable, Iterator

import regex

from curation.errors import BadInput, RedactionFailed
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.findings import KINDS, REMOVED, Coverage, Finding, merged
from curation.redaction.ner.languages import check_allowed
from curation.redaction.repeats import KnownValues, Match, tokens_of
from curation.redaction.rules import shapes, translations
from curation.redaction.rules.cues import CUES, NAME_PART, OWN_NAME, SPEAKER, joined
from curation.redaction.text.fields import ASSISTANT_TURN, USER_TURN
from curation.redaction.text.views import MASK, plain_text


class Teammates:
    """The team's own names, which are not redacted from its members' comments."""

    def __init__(self, names: Iterable[str]) -> None:
        whole = {tokens_of(name.partition("@")[0]) for name in names}
        self._names = whole | {(word,) for name in whole for word in name}

    def include(self, kind: str, value: str) -> bool:
        """Whether a value is a teammate's name. A full name must match, not only its first part."""
        return kind in ("PERSON", "USERNAME") and tokens_of(value) in self._names


# A pattern may take this long for each started 100,000 characters.
PATTERN_SECONDS = 2.0
_PERSONAL_KEYS = ("name", NAME_PART, SPEAKER, "password", "answer")
_BEFORE_A_PASSWORD = regex.compile(
    rf"(?i)(?:{joined(CUES['password'].words + '|' + translations.KEYS['password'], ' ?')})"
    r"(?: (?:ist?|est?|[éè]|was) | ?[:=是は] ?)\Z"
)
_NEARBY = 40


class CustomRules:
    def __init__(self, settings: RedactionSettings) -> None:
        self._patterns = [_compile(*given) for given in sorted(settings.patterns.items())]
        known = [*KINDS, *(kind for kind, _ in self._patterns)]
        self._recognisers = None
        if settings.recognizers:
            # Presidio takes seconds to import.
            from curation.redaction.custom.team_recognisers import TeamRecognisers

            self._recognisers = TeamRecognisers(settings)
            known += self._recognisers.kinds
        for kind in settings.kinds:
            if kind.upper() not in known:
                raise BadInput(
                    f"The redaction settings turn the kind {kind!r} on or off, but there is no "
                    f"such kind. Choose from {', '.join(sorted(set(known)))}."
                )
        check_allowed(settings.allow_languages)
        self._off = {kind.upper() for kind, is_on in settings.kinds.items() if not is_on}
        self._always = _phrases(settings.always_remove)
        self._never = _phrases(settings.never_remove)

    def find(self, text: str) -> Iterator[Finding]:
        yield from self._always.find(text)
        if self._recognisers:
            yield from self._recognisers.find(text)
        seconds = PATTERN_SECONDS * (1 + len(text) // 100_000)
        for kind, pattern in self._patterns:
            group = "value" if "value" in pattern.groupindex else 0
            try:
                spans = [match.span(group) for match in pattern.finditer(text, timeout=seconds)]
            except TimeoutError:
                raise RedactionFailed(
                    f"The redaction pattern {kind} ran out of time. Simplify it in the settings."
                ) from None
            yield from (Finding(kind, start, end) for start, end in spans if start < end)

    def allows(self, word: str) -> bool:
        return any(self._never.find(word))

    def settled(
        self, text: str, findings: list[Finding], keyed: str = "", *, has_repeats: bool = False
    ) -> list[Finding]:
        """The findings to replace: sorted, merged, and without allowed words or placeholders.

        `has_repeats` says that the findings are already settled, apart from the repeats of values
        that were found elsewhere in the conversation.
        """
        if not findings:
            return findings
        if "EMAIL" in self._off:
            findings = [*findings, *shapes.emails(text)]
        allowed = [
            word
            for word in self._never.find(text)
            if not _is_personal(text, word, keyed, has_repeats)
        ]
        findings = merged(self._without(allowed, text, findings))
        if MASK not in text:
            return findings
        masks = (Finding("", *mask.span()) for mask in regex.finditer(MASK, text))
        coverage = Coverage(len(text), masks)
        return [part for finding in findings for part in coverage.outside(finding, text)]

    def _without(
        self, allowed: list[Finding], text: str, findings: list[Finding]
    ) -> Iterator[Finding]:
        kept = Coverage(len(text), allowed)
        phrases = Coverage(len(text), (each for each in allowed if " " in text[slice(*each[1:])]))
        # With email addresses off, one must not lose the name in it instead.
        turned_off = Coverage(len(text), (found for found in findings if found.kind in self._off))
        for finding in findings:
            is_name = finding.kind in ("PERSON", "USERNAME")
            if finding.kind in self._off or (is_name and turned_off.covers(*finding[1:])):
                continue
            if finding.kind == "PERSON":
                # One allowed word in a longer name is a person's first or last name.
                if any(kept.outside(finding, text)):
                    yield from phrases.outside(finding, text)
            elif finding.kind == REMOVED or not kept.covers(*finding[1:]):
                yield finding


def _is_personal(text: str, allowed: Finding, keyed: str, has_repeats: bool) -> bool:
    """Whether an allowed word is, in this place, someone's own name or password."""
    _, start, end = allowed
    is_one_word, before = " " not in text[start:end], (max(start - _NEARBY, 0), start)
    if keyed == OWN_NAME or (keyed in _PERSONAL_KEYS and is_one_word):
        return True
    is_introduced = not text.startswith("'s", end) and bool(
        translations.BEFORE_OWN_NAME.search(text, *before)
        or translations.AFTER_OWN_NAME.match(text, end)
    )
    if keyed == ASSISTANT_TURN:
        # The assistant may introduce itself by the name. Otherwise it may mean a namesake.
        return has_repeats and is_one_word and not is_introduced
    return keyed == USER_TURN and (is_introduced or bool(_BEFORE_A_PASSWORD.search(text, *before)))


def _phrases(phrases: tuple[str, ...]) -> KnownValues:
    known = KnownValues()
    for phrase in phrases:
        known.add(REMOVED, plain_text(phrase).strip(), Match.WITH_EDGES)
    return known


def _compile(name: str, pattern: str) -> tuple[str, "regex.Pattern[str]"]:
    if not regex.fullmatch(r"[A-Za-z][A-Za-z_ -]{0,60}", name):
        raise BadInput(
            f"The redaction pattern {name!r} needs a name of letters and underscores only, "
            "such as LOYALTY_NUMBER, because the name becomes its placeholder."
        )
    try:
        compiled = regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise BadInput(
            f"The redaction pattern {name} is not a regular expression: {error}. "
            "Fix it in the settings."
        ) from None
    if compiled.fullmatch(""):
        raise BadInput(f"The redaction pattern {name} matches empty text. Use + in place of *.")
    if "\b" in pattern:
        raise BadInput(
            f"The redaction pattern {name} holds a backspace, which is what \\b means between "
            "double quotes. Put the pattern in single quotes."
        )
    return regex.sub(r"[ -]", "_", name.upper()), compiled
