"""Without a rubric, a question's options come from the command's options and from the answers."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

from curation.agreement.options import FAIL, PASS, Options
from curation.errors import BadInput
from curation.model.answers import ERROR, RESERVED_ANSWERS, answer_key, reserved_spelled
from curation.model.judge import score_in

MOST_OPTIONS = 30

_PASSING_WORDS = {"yes": "no", "pass": "fail", "true": "false"}
# Where people used only one of these, the other is still an option.
_OPPOSITES = (*_PASSING_WORDS.items(), ("1", "0"))
PLAIN_FAILS = {failing for _, failing in _OPPOSITES}
_AS_YES_OR_NO = {
    **dict.fromkeys(("y", *_PASSING_WORDS), "yes"),
    **dict.fromkeys(("n", *_PASSING_WORDS.values()), "no"),
}


@dataclass(frozen=True)
class TableSettings:
    """Answers are held as their `answer_key`."""

    scale: tuple[str, ...] = ()
    passing: tuple[str, ...] = ()
    threshold: float | None = None

    @classmethod
    def parse(cls, scale: str | None, passing: str | None, threshold: float | None) -> Self:
        settings = cls(_listed(scale, "--scale"), _listed(passing, "--passing"), threshold)
        if len(settings.scale) == 1:
            raise BadInput("--scale needs two or more options, worst first, such as 1,2,3,4.")
        if settings.scale and (stray := set(settings.passing) - set(settings.scale)):
            raise BadInput(f"--passing names '{min(stray)}', which is not in --scale.")
        return settings

    def key_of(self, answer: str) -> str:
        """`N/A` is an option only where the command lists it as one."""
        key = answer_key(answer)
        return key if key in (*self.scale, *self.passing) else reserved_spelled(key) or key

    def synonyms_in(self, answers: Collection[str]) -> dict[str, str]:
        """Where one person typed `y` and another `TRUE` or `yes`, they agree."""
        used = set(answers) - RESERVED_ANSWERS
        spoken_for = not used.isdisjoint((*self.scale, *self.passing))
        alike = any(used <= set(pair) for pair in _PASSING_WORDS.items())
        return _AS_YES_OR_NO if used <= _AS_YES_OR_NO.keys() and not (spoken_for or alike) else {}

    def options_for(self, question: str, answers: Collection[str]) -> Options:
        """The scale holds for each question that uses any of it, so one file can mix kinds."""
        used = set(answers) - RESERVED_ANSWERS
        ordered = bool(self.scale) and (not used or not used.isdisjoint(self.scale))
        values = self.scale if ordered else self._unordered(used)
        if len(values) > MOST_OPTIONS:
            raise BadInput(
                f"'{question}' has {len(values):,} different answers, and the limit is "
                f"{MOST_OPTIONS}. Agreement needs a fixed list of options: put free text under "
                "`note`, give scores with --verdicts, or pick another question with --question."
            )
        passing = _among(values, self.passing) or _among(values, _PASSING_WORDS)
        return Options(values, ordered, passing)

    def verdict(self, answer: str, options: Options) -> str:
        """The side that a judge took, or its reserved answer. Anything else is an error."""
        if answer in RESERVED_ANSWERS:
            return answer
        if self.threshold is not None and (score := score_in(answer)) is not None:
            return PASS if score >= self.threshold else FAIL
        return options.side_of(answer) or _side_by_word(answer, options) or ERROR

    def _unordered(self, used: set[str]) -> tuple[str, ...]:
        for pair in _OPPOSITES:
            if used <= set(pair):
                return pair
        if not used.isdisjoint(self.passing):
            used = used | set(self.passing)
        return tuple(sorted(used, key=lambda each: (score_in(each) or 0, each)))


def _listed(text: str | None, option: str) -> tuple[str, ...]:
    if text is None:
        return ()
    values = tuple(answer_key(each) for each in text.split(",") if each.strip())
    if not values or len(set(values)) < len(values):
        raise BadInput(f"{option} needs different answers with commas between them, such as 3,4.")
    if reserved := RESERVED_ANSWERS.intersection(values):
        raise BadInput(f"{min(reserved)} is a reserved answer, so it cannot be in {option}.")
    return values


def _among(values: tuple[str, ...], wanted: Iterable[str]) -> tuple[str, ...]:
    return tuple(each for each in values if each in wanted)


def _side_by_word(answer: str, options: Options) -> str | None:
    """People may say yes and no where the judge says pass and fail, or true and false."""
    if not options.passing:
        return None
    if answer in (PASS, FAIL):
        return answer
    if not set(options.passing) <= _PASSING_WORDS.keys():
        return None
    return {"yes": PASS, "no": FAIL}.get(_AS_YES_OR_NO.get(answer, ""))
