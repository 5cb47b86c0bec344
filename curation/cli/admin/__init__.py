"""Commands that set up and look after a workspace: users, privacy, audit and backups."""
