"""Whether a submitted label answers its queue's rubric."""

from curation.errors import BadInput
from curation.model.conversation import Transcript
from curation.model.label import (
    LONGEST_NOTE,
    LONGEST_SPAN_NOTE,
    MAX_SPAN_NOTES,
    FirstFailure,
    LabelContent,
    SpanNote,
)
from curation.model.rubric import Question, Rubric
from curation.model.rubric_answers import SKIPPED


def check_answer(question: Question, answer: str) -> None:
    if not question.accepts(answer):
        raise BadInput(f"The answer to '{question.key}' must be {question.describe_answers()}.")


def stored_answers(rubric: Rubric, answers: dict[str, str]) -> dict[str, str]:
    """Write typed answers in their one stored form, so that `2.50` agrees with `2.5`."""
    typed = (each for each in rubric.questions if not each.options and each.key in answers)
    spelled = {each.key: each.kind_rules.spelled(each, answers[each.key]) for each in typed}
    # As free text, this word must not be taken for a skip.
    texts = (each.key for each in rubric.questions if not each.kind_rules.comparable)
    spelled |= {key: SKIPPED.capitalize() for key in texts if answers.get(key) == SKIPPED}
    return answers | {key: answer for key, answer in spelled.items() if answer}


def failed_questions(rubric: Rubric, answers: dict[str, str]) -> list[Question]:
    return [each for each in rubric.questions if each.passes(answers.get(each.key, "")) is False]


def check_label(label: LabelContent, rubric: Rubric) -> None:
    keys = [question.key for question in rubric.questions]
    if set(label.answers) != set(keys):
        raise BadInput(f"Answer every question of this rubric, and no other: {', '.join(keys)}.")
    for question in rubric.questions:
        check_answer(question, label.answers[question.key])
    if failed_questions(rubric, label.answers):
        categories = [*label.categories, *(each.category for each in label.span_notes)]
        if rubric.require_category_on_failure and not any(categories):
            raise BadInput("This rubric needs a failure category when a question fails.")
        if rubric.require_note_on_failure and not label.note.strip():
            raise BadInput("This rubric needs a note when a question fails.")


def check_remarks(label: LabelContent, transcript: Transcript) -> None:
    """Check that the marks point into the conversation, and that no text is too long."""
    if any(len(each) > LONGEST_NOTE for each in label.answers.values()):
        raise BadInput(f"An answer has at most {LONGEST_NOTE:,} characters.")
    if len(label.span_notes) > MAX_SPAN_NOTES:
        raise BadInput(f"A label has at most {MAX_SPAN_NOTES} notes on messages.")
    if label.first_failure:
        _check_first_failure(label.first_failure, transcript)
    for note in label.span_notes:
        _check_span_note(note, transcript)


def _check_span_note(note: SpanNote, transcript: Transcript) -> None:
    if note.message >= len(transcript.messages):
        raise BadInput("A note is on a message that this conversation does not have.")
    calls = transcript.messages[note.message].tool_calls
    if note.tool_call is not None and note.tool_call >= len(calls):
        raise BadInput("A note is on a tool call that its message does not have.")
    if max(len(note.note), len(note.quote)) > LONGEST_SPAN_NOTE:
        raise BadInput(
            f"A note on a message, and the words that it quotes, have at most "
            f"{LONGEST_SPAN_NOTE:,} characters each."
        )


def _check_first_failure(mark: FirstFailure, transcript: Transcript) -> None:
    messages = transcript.messages
    if mark.message >= len(messages) or messages[mark.message].role != "assistant":
        raise BadInput("Mark one of the assistant's replies or tool calls as the first failure.")
    if mark.tool_call is not None and mark.tool_call >= len(messages[mark.message].tool_calls):
        raise BadInput("The marked message has no such tool call.")
