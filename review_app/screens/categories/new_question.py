"""Turning a group of notes into a question of a rubric."""

import streamlit as st

from curation.errors import BadInput
from curation.model.rubric import MAX_QUESTIONS, Question, Rubric
from curation.review.notes import Suggestion, key_from
from curation.workspace.core import Context
from curation.workspace.review import get_rubric, rubric_names, save_rubric
from review_app.widgets.choices import choose
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done
from review_app.widgets.page import literal


def offer_question(context: Context, name: str, group: Suggestion, draft: Draft) -> None:
    rubrics = choose(draft, "Add it to the rubric", rubric_names(context), None)
    asked = f"Is it free of this fault: “{name}”?" if name.strip() else ""
    prompt = st.text_input("Question, to which yes is a pass", asked, key=draft.key("prompt"))
    # The notes are not filled in, since erasing their conversation would not reach the rubric.
    guidance = st.text_area("Guidance, in your own words", key=draft.key("guidance"))
    st.caption("The group's typical notes:  \n" + literal("\n".join(group.notes)))
    st.caption("Existing queues keep their questions.")
    if st.button("Add the question", draft.control("add"), type="primary"):
        if not rubrics.value or not prompt.strip():
            raise BadInput("Choose a rubric, and write the question.")
        old = get_rubric(context, rubrics.value)
        if len(old.questions) >= MAX_QUESTIONS:
            raise BadInput(f"'{old.name}' has {MAX_QUESTIONS} questions, and no room for more.")
        if any(each.prompt == prompt.strip() for each in old.questions):
            raise BadInput(f"'{old.name}' already asks that.")
        fields = {"key": key_from(name or prompt, old), "prompt": prompt, "guidance": guidance}
        new = Rubric(**dict(old) | {"questions": (*old.questions, Question.model_validate(fields))})
        saved = save_rubric(context, new, replaces=old)
        done(f"Added the question to '{old.name}', as version {saved.version}. New queues ask it.")
