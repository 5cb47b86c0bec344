"""The Inbox screen."""
