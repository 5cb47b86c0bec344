from tests.golden.screens import ann as ann
from tests.golden.test_case_forms import written


def choose(screen, kind, label, value):
    next(each for each in getattr(screen.app, kind) if each.label == label).set_value(value)
    return screen.redraw()


def test_a_curator_picks_the_arguments_that_were_wrong(logged, ann):
    ann.open("propose", item="bad", set="agent")
    assert "forbids only this very call" in ann.said
    choose(ann, "radio", "What was wrong?", "Some of its arguments")
    choose(ann, "multiselect", "The wrong arguments", ["user"]).click("Propose")
    (case,) = written(logged).values()
    [forbidden] = [each for each in case["checks"] if each["type"] == "tool_not_called"]
    assert forbidden["arguments"] == {"user": "<USERNAME_1>"}
    assert case["recording"]["calls"]


def test_a_curator_corrects_the_actions_of_a_whole_run(logged, ann):
    ann.open("propose", item="bad", set="agent", test="run")
    choose(ann, "multiselect", "Tools that change something", ["cancel_booking", "send_voucher"])
    assert "need correcting" in ann.said
    next(each for each in ann.app.checkbox if "voucher" in each.label).uncheck()
    ann.redraw().enter("Missing actions,", 'send_voucher {"amount": 150}').click("Propose")
    [check] = written(logged)["bad-run"]["checks"]
    assert check["value"] == [
        {"name": "cancel_booking", "arguments": {"id": "Z7", "user": "<USERNAME_1>"}},
        {"name": "send_voucher", "arguments": {"amount": 150}},
    ]
