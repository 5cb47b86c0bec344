"""A question to a set's grader. A trial, a release and the gate all ask it in this one way."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from curation.gate.redacted_outputs import input_transcript, raw_exchange, with_output
from curation.golden.case import Case
from curation.golden.cases.probes import as_the_gate_reads
from curation.judging.criteria import WORDING, criterion_request, shown_parts
from curation.judging.definition import PreparedJudge
from curation.judging.prompts import Request
from curation.model.conversation import Transcript
from curation.model.digests import digest_of
from curation.model.output import Output

if TYPE_CHECKING:
    from curation.redaction.redactor import Redactor


@dataclass(frozen=True)
class GraderQuestion:
    """Whether an output for a case meets a criterion."""

    criterion: str
    case: Case
    output: Output

    def digest(self, grader: PreparedJudge) -> str:
        """Identify all that the answer depends on. It is not salted, so store it only keyed."""
        outputs = [each and _content(each) for each in (self.output, self._reference())]
        asked = [WORDING, self.criterion, self.case.input, *outputs]
        return digest_of([grader.definition.reply_settings(), *asked])

    def request(self, grader: PreparedJudge, redactor: "Redactor") -> Request:
        return criterion_request(grader, *self.redacted(redactor))

    def redacted(self, redactor: "Redactor") -> tuple[str, str]:
        """The criterion and the parts to show, in which a value has one placeholder throughout."""
        exchange, reference = raw_exchange(self.case, self.output), self._reference()
        whole = with_output(exchange, reference) if reference else exchange
        redacted, [criterion] = redactor.redact_with_notes(whole, [self.criterion])
        start, end = len(input_transcript(self.case.input).messages), len(exchange.messages)
        messages = redacted.messages
        given = Transcript(
            messages=messages[:start], documents=redacted.documents, tools=redacted.tools
        )
        good = Transcript(messages=messages[end:]) if reference else None
        return criterion, shown_parts(given, good, Transcript(messages=messages[start:end]))

    def _reference(self) -> Output | None:
        """The reference, unless it is being graded: passing it for its likeness proves nothing."""
        reference = as_the_gate_reads(self.case.reference)
        if reference is None or reference.error or _content(reference) == _content(self.output):
            return None
        return reference


def _content(output: Output) -> object:
    return output.model_dump(mode="json", exclude_none=True, exclude=_NOT_SHOWN)


_NOT_SHOWN = {"id", "attempt", "steps", "latency_ms", "tokens", "cost_usd", "model", "fingerprint"}
