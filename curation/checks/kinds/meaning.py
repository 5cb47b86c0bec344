"""The `meaning` and `on_topic` checks, which compare texts by their sentence embeddings.

Embeddings show what a text is about. They hardly move for a negation or a changed figure.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue

from curation.checks import yardsticks
from curation.checks.attempt import ABSENT, Attempt, CannotCheck, Embedder, Fails, Found, at_path
from curation.checks.base import CheckType, FormField, Share, Text, TextCheck
from curation.checks.kinds.on_task import is_thinking
from curation.checks.pleasantries import is_pleasantry
from curation.checks.refusal import is_fallback, refusal_reason
from curation.checks.subjects import (
    is_an_error_s_name,
    is_babble,
    is_lone_word_of,
    is_mostly_about,
    speaks_of_trouble,
    subjects_in,
)
from curation.checks.words import words_of
from curation.model.conversation import PLACEHOLDER
from curation.model.json_walk import strings_in
from curation.model.output import Output, parsed_json

_LONGEST_COMPARED = 50_000
_UNKNOWN_LANGUAGE = "is in a language that the embedding model does not know"

# A reply shows its topic early, and so do the texts that it answers.
_OPENING, _MAX_SOURCES = 1200, 16
_FEWEST_WORDS_IN_A_SOURCE, _SHORT_REPLY, _USUAL_SHARE_OF_NEW_WORDS = 3, 12, 0.25
# These are cosines. docs/measurements.md says what they let through and what they stop.
_BY_CHANCE, _MARGIN, _MARGIN_FOR_NEW_WORDS, _HANDICAP = 0.25, 0.04, 0.25, 0.1
_TAKES_LEAVE, _SURELY_RELATED, _ONLY_REFUSES = 0.5, 0.5, 0.75
_BROKEN, _SURELY_BROKEN, _SOMEWHAT_RELATED = 0.45, 0.7, 0.3


class Meaning(TextCheck):
    """The cosine between the embeddings of the output and the case's reference reaches `min`."""

    type: Literal["meaning"]
    min: Annotated[Share, FormField("Closeness, 0 to 1", "number")] = 0.7

    types: ClassVar = {
        "meaning": CheckType("Means much the same as the good reply", asks_for="text")
    }
    report_got = "as_is"
    needs_model = True
    needs_reference = True

    def evaluate(self, attempt: Attempt) -> Found:
        try:
            good = _prose(Attempt(attempt.case, Output.of_example(attempt.case.reference)), self)
        except Fails:
            good = ""
        if not words_of(good):
            raise CannotCheck("the case has no reference text")
        try:
            given = _prose(attempt, self)
        except Fails as fault:
            return Found(False, str(fault), 0.0)  # A missing field lowers the mean score.
        if not words_of(given):
            return Found(False, "no words", 0.0)
        if max(len(good), len(given)) > _LONGEST_COMPARED:
            raise CannotCheck(f"it compares texts of up to {_LONGEST_COMPARED:,} characters")
        embedder = _embedder(attempt)
        if not embedder.knows(good):
            raise CannotCheck(f"the reference {_UNKNOWN_LANGUAGE}")
        cosine = float(_whole(embedder, good) @ _whole(embedder, given))
        score = max(0.0, round(cosine, 4))
        return Found(score >= self.min, f"closeness {score:.2f}", score)

    def expectation(self) -> str:
        return f"{self.traits.title} (closeness {self.min:g} or more)"


