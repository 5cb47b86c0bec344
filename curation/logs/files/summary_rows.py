"""Tells the rows that sum up a sheet from those that they sum up."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import Any

from curation.logs.files.field_names import plain_name, usual
from curation.logs.files.json_values import as_text

_MOST_ROWS, _MOST_WORDS, _LONGEST_LABEL = 4, 3, 40
_TOP_OF_A_SCALE = 10
_SUMMING = usual(
    "total totals subtotal grandtotal sum count mean average averages avg median stdev stddev "
    "kappa agreement overall summary pass_rate percent_agreement standard_deviation "
    "gesamt gesamtergebnis gesamtsumme insgesamt summe mittelwert durchschnitt anzahl "
    "moyenne somme promedio suma média soma totale somma totaal gemiddelde summa medelvärde "
    "razem średnia toplam ortalama итого всего среднее 合计 合計 总计 總計 平均 平均值 합계 평균"
)
# With any other word, as in "Average delivery time", it may be a question or an item's name.
_BESIDE = usual(
    "grand sub of all per rating ratings score scores label labels value values rater raters "
    "questions cases rows tests items pass passes passed percent général générale general geral"
)
_FIGURE = re.compile(r"(-?\d{1,15}(?:[.,](\d{1,20}))?) ?(%?)")
_FORMULA = re.compile(r"=(?:SUM|AVERAGE|MEDIAN|COUNT|SUBTOTAL)\w*\(.*", re.IGNORECASE)


def is_summary_label(text: str) -> bool:
    """Whether a cell says no more than "Total" or "Mean score" does."""
    if len(text) > _LONGEST_LABEL or text.endswith("?"):
        return False
    words = {plain_name(each) for each in re.findall(r"[^\W_]+", text)}.difference(_BESIDE)
    return plain_name(text) in _SUMMING or (bool(words) and words.issubset(_SUMMING))


def summing_rows(rows: Sequence[Mapping[str, Any]]) -> int:
    """Count the last rows whose figures are the sums, means or counts of their columns."""
    for count in range(min(_MOST_ROWS, len(rows) - 2), 0, -1):
        above = rows[:-count]
        if all(_sums_up(row, above) for row in rows[-count:]):
            return count
    return 0


def _sums_up(row: Mapping[str, Any], above: Sequence[Mapping[str, Any]]) -> bool:
    """An item may be rated just like the mean, so the row must also look unlike the others."""
    cells = {name: text for name, cell in row.items() if (text := as_text(cell).strip())}
    figures = {name: found for name, text in cells.items() if (found := _FIGURE.fullmatch(text))}
    formulas = [name for name, text in cells.items() if _FORMULA.fullmatch(text)]
    labels = [name for name in cells if name not in figures and name not in formulas]
    if len(labels) > 1 or not (figures or formulas) or not all(_is_label(cells[x]) for x in labels):
        return False

    def column(name: str) -> list[str]:
        return [text for each in above if (text := as_text(each.get(name)).strip())]

    if not all(_is_worked_out(found, column(name)) for name, found in figures.items()):
        return False
    return (
        any(_stands_out(cells[name], column(name)) for name in labels)
        or any(_is_off_the_scale(found, column(name)) for name, found in figures.items())
        or any(not any(map(_FORMULA.fullmatch, column(name))) for name in formulas)
    )


def _is_label(text: str) -> bool:
    is_short = len(text) <= _LONGEST_LABEL and len(text.split()) <= _MOST_WORDS
    return is_short and not re.search(r"[\d?？]", re.sub(r"\(n ?= ?\d+\)", "", text))


def _stands_out(label: str, column: list[str]) -> bool:
    """Whether the cells above are all numbered, all questions, or all much longer."""
    return all(re.search(r"[\d?？]", each) or len(each) > 2 * len(label) for each in column)


def _value(figure: re.Match[str]) -> float:
    return float(figure[1].replace(",", "."))


def _numbers(column: list[str]) -> list[float]:
    """The column's numbers, or none if it is mostly words."""
    numbers = [_value(found) for found in map(_FIGURE.fullmatch, column) if found]
    return numbers if 2 * len(numbers) > len(column) else []


def _is_worked_out(figure: re.Match[str], column: list[str]) -> bool:
    rounding = 10.0 ** -len(figure[2] or "") if figure[2] or figure[3] else 0
    results = _results(column, is_percentage=bool(figure[3])) if column else ()
    return any(abs(_value(figure) - each) <= rounding / 2 + 1e-9 for each in results)


def _results(column: list[str], *, is_percentage: bool) -> Iterator[float]:
    yield len(column)
    if numbers := _numbers(column):
        yield from (sum(numbers), fmean(numbers), median(numbers))
        yield from [100 * fmean(numbers)] * is_percentage
    elif len(answers := Counter(map(str.casefold, column))) <= min(3, len(column) - 1):
        for count in answers.values():
            yield from (count, count / len(column) * (100 if is_percentage else 1))


def _is_off_the_scale(figure: re.Match[str], column: list[str]) -> bool:
    """Whether a figure cannot be one more answer, as 2.33 among whole ratings cannot."""
    value, numbers = _value(figure), _numbers(column)
    if not numbers:
        return len(set(column)) < len(column) and not any(map(_FIGURE.fullmatch, column))
    top = max(numbers)
    is_between = bool(value % 1) and not any(each % 1 for each in numbers)
    is_beyond = value > _TOP_OF_A_SCALE or (top == 1 < value and 0 in numbers)
    is_sum = is_beyond and top < value and abs(value - sum(numbers)) < 1
    return len(numbers) > 2 and (is_between or is_sum or (bool(figure[3]) and top <= 1))
