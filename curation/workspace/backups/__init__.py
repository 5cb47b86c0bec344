"""Backing a workspace up, restoring it, and upgrading it behind a backup."""
