"""The options of `golden propose` for an agent's steps and whole runs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from curation.cli.common.options import OptionGroup, option
from curation.errors import BadInput

if TYPE_CHECKING:
    from curation.golden.cases.agent_choices import AgentChoices

AGENTS = "Agents"


@dataclass(frozen=True)
class AgentOptions(OptionGroup):
    whole_run: Annotated[
        bool, option(AGENTS, "", "Test the whole run by its actions.", "--whole-run")
    ] = False
    action_tool: Annotated[
        list[str] | None, option(AGENTS, "PATTERN", "A tool that changes something. Repeatable.")
    ] = None
    right_call: Annotated[
        list[str] | None, option(AGENTS, "'TOOL {JSON}'", "A call that was due. Repeatable.")
    ] = None
    no_actions: Annotated[
        bool, option(AGENTS, "", "The run should have changed nothing.", "--no-actions")
    ] = False
    wrong_argument: Annotated[
        list[str] | None, option(AGENTS, "NAME", "It made the step's call wrong. Repeatable.")
    ] = None
    wrong_tool: Annotated[
        bool, option(AGENTS, "", "Any call of the step's tool is wrong.", "--wrong-tool")
    ] = False

    def choices(self) -> "AgentChoices":
        from curation.golden.cases.agent_choices import AgentChoices, parse_call

        if self.no_actions and (self.right_call or not self.whole_run):
            raise BadInput("--no-actions goes with --whole-run, and without --right-call.")
        if self.wrong_tool and self.wrong_argument:
            raise BadInput("Give --wrong-tool or --wrong-argument, not both.")
        right = list(map(parse_call, self.right_call or ()))
        return AgentChoices(
            self.whole_run,
            tuple(self.action_tool or ()),
            right if right or self.no_actions else None,
            () if self.wrong_tool else self.wrong_argument or None,
        )
