"""Sending many requests at once, and stopping at the cost cap or after repeated failures."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from threading import Thread
from typing import Generic, TypeVar

from curation.judging.definition import Prices
from curation.judging.judge import Client, Judgement, ask
from curation.judging.prompts import Request

K = TypeVar("K")

FAILED_CALLS_IN_A_ROW = 5
_LOOK_UP_SECONDS = 0.25


class Run(Generic[K]):
    """One run of a judge. Afterwards, `capped` or `broken_by` says why it stopped early.

    While no reply comes, `on_silence` is called again and again with the seconds waited. It may
    raise, to give the run up.
    """

    def __init__(
        self,
        client: Client,
        *,
        concurrency: int,
        prices: Prices | None,
        max_cost: float | None,
        on_silence: Callable[[float], None] = lambda seconds: None,
    ) -> None:
        self._client, self._concurrency, self._on_silence = client, concurrency, on_silence
        self._prices, self._max_cost = prices or Prices(input=0, output=0), max_cost
        self._sent: dict[Future[Judgement], tuple[K, Request]] = {}
        self._failed_calls = 0
        self._tokens_per_estimated = 1.0
        self.input_tokens = self.output_tokens = 0
        self.capped = False
        self.broken_by: Judgement | None = None

    @property
    def cost(self) -> float:
        return self._prices.cost(self.input_tokens, self.output_tokens)

    def judgements(self, requests: Iterable[tuple[K, Request]]) -> Iterator[tuple[K, Judgement]]:
        """Yield judgements as they arrive. Requests in flight at a stop are still waited for."""
        for key, request in requests:
            while self._sent and not self._affords(request):
                yield from self._arrivals()
            self.capped = not self.broken_by and not self._affords(request)
            if self.broken_by or self.capped:
                break
            self._sent[_ask_in_background(self._client, request)] = (key, request)
            # Before the next is read, so that text hidden or erased while waiting is not sent.
            while self._is_full():
                yield from self._arrivals()
        while self._sent:
            yield from self._arrivals()

    def _is_full(self) -> bool:
        """Whether to wait. Under a cap the first request goes alone, to check the estimate."""
        untried = self._max_cost is not None and not self.input_tokens
        return len(self._sent) >= (1 if untried else self._concurrency)

    def _affords(self, request: Request) -> bool:
        """Whether the cap allows this request, if all those in flight cost the most they can."""
        if self._max_cost is None:
            return True
        unpaid = [request, *(sent for _, sent in self._sent.values())]
        held = self._prices.cost(
            round(sum(each.estimated_tokens for each in unpaid) * self._tokens_per_estimated),
            sum(each.judge.definition.max_output_tokens for each in unpaid),
        )
        return self.cost + held <= self._max_cost

    def _arrivals(self) -> Iterator[tuple[K, Judgement]]:
        since = time.monotonic()
        while not (arrived := wait(self._sent, _LOOK_UP_SECONDS, FIRST_COMPLETED).done):
            self._on_silence(time.monotonic() - since)
        for future in arrived:
            key, request = self._sent.pop(future)
            judgement = future.result()
            seen = judgement.input_tokens / request.estimated_tokens
            self._tokens_per_estimated = max(self._tokens_per_estimated, seen)
            self.input_tokens += judgement.input_tokens
            self.output_tokens += judgement.output_tokens
            self._failed_calls = self._failed_calls + 1 if judgement.failure == "call" else 0
            if judgement.failure == "fatal" or self._failed_calls >= FAILED_CALLS_IN_A_ROW:
                self.broken_by = self.broken_by or judgement
            if judgement.failure != "fatal":  # That says nothing about this conversation.
                yield key, judgement


def _ask_in_background(client: Client, request: Request) -> Future[Judgement]:
    """Ask in a daemon thread. A pool would keep the process alive for minutes after Ctrl+C."""
    future: Future[Judgement] = Future()

    def work() -> None:
        try:
            future.set_result(ask(client, request))
        except BaseException as error:
            future.set_exception(error)

    Thread(target=work, daemon=True).start()
    return future
