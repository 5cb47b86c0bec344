"""Decides which column holds the question, the expected answer and the rest."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from curation.errors import BadInput
from curation.golden.case import Case
from curation.golden.importers.drafts import name_of
from curation.logs.field_lists import fields_found
from curation.logs.files.field_names import key_for, keys_named, plain_name, steps_of, usual

_RIGHT = "expected reference ideal gold golden correct ground_truth target true right desired"
_ANSWER = "answer answers output outputs response reply result completion text"

# Of each role's lists, the first that the file has a column for is used.
_NAMES: dict[str, tuple[tuple[str, ...], ...]] = {
    "input": (
        usual(
            "input inputs question questions query user_input user_question user_query prompt "
            "user_message user_prompt input_text question_text test_question test_input"
        ),
        usual(
            "messages instruction request problem utterance message customer_message turns "
            "conversation q frage pregunta pergunta domanda vraag 问题 質問 질문 вопрос"
        ),
    ),
    "reference": (
        usual(
            " ".join(f"{right}_{answer}" for right in _RIGHT.split() for answer in _ANSWER.split())
            + " reference expected target targets ideal gold ground_truth ground_truths truth "
            "gt_answer erwartete_antwort réponse_attendue respuesta_esperada 标准答案 参考答案"
        ),
        usual(
            "answer answers outputs antwort réponse respuesta resposta risposta antwoord 答案 回答"
        ),
    ),
    "id": (usual("id"), usual("case_id test_id test_case_id question_id qid query_id sample_id")),
    "documents": (
        usual("retrieval_context retrieved_contexts documents"),
        usual("contexts context"),
    ),
    "system": (usual("system_prompt system_message"),),
    "choices": (usual("choices"),),
    "description": (usual("description"), usual("comments"), usual("name")),
    "categories": (usual("categories category"),),
    "tags": (usual("tags tag"),),
    "metadata": (usual("metadata"), usual("additional_metadata")),
    "keywords": (usual("must_contain must_include expected_keywords required_keywords"),),
    "forbidden": (usual("must_not_contain must_not_include forbidden_keywords"),),
    "calls": (usual("expected_tools expected_tool_calls reference_tool_calls"),),
    "criteria": (
        usual(
            "criterion criteria rubric rubrics expectations expected_behavior expected_behaviour "
            "expected_outcome"
        ),
    ),
    # What these hold is another tool's code or set-up, without which the case is not the same.
    "unreadable": (usual("evaluators assertions scorers graders sandbox files setup scenario"),),
}
_CHECKING = ("expect", "checks", "contains", "not_contains", "regex")
_OWN = usual(" ".join([*Case.model_fields, *_CHECKING]))
_OWN_CHECKS = usual(" ".join(_CHECKING))
_EXPECTING = ("reference", "keywords", "forbidden", "calls", "criteria")
_IN_WORDS = {"input": "the question", "reference": "the expected answer"}


class ExpectsNothing(BadInput):
    """A file has no column that says what a reply must be."""


def _head(column: str) -> str:
    return plain_name(column.partition(".")[0])


def is_own_check(column: str) -> bool:
    return _head(column) in _OWN_CHECKS


def are_own(columns: Sequence[str]) -> bool:
    """Whether these are the fields of one of our own cases, in which no name is guessed at."""
    return all(_head(each) in _OWN for each in columns) and any(map(is_own_check, columns))


def is_whole_case(columns: Sequence[str]) -> bool:
    """Whether these include an id, an input and a check, under our own names."""
    return {"id", "input"} <= set(map(_head, columns)) and any(map(is_own_check, columns))


def _usual_columns(columns: Sequence[str], role: str) -> tuple[str, ...]:
    return next(filter(None, (keys_named(columns, names) for names in _NAMES[role])), ())


def look_like_a_case(columns: Sequence[str], named: Mapping[str, Sequence[str]]) -> bool:
    """Whether these are a table's header, or the fields of one case."""
    given = [each for role in ("input", "reference") for each in named.get(role, ())]
    if sum(map(bool, columns)) < 2 or any(key_for(columns, steps_of(g))[0] is None for g in given):
        return False
    heads = [each.partition(".")[0] for each in columns]
    asks = "input" in named or _usual_columns(heads, "input") or "scenario" in columns
    tells = "reference" in named or any(_usual_columns(heads, each) for each in (*_EXPECTING, "id"))
    return bool(asks and (tells or any(map(is_own_check, columns)) or "input" in named))


