from curation.model.question_kinds.base import QuestionKind


class Scale(QuestionKind):
    """A question that is answered with one of several options, listed from worst to best."""

    name = "scale"
    title = "Scale"
    ordered = True
    form_heading = "Options, from worst to best"
    judge_heading = "The answers, from worst to best"
