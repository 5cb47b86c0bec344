"""How long sessions last, and the provider for single sign-on."""

from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from curation.model.loopback import is_loopback
from curation.model.record import Record

SECRET_VARIABLE = "GOLDSIFT_OIDC_SECRET"


class OidcSettings(Record):
    issuer: str
    client_id: str = Field(min_length=1)
    # Without these, only people whom an admin has added get in.
    join_domains: tuple[str, ...] = ()
    join_role: Literal["reporter", "reviewer"] = "reviewer"

    @field_validator("issuer")
    @classmethod
    def _is_safe_to_call(cls, issuer: str) -> str:
        address = urlsplit(issuer)
        schemes = ("https", "http") if is_loopback(address.hostname or "") else ("https",)
        if address.scheme not in schemes or not address.hostname or "/.well-known/" in issuer:
            raise ValueError("give the provider's https:// address, without /.well-known/")
        return issuer

    @field_validator("join_domains")
    @classmethod
    def _as_after_the_at_sign(cls, domains: tuple[str, ...]) -> tuple[str, ...]:
        domains = tuple(each.strip().removeprefix("@").lower() for each in domains)
        if not all(each.replace(".", "").replace("-", "").isalnum() for each in domains):
            raise ValueError("write each domain in full, such as example.org")
        return domains


class SignInSettings(Record):
    idle_hours: float = Field(default=12, gt=0, le=365 * 24)
    session_days: float = Field(default=7, gt=0, le=365)
    oidc: OidcSettings | None = None
