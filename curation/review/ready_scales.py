"""Common scales, as the fields of a question that needs only its wording and key."""

from typing import Any

from curation.model.question_kinds.scale import Scale


def _scale(*options: str, passing_from: str) -> dict[str, Any]:
    passing = options[options.index(passing_from) :]
    return {"kind": Scale.name, "options": options, "passing": passing}


READY_SCALES = {
    "Bad, acceptable, good": _scale("bad", "acceptable", "good", passing_from="acceptable"),
    "No, partly, fully": _scale("no", "partly", "fully", passing_from="fully"),
    "1 to 5": _scale("1", "2", "3", "4", "5", passing_from="4")
    | {"option_labels": {"1": "Very poor", "3": "Fair", "5": "Very good"}},
    "0 to 10": _scale(*map(str, range(11)), passing_from="7"),
    "Disagree to agree": _scale(
        "strongly disagree", "disagree", "neutral", "agree", "strongly agree", passing_from="agree"
    ),
    "Severity": _scale("critical", "major", "minor", "none", passing_from="minor"),
}