def choose_columns(
    columns: Sequence[str], named: Mapping[str, Sequence[str]], file: str, *, may_lack: bool
) -> dict[str, tuple[str, ...]]:
    """The columns of each role. With `may_lack`, a file that expects nothing is not refused."""
    chosen = {
        role: tuple(found for name in names for found in _named(columns, name, role, file))
        for role, names in named.items()
    }
    for role in _NAMES:
        free = [each for each in columns if not any(each in used for used in chosen.values())]
        chosen.setdefault(role, _usual_columns(free, role))
    # Beside Ragas's `contexts`, a plain `answer` is what the application said.
    if "reference" not in named and "contexts" in columns and chosen["reference"] == ("answer",):
        chosen["reference"] = ()
    has_fields = any(_head(each) == "input" and "." in each for each in columns)
    if not (chosen["input"] or has_fields or "scenario" in columns):
        raise _not_found("input", columns, file)
    if has_fields and "input" not in named:
        chosen["input"] = ()
    expects = any(chosen[role] for role in (*_EXPECTING, "unreadable"))
    others = [each for each in columns if not any(each in used for used in chosen.values())]
    if not (expects or any(map(is_own_check, columns)) or may_lack):
        raise _expects_nothing(columns, file, has_others=bool(others))
    _refuse_misspelt_checks(others, file)
    return chosen


def _named(columns: Sequence[str], name: str, role: str, file: str) -> tuple[str, ...]:
    """The column in each of its spellings, or the path itself if it leads into one."""
    key, rest = key_for(columns, steps_of(name))
    if key is None:
        raise BadInput(f"{file} has no column {name_of(name)} for {role}. {_listed(columns)}")
    if rest:
        return (name,)
    return (key,) if role == "input" else keys_named(columns, [plain_name(key)])


def _refuse_misspelt_checks(others: Iterable[str], file: str) -> None:
    for column in others:
        close = get_close_matches(_head(column), _OWN_CHECKS, 1, 0.8)
        if close and not is_own_check(column) and not _head(column).startswith("expected"):
            raise BadInput(
                f"{file}: the column {name_of(column)} looks like a misspelt "
                f"{_CHECKING[_OWN_CHECKS.index(close[0])]}. Fix its name, or skip the column.",
                hint=f"--map 'skip={name_of(column)}' does that.",
            )


def _not_found(role: str, columns: Sequence[str], file: str) -> BadInput:
    return BadInput(
        f"{file} has no column whose name shows that it is {_IN_WORDS[role]}. {_listed(columns)} "
        "Name the column to use.",
        hint=f"For instance: --map {role}=COLUMN.",
    )


def _expects_nothing(columns: Sequence[str], file: str, *, has_others: bool) -> BadInput:
    weaker = "count cases that check less, whose replies need only be on topic"
    if has_others:
        refusal = _not_found("reference", columns, file)
        hint = f"{refusal.hint} If there is none, --allow-weaker will {weaker}."
        return ExpectsNothing(str(refusal), hint=hint)
    return ExpectsNothing(
        f"{file} has questions, but no column for the expected answer. {_listed(columns)} "
        f"Add one named expected_output, or {weaker}.",
        hint="--allow-weaker does that.",
    )


def ambiguous(role: str, columns: Sequence[str], where: object) -> BadInput:
    return BadInput(
        f"{where}: {' and '.join(map(name_of, columns))} could each be "
        f"{_IN_WORDS.get(role, f'the {role}')}. Name the column to use.",
        hint=f"For instance: --map '{role}={name_of(columns[0])}'.",
    )


def _listed(columns: Sequence[str]) -> str:
    """Name the columns, unless they are the cells of a first row that is no header."""
    return fields_found([dict.fromkeys(columns, "")], is_table=True)
