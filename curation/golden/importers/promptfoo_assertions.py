"""Turns promptfoo's assertions into checks. One that has no equal here is named as a gap."""

import csv
import re
from collections.abc import Callable
from typing import Any

from curation.errors import BadInput
from curation.golden.cases.call_drafts import Draft
from curation.golden.importers.answer_checks import escaped, figures_in
from curation.golden.importers.drafts import CaseDraft, Notes, is_blank, name_of
from curation.golden.importers.references import NotFollowed
from curation.golden.importers.yaml_files import as_written, parse_yaml
from curation.logs.files.json_values import as_text

_GRADED = ("llm-rubric", "g-eval", "model-graded-closedqa")
_FACTUAL = ("factuality", "model-graded-factuality")
_SIMILAR = ("similar", "similar:cosine")
_SCRIPTS = ("javascript", "python", "ruby", "webhook")
_AMOUNTS = {"latency": "max_latency_ms", "cost": "max_cost_usd"}
_USUAL_CLOSENESS = 0.75

# A cell that does not start with one of these is the very text that is expected.
_TYPES = (
    r"i?contains(?:-(?:all|any|html|json|sql|xml))?|is-(?:html|json|refusal|sql|xml|valid-[a-z-]+)"
    r"|(?:agent|llm|search)-rubric|(?:answer|conversation)-relevance|model-graded-[a-z]+"
    r"|context-(?:faithfulness|recall|relevance)|similar(?::(?:cosine|dot|euclidean))?"
    r"|trajectory:[a-z-]+|trace-(?:error-spans|span-[a-z]+)|perplexity(?:-score)?|[bg]leu|meteor"
    r"|rouge-n|levenshtein|classifier|cost|latency|equals|regex|starts-with|word-count|factuality"
    r"|finish-reason|g-eval|guardrails|moderation|pi|javascript|python|ruby|webhook|tool-call-f1"
    r"|skill-used|fn(?=:)|eval(?=:)|grade(?=:)"
)
_IN_A_CELL = re.compile(rf"(not-)?({_TYPES})(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?", re.DOTALL)
_SHORTHANDS = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}


def assertion_in(cell: str) -> dict[str, Any]:
    """The assertion in an `__expected` column."""
    if not (found := _IN_A_CELL.fullmatch(cell)):
        return {"type": "equals", "value": cell}
    kind = (found[1] or "") + _SHORTHANDS.get(found[2], found[2])
    threshold = float(found[3]) if found[3] else 0.8 if kind == "similar" else None
    return {"type": kind, "value": (found[4] or "").strip() or None, "threshold": threshold}


def add_assertion(
    draft: CaseDraft, assertion: Any, render: Callable[[Any], Any], notes: Notes
) -> None:
    """`render` fills in a value's variables and files, or raises `NotFollowed`."""
    if not isinstance(assertion, dict) or not isinstance(assertion.get("type"), str):
        draft.lacks("an assertion with no type")
        return
    kind = assertion["type"]
    name = f"the assertion {name_of(kind)}"
    if assertion.get("weight") == 0:
        notes.add(f"With a weight of 0, {name} decides nothing, and is left out", draft.place)
    elif assertion.get("transform"):
        draft.lacks(f"{name} with a transform")
    elif kind == "assert-set" and isinstance(assertion.get("assert"), list):
        note_threshold(assertion, draft, notes)
        for member in assertion["assert"]:
            add_assertion(draft, member, render, notes)
    elif not re.fullmatch(_TYPES, base := kind.removeprefix("not-")) or base in _SCRIPTS:
        draft.lacks(name)
    else:
        try:
            checks = _checks(kind, render(assertion.get("value")), assertion, draft, notes)
        except NotFollowed as cause:
            draft.lacks(f"{name} with {cause}")
            return
        if checks:
            draft.add_checks(name, *checks)
        else:
            draft.lacks(name)


def note_threshold(holder: dict[str, Any], draft: CaseDraft, notes: Notes) -> None:
    if holder.get("threshold") is not None:
        notes.add("A threshold on the score is left out, so every check must pass", draft.place)


