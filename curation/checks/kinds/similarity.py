"""The `similarity` check: F1 over words, as SQuAD scores answers (Rajpurkar et al., 2016)."""

from collections import Counter
from typing import Annotated, ClassVar, Literal

from curation.checks import javascript as js
from curation.checks.attempt import Attempt, CannotCheck, CheckedCase, Fails, Found
from curation.checks.base import TOOLS_WITHOUT_SCRIPTS, CheckType, FormField, Share, TextCheck
from curation.checks.words import words_of
from curation.model.output import Output


class Similarity(TextCheck):
    """The F1 of the words that the output shares with the case's reference reaches `min`."""

    type: Literal["similarity"]
    min: Annotated[Share, FormField("Share of words in common, 0 to 1", "number")] = 0.6

    types: ClassVar = {
        "similarity": CheckType(
            "Is close to the good reply", cannot_export_to=TOOLS_WITHOUT_SCRIPTS, asks_for="text"
        )
    }
    report_got = "as_is"
    needs_reference = True

    def evaluate(self, attempt: Attempt) -> Found:
        try:
            good = Counter(self._reference_words(attempt.case))
            if not good:
                raise CannotCheck("the case has no reference text")
            given = Counter(words_of(attempt.text(self.field)))
        except Fails as fault:
            return Found(False, str(fault), 0.0)  # A missing field lowers the mean score.
        score = 2 * (good & given).total() / (good.total() + given.total())
        return Found(score >= self.min, f"similarity {score:.2f}", score)

    def expectation(self) -> str:
        return f"{self.traits.title} (similarity {self.min:g} or more)"

    def javascript(self, case: CheckedCase) -> str | None:
        try:
            good = self._reference_words(case)
        except Fails:
            return None
        if not good:
            return None
        return js.lines(
            js.subject(self.field),
            f"const unmet = {js.literal(' '.join(good))}.split(' '), "
            "given = wordsOf(textOf(subject));",
            "const shared = given.filter(w => unmet.includes(w) && "
            "unmet.splice(unmet.indexOf(w), 1));",
            f"return 2 * shared.length / ({len(good)} + given.length) >= {self.min};",
        )

    def _reference_words(self, case: CheckedCase) -> list[str]:
        return words_of(Attempt(case, Output.of_example(case.reference)).text(self.field))
