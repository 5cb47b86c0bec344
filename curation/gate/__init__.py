"""An application's outputs against a release. It needs files only, and no database."""
