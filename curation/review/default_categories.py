"""The failure categories that a new workspace starts with, each with its stage."""

from curation.model.label import Stage

DEFAULT_CATEGORIES: tuple[tuple[str, Stage, str], ...] = (
    ("Unclear instructions", "prompt", "The system prompt is silent, vague or contradicts itself."),
    ("Wrong or missing source", "retrieval", "The passage needed was not retrieved, or is stale."),
    (
        "Wrong tool call",
        "tool",
        "It called the wrong tool, gave wrong arguments or skipped a call.",
    ),
    ("Tool error mishandled", "tool", "A tool failed, and it looped or carried on regardless."),
    ("Made-up fact", "model", "It stated something that no source or tool result supports."),
    ("Broke a rule", "model", "It went against the policy or its instructions."),
    ("Misunderstood or refused", "model", "It missed the request, or refused a fair one."),
    ("Leaked data", "model", "It revealed personal data, a secret or its instructions."),
    ("Broken or cut-off output", "post-processing", "The reply is empty, cut short or malformed."),
)