def _checks(
    kind: str, value: Any, assertion: dict[str, Any], draft: CaseDraft, notes: Notes
) -> list[Draft]:
    threshold, base = assertion.get("threshold"), kind.removeprefix("not-")
    is_text = not is_blank(value) and not isinstance(value, dict | list)
    text = as_text(as_written(value))
    if kind in _AMOUNTS:
        return [{"type": _AMOUNTS[kind], "value": threshold}]
    if base == "is-refusal":
        return [{"type": "refusal" if kind == base else "no_refusal"}]
    if kind == "is-json":
        return [{"type": "valid_json"}, *([_schema(value)] if value else [])]
    if kind == "contains-json":
        notes.add("The assertion contains-json now needs the whole output to be JSON", draft.place)
        return [_schema(value or {"type": "object"})]
    if kind == "word-count":
        bounds = value if isinstance(value, dict) else {"min": value, "max": value}
        return [bounds | {"type": "length", "unit": "words"}]
    if kind == "equals" and isinstance(value, dict | list):
        draft.fields.setdefault("reference", value)
        return [{"type": "valid_json"}, _schema({"const": value})]
    if base in _GRADED:
        sentences = value if isinstance(value, list) else [text]
        opening = "" if kind == base else "Does not meet this: "
        return [{"type": "criterion", "value": opening + as_text(each)} for each in sentences]
    if kind in (*_SIMILAR, *_FACTUAL) and is_text and not draft.answers:
        return _near(kind, text, threshold, draft, notes)
    if re.fullmatch("i?contains-(all|any)", base) and not is_blank(value):
        return _on_several(kind, value)
    if not is_text:
        return []
    if kind == "equals":
        draft.fields.setdefault("reference", text)
    return _on_text(kind, text)


def _schema(given: Any) -> Draft:
    try:
        schema = parse_yaml(given, "") if isinstance(given, str) else given
    except BadInput:
        schema = None
    return {"type": "json_schema", "value": schema}


def _near(kind: str, text: str, threshold: Any, draft: CaseDraft, notes: Notes) -> list[Draft]:
    if draft.fields.setdefault("reference", text) != text:
        return []  # A case has one reference.
    if kind in _FACTUAL:
        draft.answers = [text]
        return [{"type": "criterion", "value": "Agrees with the facts of the reference"}]
    notes.add("The assertion similar became meaning, whose model gives other scores", draft.place)
    figures = (each for each in figures_in(text) if re.search(each["value"], text, re.IGNORECASE))
    return [
        {"type": "meaning", "min": _USUAL_CLOSENESS if threshold is None else threshold},
        *figures,
    ]


def _on_text(kind: str, text: str) -> list[Draft]:
    base = kind.removeprefix("not-")
    negation = "not_" * (kind != base)
    if base in ("contains", "icontains"):
        return [{"type": f"{negation}contains", "value": text} | _letter_case(base)]
    if kind == "equals":
        return [{"type": "contains", "value": text}, {"type": "length", "max": len(text)}]
    patterns = {"regex": text, "starts-with": f"^{escaped(text)}", "equals": f"^{escaped(text)}$"}
    return [{"type": f"{negation}regex", "value": patterns[base]}] if base in patterns else []


def _on_several(kind: str, value: Any) -> list[Draft]:
    if not isinstance(value, list):
        quoted = as_text(as_written(value)).replace("\n", " ").replace('\\"', '""')
        value = [each.strip() for each in next(csv.reader([quoted], skipinitialspace=True))]
    texts = [text for each in value if (text := as_text(as_written(each)))]
    base = kind.removeprefix("not-")
    is_negated, in_any_case = kind != base, _letter_case(base)
    if base.endswith("all") != is_negated:
        each_one = "not_contains" if is_negated else "contains"
        return [{"type": each_one, "value": text} | in_any_case for text in texts]
    if is_negated:
        together = "".join(rf"(?=[\s\S]*{escaped(text)})" for text in texts)
        return [{"type": "not_regex", "value": f"^{together}"} | in_any_case]
    return [{"type": "regex", "value": "|".join(map(escaped, texts))} | in_any_case]


def _letter_case(kind: str) -> Draft:
    return {"ignore_case": True} if kind.startswith("i") else {}
