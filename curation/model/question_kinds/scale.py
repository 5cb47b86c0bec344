from curation.model.question_kinds.base import QuestionKind


class Scale(QuestionKind):
    """A question that is answered with one of several options, listed from worst to best."""

    name = "scale"
    title = "Scale"
    ordered = True
    # From 0 to 10. The card has a key for each of these too.
    option_counts = range(2, 12)
    form_heading = "Options, from worst to best"
    judge_heading = "The answers, from worst to best"
