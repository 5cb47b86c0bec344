"""Logs tracebacks without their error messages, which may quote unredacted text."""

import logging
import traceback
from typing import Any

from curation.errors import GoldsiftError

# These messages are about code, or were written to be shown.
_SAFE_TO_QUOTE = (GoldsiftError, AttributeError, ImportError, NameError, TypeError)


def keep_text_out_of_log() -> None:
    make_record = logging.getLogRecordFactory()

    def make_quiet_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if record.exc_info and record.exc_info[1]:
            record.exc_text, record.exc_info = where_it_failed(record.exc_info[1]), None
        return record

    logging.setLogRecordFactory(make_quiet_record)


def where_it_failed(error: BaseException) -> str:
    message = f": {error}" if isinstance(error, _SAFE_TO_QUOTE) else ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{frames}{type(error).__name__}{message}"
