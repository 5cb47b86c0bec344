"""The `on_task` check, which fails an agent that does nothing about the request."""

import re
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from curation.checks import javascript as js
from curation.checks.attempt import Attempt, CannotCheck, CheckedCase, Found
from curation.checks.base import TOOLS_WITHOUT_SCRIPTS, Check, CheckType, FormField, Text
from curation.checks.kinds.actions import is_among
from curation.checks.subjects import is_babble

# A tool by such a name is a notepad for the model, and does nothing for the user.
THINKING = r"(^|[^a-z])(think(ing)?|thoughts?|reason(ing)?|reflect|scratchpad)($|[^a-z])"


def is_thinking(tool: str) -> bool:
    return re.search(THINKING, tool.lower()) is not None


class OnTask(Check):
    """The reply has one of these words, or the agent acts. To think or look up is not to act."""

    type: Literal["on_task"]
    value: Annotated[tuple[Text, ...], FormField("Words, one of which is enough", "list")] = Field(
        min_length=1
    )

    lookups: tuple[Text, ...] = Field(
        default=(), description="Tools whose calls are no act. * stands for any characters."
    )

    types: ClassVar = {
        "on_task": CheckType(
            "Replies or acts on the request", "none of these words", TOOLS_WITHOUT_SCRIPTS
        )
    }
    passes_any_relevant_reply = True

    def evaluate(self, attempt: Attempt) -> Found:
        tools = [call for call in attempt.output.tool_calls or () if not is_thinking(call.name)]
        if not all(call.failed or is_among(call.name, self.lookups) for call in tools):
            return Found(True, "it acted")
        said = "\n".join(attempt.texts()).lower()
        if tools and not said.strip() and "*" not in self.lookups:
            raise CannotCheck("it has only looked something up, so give its reply or next call too")
        # A run's replies are joined by lines, and may rightly repeat one another.
        lines = [line for line in attempt.output.text.splitlines() if line.strip()]
        if lines and all(map(is_babble, lines)):
            return Found(False, "the same words, over and over")
        used = next((word for word in self.value if word.lower() in said), None)
        return Found(used is not None, f"it has “{used}”" if used else "none of these words")

    def describe(self) -> str:
        acts = "" if "*" in self.lookups else "Acts, or "
        return f"{acts}replies with one of: ".capitalize() + ", ".join(self.value)

    def javascript(self, case: CheckedCase) -> str:
        only_looked = "if (made.length && !textOf(said).trim()) cannotTell('it only looked');"
        return js.lines(
            f"const made = calls.filter(call => !/{THINKING}/.test(call.name.toLowerCase()));",
            f"const lookups = {js.literal(self.lookups)};",
            "if (made.some(one => !failed.has(one) && !isAmong(one.name, lookups))) return true;",
            *[only_looked] * ("*" not in self.lookups),
            f"const subject = said, words = {js.literal([word.lower() for word in self.value])};",
            f"return {js.TEXTS}",
            "  .some(text => words.some(word => text.toLowerCase().includes(word)));",
        )

    def expected_values(self) -> list[Any]:
        return list(self.value)
