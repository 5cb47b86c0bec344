"""Inter-rater agreement on one question: findings, reviewer pairs and the confusion matrix."""

import streamlit as st

from curation.agreement.inter_rater.findings import CLEAR
from curation.agreement.inter_rater.reviewers import among_busiest
from curation.agreement.reports import Finding, PairAgreement, QuestionAgreement
from curation.agreement.wording import decimal, listed, percent
from curation.model.plurals import counted
from curation.model.statistic import Estimate
from curation.workspace.core import Context
from curation.workspace.metrics import conversations_in_cell
from review_app.widgets.answered_conversations import A_PAGE, NO_LONGER_BLIND, show_answered
from review_app.widgets.heat_table import Cell, count_cell, show_heat_table
from review_app.widgets.page import literal
from review_app.widgets.pagination import Pages

_ICONS = {
    "clear": ":green[:material/check_circle:]",
    "unclear": ":red[:material/error:]",
    "stands_apart": ":material/person_alert:",
    "confused": ":material/swap_horiz:",
    "more_labels": ":material/hourglass_top:",
}
MAX_REVIEWERS = 12
_FEW_ITEMS = 10


def show_findings(findings: list[Finding]) -> None:
    with st.container(border=True, gap="xsmall"):
        for finding in findings:
            st.write(f"{_ICONS.get(finding.kind, ':material/info:')} {literal(finding.text)}")


# This is a fragment, so that choosing a cell does not compute every question again.
@st.fragment
def show_tables(
    context: Context, queue: str, key: str, question: QuestionAgreement, simulated: tuple[str, ...]
) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        pair = _show_pairs(question, about=(queue, key))
    with right:
        answers = _show_answers(question, pair, about=(queue, key))
    if answers is None:
        return
    names = (pair.a, pair.b) if pair else None
    pages = Pages(f"page:{queue}:{key}:{answers}:{names}", A_PAGE)
    shown, total = conversations_in_cell(
        context, queue, key, answers, pair=names, skip=pages.skipped, most=pages.size
    )
    st.write(f"**{counted(total, 'conversation')}** {literal(_described(answers, pair))}")
    for each in shown:
        show_answered(each, simulated)
    pages.show(total)


def show_all_figures(question: QuestionAgreement) -> None:
    shared = counted(question.shared_items, "conversation")
    lines = [
        f"Reviewers agree {percent(question.agreement)} of the time on {shared}.",
        f"Fleiss' kappa is {decimal(question.fleiss)}, on {question.fleiss_items:,} of them.",
    ]
    if question.pass_fail:
        lines.append(f"On pass or fail alone, alpha is {decimal(question.pass_fail.alpha)}.")
    if question.reserved:
        lines.append(f"Left out: {listed(question.reserved)}.")
    st.write(" ".join(lines))
    rows = [_figures(pair, weighted=question.ordered) for pair in question.pairs if pair.n]
    st.dataframe(rows, hide_index=True)
    st.caption(
        "Kappa and alpha are 0 for agreement by chance and 1 for full agreement. Weighted kappas "
        "give partial credit for near misses. AC1 stays high where one answer is rare. Kappa is "
        "undefined where two people only ever gave one answer."
    )


def _figures(pair: PairAgreement, *, weighted: bool) -> dict[str, object]:
    row = {"Pair": f"{pair.a}, {pair.b}", "Items": pair.n, "Same answer": percent(pair.agreement)}
    kappas = {"Kappa": pair.kappa}
    if weighted:
        kappas |= {"Linear kappa": pair.linear_kappa, "Quadratic kappa": pair.quadratic_kappa}
    return row | {name: decimal(each) for name, each in (kappas | {"AC1": pair.ac1}).items()}


def _show_pairs(question: QuestionAgreement, about: tuple[str, str]) -> PairAgreement | None:
    """Show each pair's kappa. Return the chosen pair, or the only one."""
    pairs = {(pair.a, pair.b): pair for pair in question.pairs if pair.n}
    shown = among_busiest({names: pair.n for names, pair in pairs.items()}, MAX_REVIEWERS)
    rows, columns = sorted({a for a, _ in shown}), sorted({b for _, b in shown})
    kind = "weighted kappa" if question.ordered else "kappa"
    st.write(f"**Each pair's {kind}**")
    cells = [
        [
            _pair_cell(pairs[a, b], question, len(pairs) > 1) if (a, b) in pairs else None
            for b in columns
        ]
        for a in rows
    ]
    picked = show_heat_table("Pairs of reviewers", rows, columns, cells, about=about)
    is_crowd = len(question.reviewers) > MAX_REVIEWERS
    cut = f" At most the {MAX_REVIEWERS} busiest reviewers are shown." * is_crowd
    if len(pairs) == 1:
        return next(iter(pairs.values()))
    st.caption(f"Small numbers count shared conversations. Choose a pair to see its answers.{cut}")
    return next((pair for names, pair in pairs.items() if repr(names) == picked), None)


def _pair_cell(pair: PairAgreement, question: QuestionAgreement, choosable: bool) -> Cell:
    kappa = pair.quadratic_kappa if question.ordered else pair.kappa
    title = f"{pair.a} and {pair.b}, on {counted(pair.n, 'conversation')}: "
    aside = f"{pair.n:,}" if choosable else counted(pair.n, "conversation")
    pick = repr((pair.a, pair.b)) if choosable else None
    if not isinstance(kappa, Estimate):
        return Cell("–", title + kappa.why, "muted", 0, aside, pick)
    text, title, gap = f"{kappa.value:z.2f}", title + decimal(kappa), kappa.value - CLEAR
    if pair.n < _FEW_ITEMS:
        return Cell(text, f"{title}, too few to say much", "muted", 0, aside, pick)
    level = min(gap / (1 - CLEAR) if gap >= 0 else -gap / CLEAR, 1)
    return Cell(text, title, "green" if gap >= 0 else "red", level, aside, pick)


def _show_answers(
    question: QuestionAgreement, pair: PairAgreement | None, about: tuple[str, str]
) -> tuple[str, str] | None:
    options, table = question.options, pair.table if pair else question.table
    largest, who = max(map(max, table)), [pair.a, pair.b] if pair else []
    st.write(f"**Confusion matrix of {literal(' and '.join(who)) or 'any two reviewers'}**")

    def cell(row: int, column: int) -> Cell | None:
        count, described = table[row][column], _described((options[row], options[column]), pair)
        if column < row and not pair:
            return None
        title = f"{count:,} {described}"
        return count_cell(count, largest, title, agrees=row == column, pick=f"{row},{column}")

    cells = [[cell(row, column) for column in range(len(table))] for row in range(len(table))]
    corner = [f"{pair.b} →", f"{pair.a} ↓"] if pair else []
    picked = show_heat_table(
        "Confusion matrix", options, options, cells, about=[*about, *who], corner=corner
    )
    counts = "" if pair else "Three reviewers of one conversation make three pairs. "
    st.caption(f"{counts}Choose a cell to open its conversations. {NO_LONGER_BLIND}")
    if picked is None:
        return None
    row, column = map(int, picked.split(","))
    return options[row], options[column]


def _described(answers: tuple[str, str], pair: PairAgreement | None) -> str:
    first, second = (pair.a, pair.b) if pair else ("one reviewer", "another")
    return f"where {first} said '{answers[0]}' and {second} said '{answers[1]}'"
