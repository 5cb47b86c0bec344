"""The child process in which `FunctionTarget` runs the application's function."""

import asyncio
import inspect
import json
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from pydantic_core import to_jsonable_python

from curation.user_code import load_member


def load_function(name: str) -> Any:
    function = load_member(name, current_folder="first")
    if not callable(function):
        raise TypeError(f"{name.rpartition(':')[2]} is not a function")
    return function


class NotText(TypeError):
    """The function streamed objects and not text, so we cannot join the pieces."""


def final_result(returned: Any, wait: Callable[[Any], Any]) -> Any:
    """A function's result, awaited if it is async and joined if it is a stream."""

    async def gathered(pending: Any) -> Any:
        result = await pending if inspect.isawaitable(pending) else pending
        if isinstance(result, AsyncIterator):
            return iter([piece async for piece in result])
        return result

    if inspect.isawaitable(returned) or isinstance(returned, AsyncIterator):
        returned = wait(gathered(returned))
    if not isinstance(returned, Iterator):
        return returned
    pieces = [piece for piece in returned if piece is not None]
    if not all(isinstance(piece, str) for piece in pieces):
        raise NotText("the function yielded pieces that are not text")
    return "".join(pieces)


def reply_of(
    function: Callable[[Any], Any], given: Any, loop: asyncio.AbstractEventLoop
) -> dict[str, Any]:
    """Call the function. Async ones share one loop, because their clients are tied to it."""

    async def awaited(pending: Any) -> tuple[Any, BaseException | None]:
        try:
            return await pending, None
        except BaseException as error:  # SystemExit would stop the loop for every other call.
            return None, error

    def wait(pending: Any) -> Any:
        result, raised = asyncio.run_coroutine_threadsafe(awaited(pending), loop).result()
        if raised:
            raise raised
        return result

    try:
        returned = final_result(function(given), wait)
    except NotText as fault:
        return {"cause": str(fault)}
    except BaseException as error:
        cause = f"the function raised {type(error).__name__}"
        passing = isinstance(error, ConnectionError)
        return {"cause": cause, "message": str(error), "passing": passing}
    try:
        return {"returned": to_jsonable_python(returned)}
    except Exception:
        return {"cause": f"the function returned {type(returned).__name__}, which is not JSON"}


def serve(name: str) -> None:
    # The pipes move aside, so that whatever the function prints goes to standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sending, loop = threading.Lock(), asyncio.new_event_loop()

    def send(number: int, reply: dict[str, Any]) -> None:
        with sending:
            replies.write(json.dumps([number, reply]).encode() + b"\n")
            replies.flush()

    def answer(function: Callable[[Any], Any], number: int, given: Any) -> None:
        send(number, reply_of(function, given, loop))

    try:
        function = load_function(name)
    except (Exception, SystemExit) as error:
        send(0, {"cause": f"{type(error).__name__}: {error}"})
        return
    send(0, {})
    threading.Thread(target=loop.run_forever, daemon=True).start()
    for line in requests:
        threading.Thread(target=answer, args=[function, *json.loads(line)], daemon=True).start()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no second traceback.
    serve(sys.argv[1])
    # A thread that still hangs must not keep this process alive after the gate has gone.
    leaving = threading.Timer(1, os._exit, [0])
    leaving.daemon = True
    leaving.start()
