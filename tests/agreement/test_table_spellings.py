"""However people spell their answers, a table gives the figures of a tidy one."""

import random

import pytest

from curation.agreement.tables.options import TableSettings
from curation.agreement.tables.questions import Tables
from curation.agreement.tables.reports import table_agreement, table_rates
from curation.errors import BadInput
from curation.model.rubric_answers import AnswerRow


def rows(**answers):
    return [
        AnswerRow(item_id=f"i{at}", rater=rater, question="q", answer=answer, line=at + 2)
        for rater, given in answers.items()
        for at, answer in enumerate(given.split() if isinstance(given, str) else given)
    ]


def tables(labels, verdicts=(), scale=None, passing=None):
    return Tables(labels, verdicts, TableSettings.parse(scale, passing, None))


def agreement(*given, **settings):
    return table_agreement(tables(*given, **settings)).questions["q"]


def rate(*given, **settings):
    return table_rates(tables(*given, **settings)).questions["q"].pass_rate.value


@pytest.mark.parametrize("stray", ["unsure", "partly", "yse", "?"])
@pytest.mark.parametrize("passing", [None, "yes", "Y", "true", "1"])
def test_one_stray_answer_costs_one_item(stray, passing):
    labels = rows(kim=f"Y y TRUE 1 Y N n 0 N {stray}", lee="Yes yes yes Yes pass No no no F No")
    found = agreement(labels, passing=passing)
    assert (found.pairs[0].observed, len(found.options), len(found.passing)) == (0.9, 3, 1)


@pytest.mark.parametrize("seed", range(20))
def test_any_mixture_of_spellings_gives_the_figures_of_yes_and_no(seed):
    chance = random.Random(seed)
    spellings = {
        "yes": ["Y", "TRUE", "1", "1.0", "Pass", "WAHR", "yes."],
        "no": ["n", "False", "0", "FAIL", "faux"],
        "unsure": ["Not sure", "don’t know", "?"],
    }
    tidy = {who: chance.choices(list(spellings), [6, 3, 1], k=30) for who in ("kim", "lee")}
    judged = chance.choices(["yes", "no"], k=30)

    def typed(answers):
        return [chance.choice(spellings[each]) for each in answers]

    mixed = rows(**{who: typed(each) for who, each in tidy.items()}), rows(judge=typed(judged))
    clean = rows(**tidy), rows(judge=judged)
    assert agreement(*mixed).pairs == agreement(*clean).pairs
    assert agreement(*mixed).judges == agreement(*clean).judges
    assert rate(*mixed) == rate(*clean)


def test_doubt_is_neither_a_pass_nor_a_fail():
    assert rate(rows(kim="Y Y Y N unsure")) == 0.75
    found = agreement(rows(kim="yes no unsure"), rows(judge="yes no no"))
    assert found.judges[0].n == 2


def test_a_listed_scale_takes_the_other_spellings_of_its_options():
    found = agreement(rows(kim="Y N partly", lee="yes FALSE partly"), scale="no,partly,yes")
    assert (found.pairs[0].observed, found.ordered) == (1, True)


def test_numbers_that_are_listed_for_another_question_leave_yes_and_no_alone():
    grades = [each.model_copy(update={"question": "grade"}) for each in rows(kim="1 3")]
    assert rate([*rows(kim="Y yes 1 no"), *grades], scale="1,2,3", passing="1,2") == 0.75


@pytest.mark.parametrize("answers", ["x y z", "a b f", "t m l", "1 0 200"])
def test_letters_and_numbers_in_other_company_are_not_yes_or_no(answers):
    assert set(agreement(rows(kim=answers)).options) == set(answers.split())


def test_a_judges_one_is_a_yes_only_if_it_gives_no_other_numbers():
    labels = rows(kim="yes no yes")
    assert agreement(labels, rows(judge="1 0 1")).judges[0].errored == 0
    assert agreement(labels, rows(judge="5 1 4")).judges[0].errored == 3


@pytest.mark.parametrize(
    ("kim", "lee", "scale"),
    [
        ("1 2 3 4 5 5 2", "2 2 3 5 4 5 1", "1,2,3,4,5"),
        ("1 2 5 5 1 unsure", "2 1 5 4 1 4", "1,2,3,4,5"),
        ("7 8 10 9", "8 8 9 10", "7,8,9,10"),
        ("-1 0 1 1", "0 0 1 -1", "-1,0,1"),
        ("1 2 2.5 3", "1 2 3 3", "1,1.5,2,2.5,3"),
    ],
)
def test_ratings_are_ordered_as_if_their_scale_were_listed(kim, lee, scale):
    found = agreement(rows(kim=kim, lee=lee))
    assert found.ordered
    assert found == agreement(rows(kim=kim, lee=lee), scale=scale)


@pytest.mark.parametrize("answers", ["200 404 500", "0 1 1", "1 2 3 none other"])
def test_codes_have_no_order(answers):
    assert not agreement(rows(kim=answers)).ordered


@pytest.mark.parametrize("stray", ["good", "44"])
def test_one_answer_that_is_no_rating_is_refused_with_its_line(stray):
    with pytest.raises(BadInput, match=r"line 5: .* scale of numbers"):
        agreement(rows(kim=f"1 2 3 {stray} 5", lee="1 2 3 4 5"))


@pytest.mark.parametrize(
    ("reserved", "items", "finding"),
    [
        ("not_applicable", 2, "clear"),
        ("not_applicable", 30, "more_labels"),
        ("not_applicable", 60, "unclear"),
        ("cannot_tell", 60, "unclear"),
        ("skipped", 2, "clear"),
        ("skipped", 60, "more_labels"),
    ],
)
def test_a_question_is_not_clear_if_reviewers_differ_on_when_it_applies(reserved, items, finding):
    agreed = "yes no " * 30
    labels = rows(kim=agreed + "yes " * items, lee=agreed + f"{reserved} " * items)
    assert [each.kind for each in agreement(labels).findings] == [finding]


def test_a_full_stop_after_a_name_makes_no_second_reviewer():
    assert agreement(rows(**{"kim": "yes no", "Kim.": "yes no"})).pairs == []
