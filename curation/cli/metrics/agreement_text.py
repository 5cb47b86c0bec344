"""Agreement and pass rates, as the terminal shows them."""

from collections.abc import Iterable, Sequence

from curation.agreement.reports import (
    AgreementReport,
    CategoriesAgreement,
    JudgeAgreement,
    JudgeFigures,
    PairAgreement,
    QuestionAgreement,
    QuestionRate,
    RateReport,
)
from curation.agreement.wording import TRUST_STATUS_WORDS, decimal, listed, percent
from curation.cli.common.hints import hinted
from curation.cli.common.output import print_table, say
from curation.model.plurals import counted
from curation.model.statistic import Statistic, Undefined

FIGURES = ("Items", "Accuracy", "Kappa", "TPR", "TNR")
_MAX_PAIRS = 30


def print_agreement(report: AgreementReport) -> None:
    for key, question in report.questions.items():
        _print_question(key, question)
    _print_categories(report.categories)
    if report.least_clear and len(report.questions) > 1:
        say(f"The least clear question is '{report.least_clear}'.")
    _print_notes(report)


def print_rates(report: RateReport) -> None:
    rows = [
        (key, each.labelled, percent(each.pass_rate), _effective_size(each), _raw_figure(each))
        for key, each in report.questions.items()
    ]
    if report.stands_for:
        say(f"The rates stand for {report.stands_for}.\n")
    header = ("Question", "Labelled", "Pass rate", "Effective sample size", "The judge alone")
    print_table(header, rows)
    say("")
    keys_by_why: dict[str, list[str]] = {}
    for key, each in report.questions.items():
        if isinstance(each.pass_rate, Undefined):
            keys_by_why.setdefault(each.pass_rate.why, []).append(key)
        if isinstance(each.judge_pass_rate, Undefined):
            keys_by_why.setdefault(each.judge_pass_rate.why, []).append(key)
    for why, keys in keys_by_why.items():
        say(f"{', '.join(keys)}: {why}")
    for key, each in report.questions.items():
        if each.ties or each.undecided:
            counts = listed({"tied": each.ties, "undecided": each.undecided})
            say(f"{key}: no pass or fail for {counts}.")
        if each.labelled and len(each.strata) > 1:
            strata = [(s.stratum, f"{s.size:,.0f}", s.labelled, s.passed) for s in each.strata]
            print_table(("Stratum", "Size", "Labelled", "Passed"), strata, title=key)
            say("")
    _print_notes(report)


def figure_cells(figures: JudgeFigures) -> tuple[str, ...]:
    shares = (
        percent(figures.accuracy),
        decimal(figures.kappa),
        *map(percent, (figures.tpr, figures.tnr)),
    )
    return (f"{figures.n:,}", *shares)


def print_judge(judge: JudgeAgreement) -> None:
    version = f", version {judge.version}" if judge.version else ""
    version += "" if judge.threshold is None else f", passing from {judge.threshold:g}"
    say(f"Judge {judge.judge}{version}: {TRUST_STATUS_WORDS[judge.standing].lower()}. {judge.why}")
    splits = [("test", judge), ("dev", judge.dev)] if judge.dev else [("all", judge)]
    if rows := [(name, *figure_cells(each)) for name, each in splits if each.n]:
        say("")
        print_table(("Split", *FIGURES), rows)
    if judge.n:
        _print_counts("People \\ judge", judge.sides, judge.table)
    if judge.weighted:
        say("The figures are weighted back to the population. The confusion matrix is not.")
    left_out = {"errored": judge.errored, "undecided": judge.abstained, "tied": judge.ties}
    if any(left_out.values()):
        say(f"Not in the table: {listed(left_out)}.")
    if others := [str(each) for each in judge.versions if each != judge.version]:
        say(f"Other versions, which --judge and --version choose: {', '.join(others)}.")
    say("")


