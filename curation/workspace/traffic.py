"""How the logged traffic is doing. It covers every conversation read, not only those stored."""

import secrets
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa

from curation.agreement.proportions import proportion
from curation.model.plurals import counted
from curation.model.progress import ReportProgress, unreported
from curation.model.redaction_settings import RedactionSettings
from curation.model.sampling import ReportRejection, unheeded
from curation.model.traffic import Period, SignalRate, TrafficReport, TrafficSlice
from curation.sampling.catalog import key_table
from curation.sampling.catalog_files import TRAFFIC, CatalogFiles
from curation.sampling.catalog_rows import Survey
from curation.sampling.scanning import Logs
from curation.sampling.traffic import commonest_models, signal_counts, spreads, traffic_rows
from curation.sampling.traffic_check import Check, check_traffic
from curation.workspace.context import Context, needs
from curation.workspace.events import record_event
from curation.workspace.populations import ScannedLogs, survey_for
from curation.workspace.refusing import erasures_kept_out
from curation.workspace.settings import redactor_for

MOST_PERIODS = 60
_MOST_UNREAD = 0.05


@dataclass(frozen=True)
class TrafficView:
    period: Period = "day"
    source: str = ""
    since: datetime | None = None
    until: datetime | None = None


@needs("curator")
def traffic_so_far(context: Context, view: TrafficView, unread: float = 0.0) -> TrafficReport:
    """Of all logs that were imported, drawn from or recorded in this workspace.

    `unread` is the share of the newest files' records that were rejected.
    """
    return _report(CatalogFiles(context.folder).traffic(), view, unread)


@needs("curator")
def record_traffic(
    context: Context,
    logs: Logs,
    *,
    on_rejection: ReportRejection = unheeded,
    progress: ReportProgress = unreported,
) -> float:
    """Add logs to the catalog, which holds no text, and return the share that was rejected."""
    survey = survey_for(context)
    scanned = ScannedLogs(logs, survey, lambda: context.redactor, on_rejection, progress)
    with closing(scanned.catalog), erasures_kept_out(context, survey.refused):
        scanned.record_traffic(CatalogFiles(context.folder))
        read = counted(scanned.catalog.records, "conversation")
        unread = _unread(scanned)
    with context.database.writing() as tx:
        record_event(context, tx, "import.traffic", logs.source, read)
    return unread


def traffic_in(
    logs: Logs,
    settings: RedactionSettings,
    view: TrafficView,
    *,
    on_rejection: ReportRejection = unheeded,
    progress: ReportProgress = unreported,
) -> TrafficReport:
    """Of these files alone. It needs no workspace, and keeps nothing."""
    survey = Survey(secrets.token_bytes(32))
    scanned = ScannedLogs(logs, survey, lambda: redactor_for(settings), on_rejection, progress)
    with closing(scanned.catalog):
        rows = scanned.traffic(seen=key_table(()))
        return _report(rows.read_all() if rows else TRAFFIC.empty_table(), view, _unread(scanned))


def _report(traffic: pa.Table, view: TrafficView, unread: float) -> TrafficReport:
    rows = traffic_rows(traffic, view.period, view.source, view.since, view.until)
    starts = sorted(rows["start"].dropna().unique())
    periods = {
        datetime.fromtimestamp(each, UTC): rows[rows["start"] == each]
        for each in starts[-MOST_PERIODS:]
    }
    check = check_traffic(rows, view.period)
    why = _why_unsure(check, unread)
    compared = [] if check.start is None else sorted({starts[0], check.start})
    return TrafficReport(
        outcome="cannot_tell" if why else check.outcome,
        why=why,
        period=view.period,
        without_time=int(rows["start"].isna().sum()),
        sources=sorted(filter(None, traffic["source"].unique().to_pylist())),
        overall=_slice(rows),
        periods=[_slice(each, start=start) for start, each in periods.items()],
        compared=[datetime.fromtimestamp(each, UTC) for each in compared],
        models=[_slice(rows[rows["model"] == name], model=name) for name in commonest_models(rows)],
        moves=check.moves,
    )


def _why_unsure(check: Check, unread: float) -> str | None:
    """A request that failed is the likeliest to have left a record that cannot be read."""
    if check.outcome == "steady" and unread > _MOST_UNREAD:
        return f"{unread:.0%} of the records in these files were rejected."
    return None if check.outcome == "rose" else check.why


def _unread(scanned: ScannedLogs) -> float:
    rejected = scanned.scan.rejected
    return rejected / (rejected + scanned.catalog.records) if rejected else 0.0


def _slice(
    rows: pd.DataFrame, *, start: datetime | None = None, model: str | None = None
) -> TrafficSlice:
    signals = {
        name: SignalRate(count=count, rate=proportion(count, len(rows), if_empty="None was read."))
        for name, count in signal_counts(rows).items()
    }
    return TrafficSlice(
        start=start, model=model, conversations=len(rows), signals=signals, amounts=spreads(rows)
    )
