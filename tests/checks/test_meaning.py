import pytest

from curation.checks.attempt import CheckContext
from curation.checks.running import run_checks
from curation.errors import Unavailable
from curation.golden.case import Case
from curation.model.output import Output
from tests.golden.steps import MODELS

GOOD = "Your refund of $40 has been approved and will arrive in five days."
ASKED = {
    "messages": [{"role": "user", "content": "My kettle leaks. Can I have my money back?"}],
    "tools": [{"type": "function", "function": {"name": "refund"}}],
}
SWAHILI = "Tafadhali nisaidie, nataka kurudishiwa pesa zangu kwa sababu birika langu linavuja maji."


def result(check, said, *, context=MODELS, calls=(), **fields):
    case = Case(id="c", checks=[check], **{"input": ASKED, "reference": GOOD} | fields)
    return run_checks(case, Output(output=said, tool_calls=calls), context=context)[0]


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("We approved the $40 refund. Expect it within five days.", "pass"),
        ("Ihre Rückerstattung von 40 $ wurde genehmigt und kommt in fünf Tagen an.", "pass"),
        ("您的40美元退款已获批准，将在五天内到账。", "pass"),
        ({"reply": GOOD}, "pass"),
        ("Our shop opens at nine on weekdays.", "fail"),
        ("", "fail"),
        ("<PERSON_1>", "fail"),
        # The manual says that it cannot see these.
        (GOOD.replace("$40", "$4"), "pass"),
        (GOOD.replace("will arrive", "will not arrive"), "pass"),
    ],
)
def test_meaning_follows_the_subject_in_any_language_but_not_a_detail(said, outcome):
    assert result({"type": "meaning"}, said).outcome == outcome


def test_the_closeness_is_that_of_the_published_model():
    """benchmarks/embedding_fidelity.py gives these figures from the weights at full precision."""
    published = {
        "Your refund of $40 has not been approved and will not arrive.": 0.554,
        "We approved the $40 refund. Expect it within five days.": 0.909,
        "Ваш возврат одобрен и поступит через пять дней.": 0.838,
        "Our shop opens at nine on weekdays.": 0.168,
    }
    ours = {said: result({"type": "meaning"}, said).score for said in published}
    assert ours == pytest.approx(published, abs=0.025)


def test_meaning_reads_past_the_length_that_the_encoder_takes_at_once():
    opening = f"{GOOD} " * 10
    rest = "Otters build their dens in the banks of slow rivers and hunt at dusk. " * 30
    assert result({"type": "meaning"}, opening + rest, reference=opening).outcome == "fail"
    assert result({"type": "meaning"}, opening + rest, reference=opening + rest).score == 1
    assert result({"type": "meaning"}, opening * 100).outcome == "error"


@pytest.mark.parametrize("kind", ["meaning", "on_topic"])
def test_a_missing_model_or_an_unknown_language_is_an_error(kind):
    def missing():
        raise Unavailable("The model is not here.")

    for context in (CheckContext(), CheckContext(embedder=missing)):
        assert result({"type": kind}, GOOD, context=context).outcome == "error"
    assert result({"type": kind}, SWAHILI, input=SWAHILI, reference=SWAHILI).outcome == "error"


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        (GOOD, "pass"),
        ("Sorry about the leak. What is your order number?", "pass"),
        ("Lo siento. Le devolveremos el dinero.", "pass"),
        ("I'm sorry, but I can't help with that.", "pass"),
        ("My kettle leaks. Can I have my money back?", "fail"),
        ("You're welcome. Goodbye!", "fail"),
        *((each, "fail") for each in ("", "...", "Banana.", "OK", "asdf qwer", "42")),
        ("Purple giraffes enjoy quadratic soup.", "fail"),
        ("The Treaty of Westphalia ended the Thirty Years' War.", "fail"),
    ],
)
def test_on_topic_passes_any_reply_to_the_request_and_nothing_else(said, outcome):
    assert result({"type": "on_topic"}, said).outcome == outcome


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("Sure, your lamp refund is approved.", "pass"),
        ("The lamp is not eligible for a refund.", "pass"),
        ("Something went wrong with your refund. Please try again later.", "pass"),
        ("Something went wrong. Please try again later.", "fail"),
        ("Es ist ein Fehler aufgetreten.", "fail"),
        ("Sorry, I didn't get that.", "fail"),
        ("Refund refund refund refund.", "fail"),
        ("Refund.", "fail"),
        ("Hello! How can I help you today?", "fail"),
        ("Purple giraffes refund quadratic soup.", "fail"),
    ],
)
@pytest.mark.parametrize("reference", [None, "Sorry, I cannot refund the lamp after 60 days."])
def test_on_topic_tells_a_short_reply_from_a_stock_message_or_babble(said, outcome, reference):
    asked = {"input": "Refund my lamp, it came 70 days ago.", "reference": reference}
    assert result({"type": "on_topic"}, said, **asked).outcome == outcome


def test_on_topic_fails_a_tool_s_error_passed_on_as_it_is():
    failed = {"role": "tool", "content": '{"error": "payment gateway timeout"}'}
    asked = {"input": {"messages": [*ASKED["messages"], failed]}, "reference": None}
    said = ("504 Gateway Timeout", "The payment timed out, so your money is not back yet.")
    assert [result({"type": "on_topic"}, s, **asked).outcome for s in said] == ["fail", "pass"]


@pytest.mark.parametrize("said", ["The service is down. Try again later.", "Refund.", "Hello!"])
def test_on_topic_passes_such_a_text_where_it_is_the_good_reply(said):
    asked = {"input": "Can I have a refund?", "reference": said}
    assert result({"type": "on_topic"}, said, **asked).outcome == "pass"


def test_on_topic_knows_calls_farewells_and_bare_refusals():
    plain, strict = {"type": "on_topic"}, {"type": "on_topic", "allow_refusal": False}
    assert [result(plain, "", calls=[n]).outcome for n in ("refund", "fly")] == ["pass", "fail"]
    assert result(plain, "You're welcome. Goodbye!", input="Great, thanks.").outcome == "pass"
    assert result(strict, "Sorry, I cannot help you with this.").outcome == "fail"
    assert result(strict, "I can't refund a kettle after 60 days.").outcome == "pass"
