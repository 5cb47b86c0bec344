"""Limits on guessing passwords and on sending flags."""

import hmac
import ipaddress
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from curation.errors import TooOften
from curation.model.accounts import Browser
from curation.model.digests import keyed_digest
from curation.model.people import name_key
from curation.store.access.rate_limits import Limit, add_attempt, forget_attempts, refused_until
from curation.store.db.schema import Transaction
from curation.workspace.core.context import Context, needs

GUESSES_COUNT_FOR = timedelta(minutes=15)
MAX_GUESSES_PER_NAME_AND_CLIENT = 5
MAX_GUESSES_PER_NAME = 20
MAX_GUESSES_PER_CLIENT = 50


@dataclass(frozen=True)
class Guess:
    """One try at a password. It counts before it is checked, so parallel tries gain nothing."""

    who: str
    client: str
    limits: Sequence[Limit]

    def count(self, context: Context, tx: Transaction) -> None:
        if seconds := _seconds_to_wait(context, tx, self.limits):
            minutes = math.ceil(seconds / 60)
            raise TooOften(
                f"Too many wrong passwords. Try again in {minutes} min, "
                "or ask an admin to reset your password.",
                seconds,
            )
        now = context.now()
        add_attempt(tx, self.who, self.client, now=now, until=now + GUESSES_COUNT_FOR)

    def is_last(self, context: Context, tx: Transaction) -> bool:
        return _seconds_to_wait(context, tx, self.limits) > 0

    def forget(self, tx: Transaction) -> None:
        forget_attempts(tx, self.who, self.client)


def guess_from(context: Context, name: str, browser: Browser, password_hash: str | None) -> Guess:
    """Choose the limits for a try. A browser that signed in before is counted separately."""
    who, proof = _who(context, name), proof_of(context, password_hash or "")
    if hmac.compare_digest(browser.proof.encode(), proof.encode()):
        known = keyed_digest(context.key, "known browser", proof)
        return Guess(who, known, [Limit(MAX_GUESSES_PER_NAME_AND_CLIENT, client=known)])
    client = _network_of(browser.address)
    limits = [
        Limit(MAX_GUESSES_PER_NAME_AND_CLIENT, who=who, client=client),
        Limit(MAX_GUESSES_PER_NAME, who=who),
        Limit(MAX_GUESSES_PER_CLIENT, client=client),
    ]
    return Guess(who, client, limits)


def proof_of(context: Context, password_hash: str) -> str:
    return keyed_digest(context.key, "password known", password_hash)


def forget_guesses(context: Context, tx: Transaction, name: str) -> None:
    forget_attempts(tx, _who(context, name))


@needs("reporter")
def count_flag(context: Context) -> None:
    """Count a flag against the limit for each minute, and refuse it if that is reached."""
    most, now = context.settings.flags.per_minute, context.now()
    who = keyed_digest(context.key, "flags", name_key(context.actor.name))
    with context.database.writing() as tx:
        if seconds := _seconds_to_wait(context, tx, [Limit(most, who=who)]):
            advice = f"You may send {most:,} flags a minute. Try again in {seconds} seconds."
            raise TooOften(advice, seconds)
        add_attempt(tx, who, who, now=now, until=now + timedelta(minutes=1))


def _seconds_to_wait(context: Context, tx: Transaction, limits: Sequence[Limit]) -> int:
    now = context.now()
    until = max(refused_until(tx, limit, now) or now for limit in limits)
    return math.ceil((until - now).total_seconds())


def _who(context: Context, name: str) -> str:
    # The name is hashed, because people sometimes type a password into its field.
    return keyed_digest(context.key, "guessed name", name_key(name))


def _network_of(address: str) -> str:
    """Return the address, or its /64 network for IPv6, since one subscriber has all of that."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
