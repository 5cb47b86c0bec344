"""How one person sees a comparison: as left and right, and never as the sides a and b."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from curation.errors import BadInput
from curation.model.comparison import blinded_documents, blinded_messages, other_side, shared_tools
from curation.model.conversation import Conversation, Side
from curation.model.digests import keyed_digest
from curation.model.json_line import json_line
from curation.model.label import FirstFailure, LabelContent, Resolution, SpanNote
from curation.model.people import name_key
from curation.model.rubric import Rubric

_Content = TypeVar("_Content", bound=LabelContent)
_Step = TypeVar("_Step", FirstFailure, SpanNote)

LEFT, RIGHT = "left", "right"


def side_on_left(key: bytes, conversation_id: str, person: str) -> Side:
    """Toss a coin that falls the same way on every visit, and that no browser can work out."""
    toss = keyed_digest(key, "side on left", json_line([conversation_id, name_key(person)]))
    return "a" if int(toss[0], 16) % 2 else "b"


@dataclass(frozen=True, repr=False)
class Arrangement:
    """Translates between a stored comparison and what is on one person's screen."""

    rubric: Rubric
    comparison: Conversation
    left: Side

    @classmethod
    def of(
        cls, key: bytes, rubric: Rubric, conversation: Conversation, person: str
    ) -> "Arrangement | None":
        """None for a conversation that is no comparison, which is shown as it is stored."""
        if not conversation.is_comparison:
            return None
        return cls(rubric, conversation, side_on_left(key, conversation.id, person))

    def transcript_json(self) -> dict[str, Any]:
        """What is shared, then the left side, then the right. No order follows a and b."""
        documents = [
            each.model_dump(exclude_none=True) | place
            for side, place in self._places.items()
            for each in blinded_documents(self.comparison, side)
        ]
        tools = shared_tools(self.comparison)
        return {"messages": list(self._messages.values()), "documents": documents, "tools": tools}

    def shown_answer(self, question_key: str, answer: str) -> str:
        return self._names.get(answer, answer) if self._is_preference(question_key) else answer

    def shown_decision(self, decision: Resolution) -> Resolution:
        answer = self.shown_answer(decision.question, decision.answer)
        return decision.model_copy(update={"answer": answer})

    def shown_answers(self, answers: Mapping[str, str]) -> dict[str, str]:
        return {key: self.shown_answer(key, answer) for key, answer in answers.items()}

    def stored_answers(self, answers: Mapping[str, str]) -> dict[str, str]:
        sides = {name: side for side, name in self._names.items()}
        return {
            key: sides.get(answer, answer) if self._is_preference(key) else answer
            for key, answer in answers.items()
        }

    def shown(self, label: _Content) -> _Content:
        """A stored label as it is shown. A mark on a message that is not shown is left out."""
        places = {stored: shown for shown, stored in enumerate(self._messages)}
        answers = self.shown_answers(label.answers)
        return _moved(label, places.get).model_copy(update={"answers": answers, "shown_left": None})

    def stored(self, label: _Content) -> _Content:
        """A label from the card as it is stored."""
        if any(self._is_preference(k) and v in self._names for k, v in label.answers.items()):
            raise BadInput("A preference is sent as left, right or tie.")
        places = list(self._messages)

        def stored_place(shown: int) -> int:
            if shown >= len(places):
                raise BadInput("This comparison has no such message.")
            return places[shown]

        changes = {"answers": self.stored_answers(label.answers), "shown_left": self.left}
        return _moved(label, stored_place).model_copy(update=changes)

    @property
    def _names(self) -> dict[str, str]:
        return {self.left: LEFT, other_side(self.left): RIGHT}

    @property
    def _places(self) -> dict[Side | None, dict[str, str]]:
        return {None: {}, self.left: {"side": LEFT}, other_side(self.left): {"side": RIGHT}}

    @cached_property
    def _messages(self) -> dict[int, dict[str, Any]]:
        """The messages in the order in which they are shown, by their stored places."""
        return {
            at: message.as_json() | place
            for side, place in self._places.items()
            for at, message in blinded_messages(self.comparison, side).items()
        }

    def _is_preference(self, question_key: str) -> bool:
        question = self.rubric.question(question_key)
        return question is not None and question.is_preference


def _moved(label: _Content, place_of: Callable[[int], int | None]) -> _Content:
    def moved(step: _Step) -> _Step | None:
        place = place_of(step.message)
        return None if place is None else step.model_copy(update={"message": place})

    return label.model_copy(
        update={
            "first_failure": label.first_failure and moved(label.first_failure),
            "span_notes": tuple(filter(None, map(moved, label.span_notes))),
        }
    )
