"""What the fork server loads once, so that each process forked from it starts at its work."""

import gc

import openai.resources.chat  # noqa: F401
import psycopg  # noqa: F401

import review_app.__main__
import review_app.server.app
from curation import api  # noqa: F401
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.workers import parallel
from curation.workspace.golden import releases  # noqa: F401
from curation.workspace.judges import runs  # noqa: F401
from curation.workspace.privacy import erasure  # noqa: F401
from tests.crashes import processes  # noqa: F401

review_app.server.app.all_routes()
parallel.Redactor(RedactionSettings()).redact_texts(["Ask Maria Jones on 415-555-0132."])
gc.freeze()
