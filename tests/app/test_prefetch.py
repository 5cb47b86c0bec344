from curation.workspace.privacy import mark_personal
from curation.workspace.review import PrefetchRequest, prefetch_items, release_items
from tests.builders import acting, conversation, label, make_queue


def hand(context, name, **request):
    return prefetch_items(acting(context, name), "q", PrefetchRequest(**request))


def test_every_reviewer_of_a_small_queue_gets_an_item(context):
    make_queue(context, conversations=3)
    assert [hand(context, name).held for name in "abcd"] == [("c0",), ("c1",), ("c2",), ()]


def test_few_are_held_of_a_long_queue_and_spare_items_stay_free(context):
    make_queue(context, conversations=40)
    ana = hand(context, "ana")
    assert (len(ana.held), len(ana.spare), len(ana.items)) == (6, 9, 15)
    assert hand(context, "ben").desk.progress.left == 34
    assert hand(context, "ana", have=ana.held + ana.spare).held == ana.held


def test_an_unsaved_item_stays_held_and_is_not_handed_out_again(context, clock):
    make_queue(context, conversations=2)
    hand(context, "ana")
    clock.advance(minutes=14)
    assert hand(context, "ana", unsaved=["c0"]).held == ("c1",)
    clock.advance(minutes=14)
    assert hand(context, "ben").held == ()


def test_holds_shrink_as_the_queue_runs_out(context):
    make_queue(context, conversations=12)
    assert len(hand(context, "ana").held) == 4
    for number in range(4, 12):
        label(context, "ben", f"c{number}")
    assert hand(context, "ana", showing="c2", trim=True).held == ("c2", "c0")
    release_items(acting(context, "ana"), "q", keep=["c2"])
    assert hand(context, "ben").desk.progress.left == 3


def test_the_item_on_screen_is_regained_after_a_time_out_only_if_it_is_free(context, clock):
    make_queue(context, conversations=2)
    hand(context, "ana", showing="c1")
    clock.advance(minutes=16)
    assert hand(context, "ana", showing="c1").held == ("c1",)
    clock.advance(minutes=16)
    hand(context, "ben", showing="c1")
    assert hand(context, "ana", showing="c1").held == ("c0",)


def test_an_item_is_sent_again_once_a_colleague_has_hidden_some_of_it(context):
    make_queue(context, conversations=[conversation("c0", "Ask Quillon.")], reviews=2)
    hand(context, "ana")
    assert hand(context, "ana", have=["c0"]).items == ()
    mark_personal(acting(context, "ben"), "c0", "Quillon")
    [item] = hand(context, "ana", have=["c0"]).items
    assert "Quillon" not in item.model_dump_json()


def test_spares_stay_on_the_card_while_colleagues_work_until_one_is_taken(context):
    make_queue(context, conversations=90)
    first = hand(context, "ana")
    for name in ("ben", "cy", "di", "ed"):
        hand(context, name)
    again = hand(context, "ana", have=first.held + first.spare)
    assert (set(again.spare), again.items) == (set(first.spare), ())
    label(context, "ben", first.spare[0])
    last = hand(context, "ana", have=first.held + first.spare)
    [replacement] = last.items
    assert set(last.spare) == {*first.spare[1:], replacement.id}


def test_a_spare_is_sent_afresh_when_it_is_leased(context):
    make_queue(context, conversations=2)
    first = hand(context, "ana")
    assert (first.held, first.spare) == (("c0",), ("c1",))
    later = hand(context, "ana", unsaved=["c0"], have=["c0", "c1"])
    assert [item.id for item in later.items] == ["c1"]
