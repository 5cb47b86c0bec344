from .accounts import (
    add_account,
    change_role,
    disable_account,
    enable_account,
    link_account,
    list_accounts,
    reset_password,
    simulated_names,
)
from .audit_trail import export_trail, people_in_trail, trail_page
from .audit_wording import COLUMN_TITLES, KIND_TITLES, in_columns
from .passwords import change_own_password, own_account, sign_in
from .rate_limits import count_flag
from .sessions import holder_of, list_sessions, revoke_sessions, sign_in_is_on, sign_out
from .sign_in_setup import refuse_unguarded_address, sign_in_faults
from .single_sign_on import sign_in_as
from .tokens import bearer_of, create_token, list_tokens, revoke_token, tokens_beyond

__all__ = [
    "COLUMN_TITLES",
    "KIND_TITLES",
    "add_account",
    "bearer_of",
    "change_own_password",
    "change_role",
    "count_flag",
    "create_token",
    "disable_account",
    "enable_account",
    "export_trail",
    "holder_of",
    "in_columns",
    "link_account",
    "list_accounts",
    "list_sessions",
    "list_tokens",
    "own_account",
    "people_in_trail",
    "refuse_unguarded_address",
    "reset_password",
    "revoke_sessions",
    "revoke_token",
    "sign_in",
    "sign_in_as",
    "sign_in_faults",
    "sign_in_is_on",
    "sign_out",
    "simulated_names",
    "tokens_beyond",
    "trail_page",
]
