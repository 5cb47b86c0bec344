"""Inter-rater agreement on one question: findings, reviewer pairs and the confusion matrix."""

from statistics import median

import streamlit as st

from curation.agreement.inter_rater.findings import CLEAR
from curation.agreement.reports import (
    AgreementReport,
    CategoryAgreement,
    Finding,
    PairAgreement,
    QuestionAgreement,
)
from curation.agreement.wording import UNDEFINED, decimal, listed, percent
from curation.model.plurals import counted
from curation.model.statistic import Estimate, Statistic
from curation.workspace.core import Context
from curation.workspace.metrics import conversations_in_cell, queue_agreement, turn_in_cell
from review_app.widgets.address import PAGE, Choice, change_address, show_pages
from review_app.widgets.answered_conversations import (
    A_PAGE,
    ITEM,
    NO_LONGER_BLIND,
    NOT_AMONG_THEM,
    show_answered,
    show_turn,
)
from review_app.widgets.heat_table import Cell, count_cell, show_heat_table
from review_app.widgets.interval_plot import Row, show_intervals
from review_app.widgets.judge_versions import chosen_versions
from review_app.widgets.page import literal
from review_app.widgets.plain_table import show_table

_ICONS = {
    "clear": ":green[:material/check_circle:]",
    "unclear": ":red[:material/error:]",
    "stands_apart": ":material/person_alert:",
    "confused": ":material/swap_horiz:",
    "more_labels": ":material/hourglass_top:",
    "leaning": ":material/balance:",
}
_INSTEAD_OF_KAPPA = {"interval": "Not for numbers", "jaccard": "Not for several choices", None: ""}
_ALPHAS = {
    "interval": "Alpha counts a disagreement by the square of the two numbers' difference.",
    "jaccard": "Alpha counts a disagreement by the share of options that only one of two chose.",
}
MAX_REVIEWERS = 12
_FEW_ITEMS = 10
_MOST_IN_HALF_THE_WIDTH = 5
# The address names a pair by `a` and `b`, and a cell by their answers, `row` and `column`.
_WITHIN_CELL = (PAGE.parameter, ITEM.parameter)
_WITHIN_PAIR = ("row", "column", *_WITHIN_CELL)
QUESTION = Choice("question", resets=("a", "b", *_WITHIN_PAIR))


def kappa_in_brief(question: QuestionAgreement) -> tuple[str, str]:
    """Cohen's kappa and a remark. It is a figure of two people, so several pairs give a median."""
    if not question.options:
        return "–", _INSTEAD_OF_KAPPA[question.distance]
    pairs = [pair for pair in question.pairs if pair.n]
    weighted = ", weighted" * question.ordered
    if len(pairs) == 1:
        return decimal(_kappa(pairs[0], question)), f"{pairs[0].a} and {pairs[0].b}{weighted}"
    # On a handful of items, kappa is mostly 0, 1 or undefined.
    kappas = [_kappa(pair, question) for pair in pairs if pair.n >= _FEW_ITEMS]
    if not (values := [each.value for each in kappas if isinstance(each, Estimate)]):
        return UNDEFINED, "" if kappas else f"No pair shares {_FEW_ITEMS} conversations"
    spread = f"\nLowest {min(values):z.2f}, highest {max(values):z.2f}" * (len(values) > 1)
    return f"{median(values):z.2f}", f"Median of {counted(len(values), 'pair')}{weighted}{spread}"


def show_findings(findings: list[Finding]) -> None:
    lines = (f"{_ICONS.get(x.kind, ':material/info:')} {literal(x.text)}" for x in findings)
    st.container(border=True).write("\n\n".join(lines))


def show_tables(context: Context, report: AgreementReport, key: str) -> None:
    question = report.questions[key]
    is_wide = max(len(question.reviewers), len(question.options)) > _MOST_IN_HALF_THE_WIDTH
    left, right = (st.container(), st.container()) if is_wide else st.columns(2, gap="large")
    with left:
        pair = _show_pairs(question, key)
    with right:
        answers = _show_answers(question, pair, key) if question.options else None
    if question.each_option:
        st.write("**Krippendorff's alpha for each option**")
        show_each("Agreement on each option", question.each_option)
    _show_conversations(context, report, key, pair, answers)