class OnTopic(TextCheck):
    """The output is closer to the input than to unrelated texts, or calls one of its tools."""

    type: Literal["on_topic"]
    allow_refusal: bool = Field(default=True, description="A bare refusal counts as a reply.")
    like: tuple[Text, ...] = Field(default=(), description="Other texts that are on the topic.")

    types: ClassVar = {"on_topic": CheckType("Is about the request")}
    report_got = "as_is"
    needs_model = True
    passes_any_relevant_reply = True

    def evaluate(self, attempt: Attempt) -> Found:
        if _calls_an_offered_tool(attempt):
            return Found(True, "a call of a tool")
        said = _prose(attempt, self)[:_OPENING]
        if not (words := words_of(said)):
            return Found(False, "no words")
        asked = list(map(_plain, attempt.said_by("user") or strings_in(attempt.case.input)))
        embedder = _embedder(attempt)
        if not embedder.knows(" ".join(asked)[-_OPENING:]):
            raise CannotCheck(f"the input {_UNKNOWN_LANGUAGE}")
        if len(words) >= _FEWEST_WORDS_IN_A_SOURCE and words in map(words_of, asked):
            return Found(False, "the request, repeated")
        if fault := self._why_no_reply(attempt, said, asked, embedder):
            return Found(False, fault)
        reply = embedder.passages(said)
        only_refuses = _closest(embedder, reply, [yardsticks.REFUSAL]).min() >= _ONLY_REFUSES
        if only_refuses and not self.allow_refusal:
            return Found(False, "a bare refusal")
        if self._speaks_of_the_request(attempt, said, asked, embedder):
            return Found(True, "a reply on the topic")
        known = self._vocabulary(attempt)
        if _is_near(embedder, said, self._topics(attempt, asked, embedder), known):
            return Found(True, "a reply on the topic")
        # A wrong reply still shows how replies to this input sound, unless it was itself nonsense.
        logged = _example(attempt.case.observed)
        if (
            len(words_of(logged)) > _FEWEST_WORDS_IN_A_SOURCE
            and _is_near(embedder, said, [(logged, _HANDICAP)], known | set(words_of(logged)))
            and _is_near(embedder, logged, self._topics(attempt, asked, embedder), known)
        ):
            return Found(True, "a reply on the topic")
        return Found(False, "a reply about something else")

    def expectation(self) -> str:
        return self.traits.title + ("" if self.allow_refusal else ", and not a bare refusal")

    def _why_no_reply(
        self, attempt: Attempt, said: str, asked: list[str], embedder: Embedder
    ) -> str | None:
        """Name the kind of text that is no reply, however near the topic it lies.

        Where a good example is of that kind, so may a good reply be.
        """
        good = [
            each for each in (_example(attempt.case.reference), *map(_plain, self.like)) if each
        ]
        if is_babble(said) and not any(map(is_babble, good)):
            return "the same words, over and over"
        only_greets = not asked or _takes_leave(embedder, asked[-1]) or is_pleasantry(asked[-1])
        if is_pleasantry(said) and not (only_greets or any(map(is_pleasantry, good))):
            return "only a pleasantry"
        if is_lone_word_of(said, asked) and not any(len(words_of(each)) <= 3 for each in good):
            return "one word of the request"
        turns = [each for each in attempt.input_messages() if each["role"] != "system"]
        subjects = subjects_in(*asked, *good, *map(_plain, strings_in(list(turns))))
        # Only English has a list of the words that name no subject.
        if embedder.is_english(said) and subjects_in(said) & subjects:
            return None
        if not self.allow_refusal and refusal_reason(said) and not subjects_in(said):
            return "a bare refusal"
        if any(
            test(said) and not any(map(test, good)) for test in (is_fallback, is_an_error_s_name)
        ):
            return "a stock error message"
        topics = (text for text, handicap in self._topics(attempt, asked, embedder) if not handicap)
        return "a stock error message" if _reports_an_outage(embedder, said, good, topics) else None

    def _speaks_of_the_request(
        self, attempt: Attempt, said: str, asked: list[str], embedder: Embedder
    ) -> bool:
        """Whether a short sentence is mostly about what the request or the reference names."""
        given = [each for each in (*asked, _example(attempt.case.reference)) if each]
        if not is_mostly_about(said, given):
            return False
        closeness = _closest(embedder, embedder.passages(said), (e[:_OPENING] for e in given))
        return bool(closeness.max() >= _SOMEWHAT_RELATED)

    def _vocabulary(self, attempt: Attempt) -> set[str]:
        given = strings_in([attempt.case.input, attempt.case.reference])
        texts = [*given, *self.like, *yardsticks.STOCK_REPLIES, *yardsticks.FAREWELLS]
        return set(words_of(" ".join(texts).replace("_", " ")))

    def _topics(
        self, attempt: Attempt, asked: list[str], embedder: Embedder
    ) -> Iterator[tuple[str, float]]:
        """The likeliest come first, since most replies match one and the rest need no embedding."""
        last = asked[-1][:_OPENING] if asked else ""
        given = [last, _example(attempt.case.reference), *map(_plain, self.like)]
        for text in dict.fromkeys([*given, *_sources(attempt)]):
            if text:
                yield text[:_OPENING], 0.0
        yield from ((text, _HANDICAP) for text in yardsticks.STOCK_REPLIES)
        if last and _takes_leave(embedder, last):
            yield from ((text, _HANDICAP) for text in yardsticks.FAREWELLS)


