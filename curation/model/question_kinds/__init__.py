"""The kinds of question. To add one, write its class in this folder and list it here."""

from curation.model.question_kinds.base import QuestionKind
from curation.model.question_kinds.choice import Choice
from curation.model.question_kinds.multi import Multi
from curation.model.question_kinds.number import Number
from curation.model.question_kinds.preference import Preference
from curation.model.question_kinds.scale import Scale
from curation.model.question_kinds.text import Text
from curation.model.question_kinds.yes_no import YesNo

QUESTION_KINDS: dict[str, QuestionKind] = {
    kind.name: kind
    for kind in (YesNo(), Choice(), Multi(), Scale(), Number(), Text(), Preference())
}
DEFAULT_KIND = YesNo.name
