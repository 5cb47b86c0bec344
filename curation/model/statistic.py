"""A statistic, which has a confidence interval or says why it has no value."""

from pydantic import FiniteFloat

from curation.model.record import Record


class Estimate(Record):
    """A value with its 95% confidence interval."""

    value: FiniteFloat
    low: FiniteFloat
    high: FiniteFloat


class Undefined(Record):
    value: None = None
    why: str


Statistic = Estimate | Undefined
