import pytest

from curation.model.people import Actor
from curation.workspace import create_workspace
from tests.gate.scenes import case
from tests.golden.steps import released


@pytest.fixture(scope="session")
def release_folder(tmp_path_factory):
    """Three active cases, c0 to c2, and a quarantined one, made as a team would make them."""
    context = create_workspace(tmp_path_factory.mktemp("gate") / "workspace", Actor(name="lead"))
    cases = [
        case("c0", tags=["policy:late", "quick"]),
        case("c1", tags=["policy:late"], input={"days": 71}),
        case("c2", input={"days": 72}),
        case("shaky", status="quarantined", quarantine_reason="The policy is unclear."),
    ]
    folder = released(context, *cases)
    context.database.close()
    return folder
