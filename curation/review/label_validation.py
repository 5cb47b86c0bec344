"""Whether a submitted label answers its queue's rubric."""

from curation.errors import BadInput
from curation.model.conversation import Transcript
from curation.model.label import FirstFailure, LabelContent
from curation.model.rubric import Question, Rubric


def check_answer(question: Question, answer: str) -> None:
    if not question.accepts(answer):
        raise BadInput(f"The answer to '{question.key}' must be {question.describe_answers()}.")


def failed_questions(rubric: Rubric, answers: dict[str, str]) -> list[Question]:
    return [each for each in rubric.questions if each.passes(answers.get(each.key, "")) is False]


def check_label(label: LabelContent, rubric: Rubric) -> None:
    keys = [question.key for question in rubric.questions]
    if set(label.answers) != set(keys):
        raise BadInput(f"Answer every question of this rubric, and no other: {', '.join(keys)}.")
    for question in rubric.questions:
        check_answer(question, label.answers[question.key])
    if failed_questions(rubric, label.answers):
        if rubric.require_category_on_failure and not label.categories:
            raise BadInput("This rubric needs a failure category when a question fails.")
        if rubric.require_note_on_failure and not label.note.strip():
            raise BadInput("This rubric needs a note when a question fails.")


def check_first_failure(mark: FirstFailure, transcript: Transcript) -> None:
    messages = transcript.messages
    if mark.message >= len(messages) or messages[mark.message].role != "assistant":
        raise BadInput("Mark one of the assistant's replies or tool calls as the first failure.")
    if mark.tool_call is not None and mark.tool_call >= len(messages[mark.message].tool_calls):
        raise BadInput("The marked message has no such tool call.")