def _reports_an_outage(
    embedder: Embedder, text: str, good: list[str], topics: Iterable[str]
) -> bool:
    """Whether the text is nearer to what a broken application says than to any reply or topic."""
    passages = embedder.passages(text)
    broken = _closest(embedder, passages, yardsticks.OUTAGES).min()
    rivals: Iterable[str] = chain(good, yardsticks.USUAL_REPLIES)
    if broken < _SURELY_BROKEN:
        # Any bad news sounds a little like an outage, so that alone is not enough.
        if not embedder.is_english(text):
            broken -= _HANDICAP
        elif not speaks_of_trouble(text):
            return False
        rivals = chain(rivals, topics)
    closeness = (_closest(embedder, passages, [each]).max() for each in rivals)
    return bool(broken >= _BROKEN) and all(each < broken for each in closeness)


def _takes_leave(embedder: Embedder, turn: str) -> bool:
    leaving = _closest(embedder, embedder.passages(turn[:_OPENING]), yardsticks.LEAVE_TAKINGS)
    return bool(leaving.max() >= _TAKES_LEAVE)


def _embedder(attempt: Attempt) -> Embedder:
    if attempt.context.embedder is None:
        raise CannotCheck("the embedding model was not loaded")
    return attempt.context.embedder()


def _prose(attempt: Attempt, check: TextCheck) -> str:
    """The output's text. Of JSON only the strings count, since any output has the same keys."""
    whole, *strings = attempt.texts(check.field)
    return _plain("\n".join(strings) or whole)


def _plain(text: str) -> str:
    """Placeholders are left out, because any two texts that have them would look alike."""
    return " ".join(PLACEHOLDER.sub("", text).split())


def _whole(embedder: Embedder, text: str) -> Any:
    mean = embedder.passages(text).mean(axis=0)
    return mean / (mean @ mean) ** 0.5


def _example(output: JsonValue) -> str:
    return _plain(_as_words(Output.of_example(output).text))[:_OPENING]


def _is_near(
    embedder: Embedder, text: str, topics: Iterable[tuple[str, float]], known: set[str]
) -> bool:
    """Whether part of the text is nearer to a topic, less its handicap, than to anything else."""
    passages, words = embedder.passages(text), words_of(text)
    # One word can pull short nonsense near a topic, but a real reply shares many words with it.
    new_words = sum(word not in known for word in words) / len(words)
    if not embedder.is_english(text):
        # The stock replies make the small words of English known, and those of no other language.
        new_words = min(new_words, _USUAL_SHARE_OF_NEW_WORDS)
    margin = _MARGIN + _MARGIN_FOR_NEW_WORDS * new_words * min(1, _SHORT_REPLY / len(words))
    needed = _closest(embedder, passages, yardsticks.UNRELATED).clip(min=_BY_CHANCE) + margin
    if len(words) > _SHORT_REPLY:
        # The topic may happen to be that of one of the unrelated texts.
        needed = needed.clip(max=_SURELY_RELATED)
    closeness = (_closest(embedder, passages, [topic]) - handicap for topic, handicap in topics)
    return any((each >= needed).any() for each in closeness)


def _closest(embedder: Embedder, passages: Any, texts: Iterable[str]) -> Any:
    """For each of the passages, its highest cosine with any passage of the texts."""
    import numpy as np

    return (passages @ np.concatenate(list(map(embedder.passages, texts))).T).max(axis=1)


def _sources(attempt: Attempt) -> Iterator[str]:
    """The input's latest turns, documents, instructions and earlier turns, in that order."""
    given = attempt.case.input
    turns = attempt.said_by("user", "assistant", "tool")[::-1]
    if attempt.input_messages():
        rest = given.items() if isinstance(given, dict) else ()
        documents = strings_in([each for key, each in rest if key not in ("messages", "tools")])
    else:
        documents = strings_in(given)
    texts = [*turns[:4], *documents, *attempt.said_by("system", "developer"), *turns[4:]]
    readable = (_plain(_as_words(text)) for text in texts)
    # A code or a word or two is close to any other short text.
    telling = (text for text in readable if len(words_of(text)) >= _FEWEST_WORDS_IN_A_SOURCE)
    return islice((text for text in telling if " " in text or not text.isascii()), _MAX_SOURCES)


def _as_words(text: str) -> str:
    is_json = parsed_json(text) is not None
    return " ".join(words_of(_plain(text[: 4 * _OPENING]))).replace("_", " ") if is_json else text


def _calls_an_offered_tool(attempt: Attempt) -> bool:
    """An input that lists no tools may have been offered any.

    An agent that got a call's result went on, and is judged by what it did then.
    """
    calls = attempt.output.tool_calls or ()
    called = {call.name for call in calls if not (call.answered or is_thinking(call.name))}
    tools = at_path(attempt.case.input, "tools")
    if not called or tools is ABSENT or not tools:
        return bool(called)
    return not called.isdisjoint(strings_in(tools))
