"""Tables for judges' versions, replies and verdicts."""
