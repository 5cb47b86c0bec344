"""Finds the part of a failed conversation that most likely holds the mistake.

The evidence is what reviewers wrote, and which wording neither the input nor any reply that
passed review has.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from curation.checks.pleasantries import is_pleasantry
from curation.checks.words import words_of
from curation.golden.cases.rewording import sentences_in
from curation.model.conversation import PLACEHOLDER, Message, Transcript

# With fewer good replies than this, most ordinary wording has not been seen yet.
_ENOUGH_REPLIES = 20
_STEM = 5
_FILLER = frozenset(
    words_of(
        "about after also although another anyway because been before could does from have here "
        "into just made more much never only reply said says should some something still than that "
        "their them then there they this very were what when which will with would wrong your"
    )
)
_SPEAKS_OF_THE_OPENING = re.compile(r"\b(opening|opens|first (sentence|line)|greeting)\b", re.I)
_REPORTED = re.compile(r"\b(?:says|said|claims|claimed) (?:it (?:is|was) )?(\w+)", re.I)
_TAKES_LEAVE = re.compile(r"\b(thanks?|bye|goodbye|that'?s all|that is all)\b", re.I)
_MAX_WORDS_IN_A_GOODBYE = 10
_ENDS_IN_A_NAME, _WORDS_BEFORE_A_NAME = re.compile(r"[,、，] ?<PERSON_\d+>\W*$"), 5


def _words(text: str) -> list[str]:
    return ["0" if any(map(str.isdecimal, w)) else w for w in words_of(PLACEHOLDER.sub("", text))]


def _telling(words: Iterable[str]) -> list[str]:
    return [word for word in words if len(word) > 3 and word not in _FILLER]


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _telling(_words(text.replace("_", " ")))}


@dataclass(frozen=True)
class UsualWording:
    """The words, and the pairs of words, of replies that passed review."""

    replies: int = 0
    words: frozenset[str] = frozenset()
    pairs: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def of(cls, replies: Sequence[str]) -> Self:
        sentences = [_words(each) for reply in replies for each in sentences_in(reply)]
        return cls(
            len(replies),
            frozenset(word for each in sentences for word in each),
            frozenset(pair for each in sentences for pair in pairwise(["", *each])),
        )

    @property
    def is_known(self) -> bool:
        return self.replies >= _ENOUGH_REPLIES


NO_USUAL_WORDING = UsualWording()


class Evidence:
    """What points to a mistake. `given` is the text that the assistant had to go on."""

    def __init__(self, given: str, remarks: Sequence[str], usual: UsualWording) -> None:
        self._given = UsualWording.of([given])
        self._remarks, self._usual = " ".join(remarks), usual
        self._remarked = _stems(self._remarks)

    def strangeness(self, sentence: str) -> float:
        """From 0 to 1, how little of the sentence the input and the good replies account for."""
        words, known = _words(sentence), (self._given, self._usual)
        new = [word for word in words if all(word not in each.words for each in known)]
        if not (words and self._usual.is_known):
            return len(_telling(new)) / max(1, len(_telling(words)))
        # Beside a name or a product from the input, a new pair of words is no surprise.
        pairs = [p for p in pairwise(["", *words]) if not any(map(self._is_from_the_input, p))]
        new_pairs = [pair for pair in pairs if all(pair not in each.pairs for each in known)]
        return (len(new) / len(words) + len(new_pairs) / max(1, len(pairs))) / 2

    def remarked(self, text: str) -> int:
        """How many of the text's words the reviewers used."""
        return len(_stems(text) & self._remarked)

    def suspects(self, reply: str) -> list[str]:
        """The reply's sentences, most suspect first. One that nothing points to is left out."""
        sentences = [each for each in sentences_in(reply) if not is_pleasantry(each)]
        scores = {each: self._suspicion(each) for each in sentences}
        if sentences and _SPEAKS_OF_THE_OPENING.search(self._remarks):
            scores[sentences[0]] += 1
        ranked = sorted(scores, key=lambda each: (scores[each], len(each)), reverse=True)
        return [each for each in ranked if scores[each] >= 0.1 and not self._only_greets(each)]

    def telling_words(self, reply: str, asked: str) -> list[str]:
        """The reply's words that a reviewer objected to, and that a good reply has no use for."""
        reported = {found.lower() for found in _REPORTED.findall(self._remarks)}
        named = set(_words(self._remarks)) - self._usual.words if self._usual.is_known else set()
        wanted = (reported | named) - set(_words(asked))
        said = " ".join(each for each in sentences_in(reply) if not is_pleasantry(each))
        return [word for word in dict.fromkeys(_telling(_words(said))) if word in wanted]

    def _only_greets(self, sentence: str) -> bool:
        """In any language, a few words and a name are a greeting, unless a reviewer used them."""
        by_name = _ENDS_IN_A_NAME.search(sentence) and len(_words(sentence)) <= _WORDS_BEFORE_A_NAME
        return bool(by_name) and not self.remarked(sentence)

    def _suspicion(self, sentence: str) -> float:
        unusual = " ".join(word for word in _words(sentence) if word not in self._usual.words)
        named = self.remarked(unusual) if self._usual.is_known else self._remarked_anew(sentence)
        return self.strangeness(sentence) + named + 0.1 * self.remarked(sentence)

    def _remarked_anew(self, sentence: str) -> int:
        return self.remarked(" ".join(w for w in _words(sentence) if w not in self._given.words))

    def _is_from_the_input(self, word: str) -> bool:
        return word in self._given.words and word not in self._usual.words


def likeliest_mistake(
    transcript: Transcript,
    replies: Sequence[int],
    failed: Sequence[str],
    remarks: Sequence[str],
    usual: UsualWording,
) -> int:
    """The reply to test when nobody marked one. Without evidence, it is the last that says much."""
    messages = transcript.messages
    given = [each.content for each in messages if each.role != "assistant"]
    evidence = Evidence(" ".join([*given, *(d.text for d in transcript.documents)]), remarks, usual)
    # Tone, grounding and privacy are faults of what was said, and not of what was done.
    may_be_a_call = "privacy" not in failed and (
        "policy" in failed or not {"tone", "grounded"} & set(failed)
    )

    def suspicion(index: int) -> tuple[float, int]:
        message = messages[index]
        strange = max(map(evidence.strangeness, sentences_in(message.content)), default=0.0)
        score = evidence.remarked(message.content) + 4 * strange * (strange > 0.3) * usual.is_known
        if may_be_a_call and (named := evidence.remarked(_calls_of(message))):
            # The words of a call come again in the reply that reports it, and the call was first.
            score = max(score, named + 0.5)
        is_idle = not message.content.strip() or (index and _takes_leave(messages[index - 1]))
        return score - 0.25 * bool(is_idle), index

    return max(replies, key=suspicion)


def _calls_of(message: Message) -> str:
    return " ".join(f"{c.function.name} {c.function.arguments}" for c in message.tool_calls)


def _takes_leave(message: Message) -> bool:
    is_short = len(words_of(message.content)) <= _MAX_WORDS_IN_A_GOODBYE
    says_bye = "?" not in message.content and _TAKES_LEAVE.search(message.content)
    return message.role == "user" and is_short and bool(says_bye)
