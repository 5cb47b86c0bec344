"""What a curator says about an agent: what was wrong with a call, or which actions were right."""

from collections.abc import Sequence

import streamlit as st

from curation.errors import BadInput
from curation.golden.cases.agent_choices import NO_CHOICES, AgentChoices, parse_call, tool_names
from curation.golden.cases.call_drafts import arguments_of
from curation.golden.cases.promotion import Promotion
from curation.golden.cases.run_drafts import logged_actions
from curation.golden.cases.step_drafts import wrong_calls
from curation.model.conversation import Transcript
from curation.model.output import Call
from review_app.widgets.address import Choice
from review_app.widgets.cases.inputs import ask_for_lines, ask_for_object
from review_app.widgets.drafts import Draft
from review_app.widgets.page import literal

_SCOPE = Choice("test", resets=("message",))
_SCOPES = {"reply": "One reply", "run": "The whole run"}
_EXACT, _TOOL, _ARGUMENTS = "This very call", "Any call of this tool", "Some of its arguments"


def asks_for_whole_run(conversation: Transcript) -> bool:
    if not tool_names(conversation):
        return False
    scope = _SCOPE.among(_SCOPES, "reply")
    shown = _SCOPE.control(scope)
    st.radio("What to test", _SCOPES, format_func=_SCOPES.__getitem__, horizontal=True, **shown)
    return scope == "run"


def ask_about_step(draft: Draft, start: Promotion) -> AgentChoices:
    if not (wrong := wrong_calls(start)):
        return NO_CHOICES
    names = list(dict.fromkeys(name for call in wrong for name in arguments_of(call)))
    ways = [_EXACT, _TOOL, *[_ARGUMENTS] * bool(names)]
    way = st.radio("What was wrong?", ways, key=draft.key("wrong"), horizontal=True)
    if way == _ARGUMENTS:
        picked = st.multiselect(
            "The wrong arguments",
            names,
            key=draft.key("wrong arguments"),
            help="The case forbids a call with these values, whatever its other arguments are.",
        )
        return AgentChoices(wrong_arguments=picked or None)
    return AgentChoices(wrong_arguments=() if way == _TOOL else None)


def ask_about_run(draft: Draft, conversation: Transcript) -> AgentChoices | None:
    """None until the curator has said which tools change something."""
    tools = st.multiselect(
        "Tools that change something",
        tool_names(conversation),
        key=draft.key("action tools"),
        accept_new_options=True,
        placeholder="Choose, or type a pattern such as cancel_*",
        help="Include those that this run did not call, so that the case catches a run that does.",
    )
    if not tools:
        st.info("Say which tools change something. The case compares a run's calls of those.")
        return None
    logged = logged_actions(conversation, tools)
    right = _ask_for_actions(draft, logged)
    return AgentChoices(True, tools, None if right == logged else right)


def _ask_for_actions(draft: Draft, logged: Sequence[Call]) -> list[Call]:
    st.write("**The right actions**")
    st.caption("Untick or correct any that was wrong." if logged else "This run changed nothing.")
    right = []
    for place, call in enumerate(logged):
        # Choosing another tool must not move a tick or an edit to another call.
        part = draft.part("action", call.name, call.arguments, logged[:place].count(call))
        if st.checkbox(literal(call.name), True, part.key("keep")):
            arguments = ask_for_object(part, "Its arguments", call.arguments) or {}
            if not isinstance(arguments, dict):
                raise BadInput('Write the arguments as JSON, such as {"order": "A-1"}.')
            right.append(Call(name=call.name, arguments=arguments))
    label = 'Missing actions, one on each line, such as refund {"amount": 20}'
    return [*right, *map(parse_call, ask_for_lines(draft, label, ()))]