def show_each(title: str, categories: list[CategoryAgreement]) -> None:
    rows = [
        Row(x.category, f"Named for {x.named:,}, by all for {x.named_by_all:,}", x.alpha)
        for x in categories
    ]
    show_intervals(title, rows, shares=False, bar=CLEAR)


def _show_conversations(
    context: Context,
    report: AgreementReport,
    key: str,
    pair: PairAgreement | None,
    answers: tuple[str, str] | None,
) -> None:
    """Show the chosen cell's conversations, or else offer all the disagreements."""
    cell, names = (context, report.queue or "", key, answers), (pair.a, pair.b) if pair else None
    described = literal(_described(answers, pair))

    def start_reading() -> None:
        first = turn_in_cell(*cell, pair=names)
        # With none that this person may see, the empty id leads to the message that says so.
        ITEM.choose(first[1].conversation_id if first else "", question=key)

    if ITEM.asked is not None:
        if found := turn_in_cell(*cell, pair=names, at=ITEM.asked):
            st.write(f"**Conversations** {described}")
            with show_turn(context, found[1]):
                show_answered(found[0], report.simulated)
            return
        st.info(NOT_AMONG_THEM)
    if answers:
        skip = ((PAGE.number or 1) - 1) * A_PAGE
        shown, total = conversations_in_cell(*cell, pair=names, skip=skip, most=A_PAGE)
        st.write(f"**{counted(total, 'conversation')}** {described}")
        for each in shown:
            show_answered(each, report.simulated)
        show_pages(total, A_PAGE)
        return
    same = (pair or report.questions[key]).agreement
    if isinstance(same, Estimate) and same.value < 1:
        st.button("Read the disagreements", icon=":material/menu_book:", on_click=start_reading)


def show_all_figures(context: Context, queue: str, key: str) -> None:
    question = queue_agreement(
        context, queue, question=key, versions=chosen_versions(), with_dev=False
    ).questions[key]
    shared = counted(question.shared_items, "conversation")
    lines = [
        f"Reviewers agree {percent(question.agreement)} of the time on {shared}.",
        _ALPHAS.get(question.distance or "")
        or f"Fleiss' kappa is {decimal(question.fleiss)}, on {question.fleiss_items:,} of them.",
    ]
    if question.pass_fail:
        lines.append(f"On pass or fail alone, alpha is {decimal(question.pass_fail.alpha)}.")
    if question.reserved:
        lines.append(f"Left out: {listed(question.reserved)}.")
    st.write(" ".join(lines))
    rows = [_figures(pair, weighted=question.ordered) for pair in question.pairs if pair.n]
    show_table("Each pair's figures", rows)
    if not question.options:
        return
    st.caption(
        "Kappa and alpha are 0 for agreement by chance and 1 for full agreement. Weighted kappas "
        "give partial credit for near misses. AC1 stays high where one answer is rare. Kappa is "
        "undefined where two people only ever gave one answer."
    )


def _figures(pair: PairAgreement, *, weighted: bool) -> dict[str, object]:
    row = {"Pair": f"{pair.a}, {pair.b}", "Items": pair.n, "Same answer": percent(pair.agreement)}
    if pair.alpha:
        return row | {"Alpha": decimal(pair.alpha)}
    kappas = {"Cohen's kappa": pair.kappa}
    if weighted:
        kappas |= {"Linear kappa": pair.linear_kappa, "Quadratic kappa": pair.quadratic_kappa}
    return row | {name: decimal(each) for name, each in (kappas | {"AC1": pair.ac1}).items()}


def _kappa(pair: PairAgreement, question: QuestionAgreement) -> Statistic:
    return pair.alpha or (pair.quadratic_kappa if question.ordered else pair.kappa)


def _two_asked(first: str, second: str) -> tuple[str, str]:
    return st.query_params.get(first, ""), st.query_params.get(second, "")


