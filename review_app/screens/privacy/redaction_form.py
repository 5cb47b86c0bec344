"""Editing the redaction settings, trying them, and applying them to what is stored."""

import streamlit as st

from curation.model.digests import digest_of
from curation.model.plurals import counted
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.findings import KINDS
from curation.workspace import redaction
from curation.workspace.core import Context
from curation.workspace.jobs import RedactAgainTask
from curation.workspace.privacy import settings_summary
from review_app.widgets.dialogs import close_dialog, dialog
from review_app.widgets.drafts import Draft
from review_app.widgets.jobs import start
from review_app.widgets.notices import done
from review_app.widgets.opened_on import replacing
from review_app.widgets.page import errors_shown_inline, literal

_EDITED = {"always_remove", "never_remove", "patterns", "kinds"}
_NOT_KEPT = (
    "A reload loses unsaved words to remove, patterns and the text to try, since they may hold "
    "personal data."
)
_SAMPLE = "Hi, this is Maria Jones. Write to maria@example.org about order 4471."
_KIND_NAMES = {
    "EMAIL": "Email addresses",
    "SECRET": "Passwords and keys",
    "DOB": "Birth dates",
    "CARD": "Card numbers",
    "ACCOUNT": "Bank accounts",
    "IP": "IP addresses",
    "GPS": "GPS positions",
    "USERNAME": "User names",
    "ID": "Identity numbers",
    "PHONE": "Phone numbers",
    "ADDRESS": "Street addresses",
    "PERSON": "People's names",
}


def offer_settings(context: Context) -> None:
    # The browser stores a draft's data, so it has a digest of the settings and none of their words.
    saved = context.settings.redaction
    now = digest_of(saved.model_dump(mode="json", include=_EDITED))
    with st.container():
        draft = Draft("redaction settings", start=lambda: {"digest": now})
    replaced = replacing(draft, "digest", now, "Open this screen in a new tab to see theirs.")
    with st.container(), errors_shown_inline():
        editing, trying = st.columns(2, gap="medium")
        with editing:
            typed = _ask_settings(draft, saved)
            saving = st.button("Save the settings", draft.control("save"), type="primary")
            st.caption(_NOT_KEPT)
        with trying:
            text = st.text_area(
                "Try them on some text",
                height=125,
                placeholder=_SAMPLE,
                key=draft.private_key("The text to try"),
            )
            tried = st.button("Try it", draft.control("try"))
            st.caption("Trying stores neither the text nor the settings.")
            if tried:
                with st.spinner("Redacting"):
                    result = redaction.try_redaction(context, _settings(typed), text or _SAMPLE)
                st.code(result, language=None, wrap_lines=True)
        if saving and replaced != now:
            st.error("Nothing was saved, because the settings changed while you edited them.")
        elif saving:
            redaction.save_redaction_settings(context, _settings(typed), replacing=saved)
            draft.discard()
            done("Saved. These settings apply to all that is stored from now on.")


def _ask_settings(draft: Draft, saved: RedactionSettings) -> dict[str, list[str]]:
    always, never = st.columns(2)
    patterns = [f"{kind}={expression}" for kind, expression in saved.patterns.items()]
    off = [kind.upper() for kind, is_on in saved.kinds.items() if not is_on]
    typed = {
        "always_remove": always.text_area(
            "Always remove, one a line",
            "\n".join(saved.always_remove),
            height=125,
            key=draft.private_key("Always remove"),
        ),
        "never_remove": never.text_area(
            "Never remove, one a line",
            "\n".join(saved.never_remove),
            height=125,
            key=draft.key("never"),
        ),
        "patterns": st.text_area(
            "Patterns, one a line",
            "\n".join(patterns),
            height=90,
            key=draft.private_key("Patterns"),
            placeholder=r"MEMBER_ID=M-\d{6}",
            help="A name, an equals sign and a regular expression. The name is the placeholder.",
        ),
    }
    kinds_off = st.multiselect(
        "Leave these readable",
        list(dict.fromkeys([*KINDS, *off])),
        off,
        lambda kind: _KIND_NAMES.get(kind, kind),
        key=draft.key("kinds"),
        placeholder="Nothing: every kind is removed",
    )
    return {name: _lines(text) for name, text in typed.items()} | {"kinds_off": kinds_off}


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _settings(typed: dict[str, list[str]]) -> RedactionSettings:
    return redaction.settings_tried(RedactionSettings(), **typed)


def show_settings_in_use(context: Context) -> None:
    if not (uses := redaction.settings_in_use(context)):
        return
    st.header("What is stored", anchor=False)
    for use in uses:
        which = "the present settings" if use.current else "earlier settings"
        count = counted(use.conversations, "conversation")
        st.write(f"**{count}** under {which} ({literal(settings_summary(use))})")
    earlier = sum(use.conversations for use in uses if not use.current)
    if earlier and context.actor.holds("admin"):
        dialog(
            "Redact stored text again?",
            opens=st.button("Redact them again"),
            show=lambda draft: _confirm_redacting(context, draft, earlier),
        )


def _confirm_redacting(context: Context, draft: Draft, conversations: int) -> None:
    st.write(
        f"The saved settings are applied to {counted(conversations, 'conversation')} and the "
        "notes about them. This only removes text. To restore a word that is now allowed, add its "
        "logs again."
    )
    if st.button("Redact again", draft.control("confirm"), type="primary"):
        start(context, RedactAgainTask())
        close_dialog()
        st.rerun()
