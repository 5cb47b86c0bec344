"""Links tool results to their calls where the log has no ids for them."""

from itertools import groupby

from curation.logs.normalize.content import Turn


def linked(turns: list[Turn]) -> list[Turn]:
    """Give an id to each call that has none, and that id to its result."""
    latest: dict[str, str] = {}
    waiting: dict[str, str] = {}
    count = 0
    for kind, run in groupby(turns, lambda turn: bool(turn.get("tool_calls")) or turn["role"]):
        if kind is True:
            waiting = {}
            for turn in run:
                for call in turn["tool_calls"]:
                    count += 1
                    call["id"] = call["id"] or f"call_{count}"
                latest = {call["id"]: call["function"]["name"] for call in turn["tool_calls"]}
                waiting |= latest
        elif kind == "tool":
            results = list(run)
            # Parallel calls may be a message each. With fewer results, the earlier ones got none.
            if len(results) < len(waiting):
                waiting = {key: name for key, name in latest.items() if key in waiting} | waiting
            _link(results, waiting)
    return turns


def _link(results: list[Turn], waiting: dict[str, str]) -> None:
    """Results come back in any order, so those with an id or a tool's name choose first."""
    names = [result.pop("tool", None) or result.get("name") for result in results]
    for result in results:
        waiting.pop(result.get("tool_call_id") or "", None)
    for result, name in zip(results, names, strict=True):
        named = [key for key, each in waiting.items() if each == name]
        if named and not result.get("tool_call_id"):
            result["tool_call_id"] = named[0]
            del waiting[named[0]]
    for result in results:
        if waiting and not result.get("tool_call_id"):
            result["tool_call_id"] = next(iter(waiting))
            del waiting[result["tool_call_id"]]
