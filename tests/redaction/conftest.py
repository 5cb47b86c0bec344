import pytest

from curation.model.redaction_settings import RedactionSettings
from curation.redaction.redactor import Redactor


@pytest.fixture(scope="session")
def redactor():
    return Redactor(RedactionSettings())
