"""What a column's name says about it: whose answers it holds, to which question, or none."""

import re
from collections.abc import Sequence
from functools import lru_cache

from curation.logs.files.field_names import plain_name, usual

Words = tuple[str, ...]

ITEM_NAMES = usual(
    "item_id item id conversation_id trace_id sample_id example_id case_id task_id record_id "
    "response_id uuid uid"
)
# These say that a column holds ids only if it is the first.
FIRST_COLUMN_NAMES = usual(
    "task case sample example conversation trace subject unit record row index idx key no nr "
    "number # ticket Unnamed:0 column1"
)
RATER_NAMES = usual(
    "rater annotator reviewer labeler labeller coder grader evaluator worker assessor rater_id "
    "annotator_id reviewer_id labeler_id labeller_id coder_id evaluator_id worker_id rater_name "
    "annotator_name reviewer_name annotator_email labeled_by labelled_by annotated_by reviewed_by "
    "rated_by graded_by completed_by your_name judge judge_id judge_name judge_model"
)
QUESTION_NAMES = usual("question question_key criterion criteria dimension metric aspect trait")
# These name the question only if one item has several of them.
LOOSE_QUESTION_NAMES = usual("question_id question_name name key task rubric")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ANSWER = _set(
    "answer answers label labels score scores rating ratings verdict vote grade annotation "
    "annotations judgment judgement decision value choice result"
)
_NOTE = _set(
    "note notes comment comments remark remarks critique rationale explanation justification "
    "reason reasons reasoning why"
)
_PERSON = _set(
    "rater annotator reviewer labeler labeller coder grader evaluator worker assessor expert human "
    "sme manual"
)
_MACHINE = _set(
    "judge llm ai gpt chatgpt model auto automatic machine predicted prediction pred claude gemini "
    "llama mistral qwen deepseek sonnet opus haiku"
)
# Worked out from the raters' answers, so they would inflate agreement if they counted as one.
_DERIVED = _set(
    "consensus final gold golden majority adjudicated adjudication adjudicator resolved resolution "
    "agreed agree agreement disagree disagreement match same diff difference total totals sum mean "
    "avg average median kappa truth expected tiebreak tiebreaker"
)
_ABOUT_THE_ITEM = _set(
    "id ids uuid prompt input output response reply completion text message messages conversation "
    "question query context document reference source url link file image topic category domain "
    "type split set batch round turn version variant system status language lang locale time "
    "timestamp date at seconds duration latency tokens cost count length index row column unnamed "
    "email name user customer confidence difficulty history transcript channel group team"
)
_CRITERION = re.compile(
    r"\w+(ness|ility)|(in|un|ir|non)?(accura|correct|relevan|help|faithful|ground|coheren|fluen|"
    r"consisten|complet|concis|safe|harm|toxic|hallucinat|factual|qualit|clarit|useful|polite|"
    r"empath|complian|adheren|resolv|success|appropriat|valid|refus|escalat|satisf|prefer|verbos|"
    r"sentiment|citation|instruction|grammar|natural|engag|creativ|original|severit|accept|"
    r"coverage|fabricat|honest|truthful|support|readab|informativ|professional|efficien|adequa)\w*|"
    r"tone|style|format|formatting|overall|policy|privacy|task|bias|clear|pass|passed|fail|failed|"
    r"good|ok|winner|better|best|intent|emotion|stance|spam|pii|error|depth|brevity|structure|"
    r"is|has|was|does|did|should|how|q"
)
_WORD = re.compile(r"[A-Z]+(?=[A-Z][a-z])|[A-Z]?[^\W\d_A-Z]+|[A-Z]+|\d+")
_EMAIL = re.compile(r"\S+@\S+\.\w+")


@lru_cache(maxsize=4096)
def words_of(name: str) -> Words:
    """Split a name, so that `Rater1 Tone` and `rater_1_tone` become the same."""
    whole = name.upper() == name or _EMAIL.fullmatch(name)
    found = re.findall(r"\S+@\S+|[^\W\d_]+|\d+", name) if whole else _WORD.findall(name)
    return tuple(each.casefold() for each in found)


def telling_words(name: str) -> Words:
    """A name's words, without those that only say that it holds an answer."""
    return tuple(each for each in words_of(name) if each not in _ANSWER)


def is_id(name: str) -> bool:
    return plain_name(name) in ITEM_NAMES or words_of(name)[-1:] == ("id",)


def is_note(words: Words) -> bool:
    return 0 < len(words) <= 4 and not _NOTE.isdisjoint((words[0], words[-1]))


def without_note(words: Words) -> Words:
    return tuple(each for each in words if each not in _NOTE)


def is_machine(words: Words) -> bool:
    """Whether a name is a model's. `judge_1` and `judge_2` are as often people."""
    numbered = words[:1] == ("judge",) and len(words) > 1 and is_numbering(words[1])
    return not numbered and len(words) <= 6 and not _MACHINE.isdisjoint(words)


def is_person(words: Words) -> bool:
    """Whether a name says that it is a person's, as `annotator_2` does."""
    return len(words) <= 6 and not _PERSON.isdisjoint(words)


def is_derived(words: Words) -> bool:
    # Alone, `resolved` is a question about the conversation.
    return words != ("resolved",) and len(words) <= 3 and not _DERIVED.isdisjoint(words)


def is_about_the_item(words: Words) -> bool:
    return not is_criterion(words) and not _ABOUT_THE_ITEM.isdisjoint(words)


def tells_replies_apart(words: Words) -> bool:
    said = [each for each in words if each not in ("id", "name") and not is_numbering(each)]
    return len(said) == 1 and said[0] in ("model", "system", "variant", "turn", "response", "reply")


def is_criterion(words: Words) -> bool:
    """Whether a name reads as something that is asked about a reply."""
    return words[-1:] != ("id",) and (len(words) > 4 or any(map(_CRITERION.fullmatch, words)))


def may_be_rater(words: Words) -> bool:
    return 0 < len(words) <= 4 and not (is_criterion(words) or is_about_the_item(words))


def is_numbering(word: str) -> bool:
    return word.isdigit() or (len(word) == 1 and word.isascii())


def titled_rater(words: Words) -> tuple[Words, Words] | None:
    """Split `rater_1_tone` or `tone_human` into the rater and the rest."""
    for at, word in enumerate(words if len(words) <= 6 else ()):
        following = words[at + 1 : at + 2]
        numbered = bool(following) and is_numbering(following[0])
        is_short_for_one = word in ("r", "a", "h", "ann") and numbered and following[0].isdigit()
        if word in _PERSON or is_short_for_one or (word == "judge" and numbered):
            return words[at : at + 1 + numbered], words[:at] + words[at + 1 + numbered :]
    return None


def spelled(words: Words, name: str) -> str:
    """Find some words of a name as the name spells them."""
    if words == words_of(name):
        return name
    found = re.search(r"[\W_]*".join(map(re.escape, words)), name, re.IGNORECASE)
    return found[0] if found else "_".join(words)


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names a column of ids and another column."""
    filled = [cell for cell in cells if cell]
    is_preamble = any(cell.endswith(":") for cell in filled[:1])
    return len(filled) > 1 and not is_preamble and any(is_id(x) and len(x) < 40 for x in filled)
