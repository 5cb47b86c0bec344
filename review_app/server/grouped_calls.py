"""Runs the short calls of many reviewers in turn on one thread, with one commit for each group.

Threads would only wait for one another, at the write lock and at Python's own lock, and each call
would wait for the disk by itself. A call that arrives alone is a group of one, so none is delayed.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from starlette.responses import Response

from review_app.current_user import served_context

# Other writers wait while a group is open, so it takes no further call after this long.
_SECONDS_A_GROUP = 0.05

# A call's work in the database, which returns the function that then makes the response.
Work = Callable[[], Callable[[], Response]]


class _Waiting(NamedTuple):
    work: Work
    response: Future[Response | None]


_waiting = deque[_Waiting]()
_thread = ThreadPoolExecutor(1, thread_name_prefix="grouped-calls")


async def run_in_group(work: Work) -> Response | None:
    """Return the response once its group is on disk, or None if the call must be run again alone.

    So `work` must be safe to repeat, and must never call a model.
    """
    call = _Waiting(work, Future())
    call.response.set_running_or_notify_cancel()
    _waiting.append(call)
    _thread.submit(_run_group)
    return await asyncio.wrap_future(call.response)


def _run_group() -> None:
    if not _waiting:
        return
    calls, responders = list[_Waiting](), []
    try:
        with served_context().group_commit():
            ends = time.monotonic() + _SECONDS_A_GROUP
            while _waiting and (not calls or time.monotonic() < ends):
                calls.append(_waiting.popleft())
                responders.append(calls[-1].work())
    except Exception:
        # Run alone, each call succeeds or reports its own error. Those that still wait go as well,
        # or each would wait in turn for a database that is busy or down.
        while _waiting:
            calls.append(_waiting.popleft())
        for call in calls:
            call.response.set_result(None)
        return
    # Each answer wakes the event loop, which would then interrupt the making of the next.
    for call, made in zip(calls, list(map(_made_by, responders)), strict=True):
        if isinstance(made, Exception):
            call.response.set_exception(made)
        else:
            call.response.set_result(made)


def _made_by(respond: Callable[[], Response]) -> Response | Exception:
    try:
        return respond()
    except Exception as error:
        return error