def _print_question(key: str, question: QuestionAgreement) -> None:
    counts = (
        f"{counted(question.items, 'item')}, {counted(len(question.reviewers), 'reviewer')}, "
        f"{question.shared_items:,} answered by two or more"
    )
    say(f"== {key}: {counts} ==")
    for finding in question.findings:
        say(f"- {finding.text}")
    if question.reserved:
        say(f"Left out: {listed(question.reserved)}.")
    say("")
    if question.shared_items:
        _print_group(question)
        _print_pairs([pair for pair in question.pairs if pair.n], weighted=question.ordered)
        _print_answers(question)
    for judge in question.judges:
        print_judge(judge)


def _print_group(question: QuestionAgreement) -> None:
    level = "ordinal" if question.ordered else "nominal"
    rows = [
        ("Raw agreement", question.shared_items, percent(question.agreement)),
        (f"Krippendorff's alpha ({level})", question.shared_items, decimal(question.alpha)),
        ("Fleiss' kappa", question.fleiss_items, decimal(question.fleiss)),
    ]
    if sides := question.pass_fail:
        rows.append(("Alpha on pass or fail", sides.shared_items, decimal(sides.alpha)))
    print_table(("Inter-rater agreement", "Items", "Value (95% confidence interval)"), rows)
    say("")


def _print_pairs(pairs: Sequence[PairAgreement], *, weighted: bool) -> None:
    largest = sorted(pairs, key=lambda pair: -pair.n)[:_MAX_PAIRS]
    rows = [
        (
            f"{pair.a}, {pair.b}",
            pair.n,
            percent(pair.agreement),
            *map(decimal, (pair.kappa, *[pair.quadratic_kappa] * weighted, pair.ac1)),
        )
        for pair in largest
    ]
    print_table(("Pair", "Items", "Agree", "Kappa", *["Quadratic kappa"] * weighted, "AC1"), rows)
    if len(pairs) > len(largest):
        say(f"--json lists {counted(len(pairs) - len(largest), 'more pair')}.")
    _print_reasons(each for pair in largest for each in (pair.kappa, pair.ac1))


def _print_answers(question: QuestionAgreement) -> None:
    pairs = [pair for pair in question.pairs if pair.n]
    if len(pairs) == 1:
        _print_counts(f"{pairs[0].a} \\ {pairs[0].b}", question.options, pairs[0].table)
    else:
        upper = [[""] * at + list(map(str, row[at:])) for at, row in enumerate(question.table)]
        _print_counts("Any two answers", question.options, upper)
    say("")


def _print_counts(corner: str, options: Sequence[str], table: Sequence[Sequence[object]]) -> None:
    say("")
    rows = [(name, *row) for name, row in zip(options, table, strict=True)]
    print_table((corner, *options), rows, "Confusion matrix")


def _print_categories(categories: CategoriesAgreement) -> None:
    if categories.items:
        say(
            f"== Failure categories: {counted(categories.items, 'item')} with categories from two "
            f"or more ==\nThey name one in common for {percent(categories.any_in_common)}.\n"
        )
        rows = [
            (c.category, c.named, c.named_by_all, decimal(c.alpha)) for c in categories.categories
        ]
        print_table(("Category", "Named", "By all", "Alpha"), rows)
        _print_reasons(each.alpha for each in categories.categories)
        say("")


def _print_reasons(statistics: Iterable[Statistic]) -> None:
    for why in sorted({each.why for each in statistics if isinstance(each, Undefined)}):
        say(f"Undefined: {why}")


def _print_notes(report: AgreementReport | RateReport) -> None:
    if report.simulated:
        say(f"Simulated: {', '.join(report.simulated)}.")
    for note in report.notes:
        say(hinted(note))


def _effective_size(rate: QuestionRate) -> str:
    return "" if rate.worth is None else counted(rate.worth, "random label")


def _raw_figure(rate: QuestionRate) -> str:
    if rate.judge_pass_rate is None:
        return ""
    version = f", version {rate.judge_version}" if rate.judge_version else ""
    return f"{percent(rate.judge_pass_rate)} of {rate.judged:,}, by {rate.judge}{version}"
