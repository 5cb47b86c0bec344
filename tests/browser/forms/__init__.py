"""Every form of the app, as a story in two halves. The session is lost between them.

    @story("flag")
    def a_flag(visit):
        page = visit("/flag")
        page.get_by_label("What the user wrote").fill(f"Hello {visit.word}")
        yield page
        button(page, "Flag it").click()
        ...  # Check what was stored, or that the text is still there and the page says why.

`story` takes the names of the drafts, or the titles of the dialogs, that are on the page when it
yields. All stories run side by side in one workspace with sign-in, and some run twice, so each uses
records of its own, named with `visit.word`. `visit.context` is the workspace as the admin `lead`.
Run one with `pytest tests/browser/test_lost_session.py -k "restart and a_flag"`.
"""

import pkgutil
from importlib import import_module

import pytest

_stories = []


def story(*forms):
    def register(tell):
        tell.forms = set(forms)
        _stories.append(tell)
        return tell

    return register


def all_stories():
    for module in pkgutil.iter_modules(__path__, prefix=f"{__name__}."):
        pytest.register_assert_rewrite(module.name)
        import_module(module.name)
    return _stories
