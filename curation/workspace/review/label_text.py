"""Makes everything that a person wrote in a label fit to store."""

from collections.abc import Callable

from curation.model.conversation import Transcript
from curation.model.label import LabelContent
from curation.model.rubric import Rubric
from curation.model.rubric_answers import NOTHING
from curation.workspace.core.context import Context
from curation.workspace.redaction.written_text import redact_written


def redacted_label(
    context: Context,
    label: LabelContent,
    rubric: Rubric,
    about: Transcript | None,
    storable_category: Callable[[str], str],
) -> LabelContent:
    """Redact a label's texts together, so that a value has one placeholder in all of them.

    Words that were selected in the conversation are redacted already, and stay as they are.
    """
    written, spans = rubric.written(label.answers), label.span_notes
    comments = [label.note, *written.values(), *(each.note for each in spans)]
    is_quoted = [about is not None and each.is_quoted_in(about) for each in spans]
    quotes = ["" if quoted else each.quote for each, quoted in zip(spans, is_quoted, strict=True)]
    texts = [*comments, label.suggested_reply, label.criterion, *quotes]
    safe = iter(redact_written(context, texts, about, comments=len(comments)))
    note, answers = next(safe), {key: next(safe) or NOTHING for key in written}
    notes, reply, criterion = [next(safe) for _ in spans], next(safe), next(safe)
    span_notes = tuple(
        each.model_copy(
            update={
                "note": own,
                "quote": each.quote.strip() if quoted else quote,
                "category": each.category and storable_category(each.category),
            }
        )
        for each, own, quote, quoted in zip(spans, notes, safe, is_quoted, strict=True)
    )
    categories = [*map(storable_category, label.categories), *(x.category for x in span_notes)]
    return label.model_copy(
        update={
            "answers": label.answers | answers,
            "categories": tuple(dict.fromkeys(filter(None, categories))),
            "note": note,
            "suggested_reply": reply,
            "criterion": criterion,
            "span_notes": span_notes,
        }
    )
