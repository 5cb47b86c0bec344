"""Tools that failed, and models that call one over and over."""

import re
from collections import Counter
from collections.abc import Sequence

CALLS_IN_A_LOOP = 3

_OPENING_LENGTH = 200
_FAILED = re.compile(
    r"""\s*(?:\w*(?:error|exception)\s*(?::|\(|$)|error\b|traceback \(most recent|failed to\b)"""
    r"""|\s*\{\s*["']errors?["']\s*:(?!\s*(?:null|none|false|0\b|""|''|\[\s*\]|\{\s*\}))"""
    r"""|\s*\{[^{]*?["'](?:status["']\s*:\s*["'](?:error|fail)|(?:success|ok)["']\s*:\s*false)""",
    re.IGNORECASE,
)


def is_tool_error(result: str) -> bool:
    """Whether a tool's result opens the way that errors do, in words or as JSON."""
    return bool(_FAILED.match(result[:_OPENING_LENGTH]))


def has_tool_loop(calls: Sequence[tuple[str, str]]) -> bool:
    """Whether one tool was called three times with the same arguments, which follow its name."""
    if len(calls) < CALLS_IN_A_LOOP:
        return False
    same = Counter((name, "".join(arguments.split())) for name, arguments in calls)
    return max(same.values()) >= CALLS_IN_A_LOOP