def _show_pairs(question: QuestionAgreement, key: str) -> PairAgreement | None:
    """Show each pair's kappa. Return the chosen pair, or the only one."""
    pairs = {(pair.a, pair.b): pair for pair in question.pairs if pair.n}
    rows, columns = sorted({a for a, _ in pairs}), sorted({b for _, b in pairs})
    picked = _two_asked("a", "b")
    heading = "Cohen's kappa for each pair" + ", with quadratic weights" * question.ordered

    def pick(a: str | None, b: str | None) -> None:
        change_address(dict.fromkeys(_WITHIN_PAIR) | {"question": key, "a": a, "b": b})

    cells = [
        [
            _pair_cell(pairs[a, b], question, len(pairs) > 1) if (a, b) in pairs else None
            for b in columns
        ]
        for a in rows
    ]
    is_crowd = len(question.reviewers) > MAX_REVIEWERS
    cut = f" At most the {MAX_REVIEWERS} busiest reviewers are shown." * is_crowd
    shown = "answers" if question.options else "disagreements"
    note = f"Small numbers count shared conversations. Choose a pair to see its {shown}.{cut}"
    show_heat_table(
        "Pairs of reviewers",
        rows,
        columns,
        cells,
        heading=heading if question.options else "Krippendorff's alpha for each pair",
        note=note * (len(pairs) > 1),
        picked=picked,
        on_pick=pick,
    )
    return next(iter(pairs.values())) if len(pairs) == 1 else pairs.get(picked)


def _pair_cell(pair: PairAgreement, question: QuestionAgreement, choosable: bool) -> Cell:
    kappa = _kappa(pair, question)
    title = f"{pair.a} and {pair.b}, on {counted(pair.n, 'conversation')}: "
    aside = f"{pair.n:,}" if choosable else counted(pair.n, "conversation")
    pick = (pair.a, pair.b) if choosable else None
    if not isinstance(kappa, Estimate):
        return Cell("–", title + kappa.why, "muted", 0, aside, pick)
    text, title, gap = f"{kappa.value:z.2f}", title + decimal(kappa), kappa.value - CLEAR
    if pair.n < _FEW_ITEMS:
        return Cell(text, f"{title}, too few to say much", "muted", 0, aside, pick)
    level = min(gap / (1 - CLEAR) if gap >= 0 else -gap / CLEAR, 1)
    return Cell(text, title, "green" if gap >= 0 else "red", level, aside, pick)


def _show_answers(
    question: QuestionAgreement, pair: PairAgreement | None, key: str
) -> tuple[str, str] | None:
    options, table = question.options, pair.table if pair else question.table
    largest, who = max(map(max, table)), [pair.a, pair.b] if pair else []

    def cell(row: int, column: int) -> Cell | None:
        count, answers = table[row][column], (options[row], options[column])
        if column < row and not pair:
            return None
        title = f"{count:,} {_described(answers, pair)}"
        return count_cell(count, largest, title, agrees=row == column, pick=answers)

    def pick(row: str | None, column: str | None) -> None:
        chosen = {"question": key, "row": row, "column": column}
        change_address(dict.fromkeys(_WITHIN_CELL) | chosen)

    cells = [[cell(row, column) for column in range(len(table))] for row in range(len(table))]
    corner, picked = [f"{pair.b} →", f"{pair.a} ↓"] if pair else [], _two_asked("row", "column")
    counts = "" if pair else "Three reviewers of one conversation make three pairs. "
    show_heat_table(
        "Confusion matrix",
        options,
        options,
        cells,
        heading=f"Confusion matrix of {' and '.join(who) or 'any two reviewers'}",
        note=f"{counts}Choose a cell to open its conversations. {NO_LONGER_BLIND}",
        corner=corner,
        picked=picked,
        on_pick=pick,
    )
    return picked if set(picked) <= set(options) else None


def _described(answers: tuple[str, str] | None, pair: PairAgreement | None) -> str:
    if answers is None:
        return f"where {pair.a} and {pair.b} disagree" if pair else "where reviewers disagree"
    first, second = (pair.a, pair.b) if pair else ("one reviewer", "another")
    return f"where {first} said '{answers[0]}' and {second} said '{answers[1]}'"
