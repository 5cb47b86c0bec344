"""Separates a model's reasoning, such as a leading `<think>` block, from its answer."""

import re
from typing import Any

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_LEADING = re.compile(
    rf"\A(?:[\s\ufeff\u200b]*(?:<({_TAG})>.*?(?:</\1>|\Z)|\[THINK\].*?(?:\[/THINK\]|\Z)"
    r"|◁think▷.*?(?:◁/think▷|\Z))\s*)+",
    re.DOTALL | re.IGNORECASE,
)
# OpenAI's open models write channels, of which the final one is the answer.
_CHANNELS = re.compile(
    r"\A\s*<\|(?=start\||channel\|)(?:.*channel\|>final[^\n]{0,40}?<\|message\|>|.*)"
    r"|<\|(?:return|end)\|>\s*\Z",
    re.DOTALL,
)
# Some templates write the opening tag into the prompt, so the reply has only the closing one.
_CLOSING = re.compile(r"</think>", re.IGNORECASE)
_AS_A_TEMPLATE_CLOSES = re.compile(r"\n</think>(?:\r?\n){2}")


def may_hold_reasoning(text: str) -> bool:
    return "<" in text or "◁" in text or ("[" in text and "[think]" in text.lower())


def split_answer(text: str) -> tuple[str, str]:
    """Return the answer, and any text before it that is probably but not surely reasoning."""
    answer = _after_blocks(text)
    closing = _CLOSING.search(answer)
    if not closing or "<think>" in (before := answer[: closing.start()]).lower():
        return answer, ""
    is_sure = _AS_A_TEMPLATE_CLOSES.match(answer, max(0, closing.start() - 1))
    return answer[closing.end() :].lstrip(), "" if is_sure else before


def without_reasoning(value: Any) -> Any:
    """Remove leading reasoning from every string in an application's own JSON."""
    if isinstance(value, dict):
        return {key: without_reasoning(each) for key, each in value.items()}
    if isinstance(value, list):
        return [without_reasoning(each) for each in value]
    return _after_blocks(value) if isinstance(value, str) and may_hold_reasoning(value) else value


def _after_blocks(text: str) -> str:
    return _CHANNELS.sub("", text) if "<|channel|>" in text else _LEADING.sub("", text)
