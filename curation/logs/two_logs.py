"""Joins the conversations of two logs by their ids, each pair into one comparison."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from curation.errors import BadInput
from curation.logs.files.records import Unreadable
from curation.logs.formats.two_replies import name_system, note_systems
from curation.logs.normalize.comparisons import compared
from curation.logs.normalize.conversations import ConversationDraft, LightConversation
from curation.model.comparison import SIDES, other_side
from curation.model.conversation import Rejection, Side
from curation.model.grouping import grouped

_Pair = dict[Side, LightConversation]


def paired(
    logs: Mapping[Side, Iterable[LightConversation | Rejection]],
    names: Mapping[Side, str],
    mapping: Mapping[str, str],
) -> Iterator[ConversationDraft | Rejection]:
    """Yield a comparison for each id that both logs have once, and reject every other record."""
    by_id: dict[Side, dict[str | None, list[LightConversation]]] = {}
    for side, results in logs.items():
        read = list(results)
        yield from (each for each in read if isinstance(each, Rejection))
        by_id[side] = grouped((x.id, x) for x in read if isinstance(x, LightConversation))
    pairs: dict[str | None, _Pair] = {}
    for side, found in by_id.items():
        for name, lights in found.items():
            if cause := _why_unpaired(name, lights, by_id[other_side(side)].get(name, [])):
                yield from (each.draft.entry.rejected(cause) for each in lights)
            else:
                pairs.setdefault(name, {})[side] = lights[0]
    if not pairs:
        raise BadInput(
            "No id is once in each of the two logs, so nothing can be compared. "
            "Say which field holds the id that both logs give to the same input.",
            hint="Use --map id=FIELD.",
        )
    # Deciding this for the whole logs gives a field the same name in every comparison.
    unequal = {key for pair in pairs.values() for key in _unequal_keys(pair)}
    for pair in pairs.values():
        try:
            draft = _comparison(pair, unequal)
        except Unreadable as error:
            yield pair["a"].draft.entry.rejected(error)
            continue
        systems = {x: name_system(_run(pair[x]), x, mapping, names[x]) for x in SIDES}
        note_systems(draft, systems, names)
        yield draft


def _why_unpaired(
    name: str | None, own: list[LightConversation], others: list[LightConversation]
) -> str | None:
    if name is None:
        return "it has no id by which to find it in the other log"
    if len(own) > 1 or len(others) > 1:
        return f"its id is repeated in {'this' if len(own) > 1 else 'the other'} log"
    if not others:
        return "its id is not in the other log"
    if any(each.messages[-1].side for each in (*own, *others)):
        return "it is a comparison already, in one of the logs"
    if len({each.subject for each in (*own, *others)} - {None}) > 1:
        # Erasure finds a conversation by one end user, so the other's text would stay.
        return "its id belongs to another end user in the other log"
    return None


def _unequal_keys(pair: _Pair) -> set[str]:
    a, b = (each.metadata for each in pair.values())
    return {key for key in a.keys() | b.keys() if a.get(key) != b.get(key)}


def _run(light: LightConversation) -> ConversationDraft:
    run: ConversationDraft = replace(light.draft, metadata=light.metadata)
    return run


def _comparison(pair: _Pair, unequal: set[str]) -> ConversationDraft:
    a, b = pair["a"], pair["b"]
    draft = compared({side: _run(each) for side, each in pair.items()}, unequal)
    time = max(filter(None, (a.timestamp, b.timestamp)), default=None)
    draft.id, draft.timestamp = a.id, time and time.isoformat()
    draft.thread, draft.subject = a.thread or b.thread, a.subject or b.subject
    draft.entry = a.draft.entry
    draft.entries = [entry for x in (a, b) for entry in x.draft.entries or [x.draft.entry]]
    return draft
