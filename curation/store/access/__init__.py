"""Tables for accounts, sessions, tokens and the audit trail."""
