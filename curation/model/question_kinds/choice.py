from curation.model.question_kinds.base import QuestionKind


class Choice(QuestionKind):
    """A question that is answered with one of several options, which have no order."""

    name = "choice"
    title = "One choice"
