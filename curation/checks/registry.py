"""The list of check kinds. To register a new kind, add its class to `AnyCheck`."""

from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, Field

from curation.checks.base import Check
from curation.checks.kinds.actions import Actions
from curation.checks.kinds.ceiling import Ceiling
from curation.checks.kinds.citations import Citations
from curation.checks.kinds.claims import NotClaims
from curation.checks.kinds.contains import Contains
from curation.checks.kinds.criterion import Criterion
from curation.checks.kinds.fields import Fields
from curation.checks.kinds.json_schema import JsonSchema
from curation.checks.kinds.judge import JudgeCheck
from curation.checks.kinds.language import Language
from curation.checks.kinds.length import Length
from curation.checks.kinds.meaning import Meaning, OnTopic
from curation.checks.kinds.no_personal_data import NoPersonalData
from curation.checks.kinds.no_prompt_leak import NoPromptLeak
from curation.checks.kinds.on_task import OnTask
from curation.checks.kinds.only_calls import OnlyCalls
from curation.checks.kinds.python_function import PythonCheck
from curation.checks.kinds.refusal import Refusal
from curation.checks.kinds.regex import Regex
from curation.checks.kinds.retrieval import Retrieval
from curation.checks.kinds.similarity import Similarity
from curation.checks.kinds.tool_use import ToolUse
from curation.checks.kinds.valid_json import ValidJson

# The published JSON Schemas list the kinds in this order.
AnyCheck = (
    Contains
    | Regex
    | Length
    | Refusal
    | Language
    | Similarity
    | Meaning
    | OnTopic
    | NotClaims
    | Fields
    | ValidJson
    | JsonSchema
    | NoPersonalData
    | NoPromptLeak
    | Citations
    | Retrieval
    | ToolUse
    | Actions
    | OnTask
    | OnlyCalls
    | Ceiling
    | Criterion
    | JudgeCheck
    | PythonCheck
)
KIND_BY_TYPE: dict[str, type[Check]] = {
    name: kind for kind in get_args(AnyCheck) for name in kind.types
}

# Menus offer the most used kinds first, and then all the others.
_COMMONEST = (Contains, NotClaims, ToolUse, Meaning, OnTopic, Refusal, NoPersonalData, NoPromptLeak)
_MENU: tuple[type[Check], ...] = (
    Criterion,
    *_COMMONEST,
    Citations,
    Length,
    Language,
    Regex,
    ValidJson,
)
TITLES: dict[str, str] = {
    name: traits.title
    for kind in (*_MENU, *get_args(AnyCheck))
    for name, traits in kind.types.items()
}


def _has_known_types(checks: Any) -> Any:
    # pydantic's own message would quote the unknown type, which may be any text.
    for number, check in enumerate(checks if isinstance(checks, list | tuple) else (), 1):
        if isinstance(check, dict) and str(check.get("type")) not in KIND_BY_TYPE:
            raise ValueError(f"check {number} needs a type among {', '.join(KIND_BY_TYPE)}")
    return checks


Checks = Annotated[
    tuple[Annotated[AnyCheck, Field(discriminator="type")], ...], BeforeValidator(_has_known_types)
]


def parse_check(written: dict[str, Any]) -> Check:
    """Validate one check of a known type, or raise a `BadInput` that says what is wrong."""
    return KIND_BY_TYPE[written["type"]].checked(written, where="Check")
