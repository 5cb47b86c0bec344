import hashlib
import shutil

import pytest

from curation.errors import Conflict
from curation.golden.releases import tombstones
from curation.golden.releases.loader import load_release, verify_release
from curation.redaction.marks.marked_values import MarkedValue
from curation.workspace.golden import (
    ProposalRequest,
    VariantPlan,
    case_history,
    comment,
    draft_variants,
    propose_revert,
    propose_status,
    reject,
    show_proposal,
)
from curation.workspace.privacy import case_erasure as erasure
from tests.builders import conversation, store
from tests.golden.steps import (
    agreed,
    approved,
    bytes_in,
    case,
    erase_golden,
    lines_in,
    manifest_in,
    proposed,
    released,
)

pytestmark = pytest.mark.databases


def logged(case_id="gone", **fields):
    source = {"kind": "conversation", "conversation": "c9"}
    return case(case_id, **{"input": "My purple walrus_9 is late", "source": source} | fields)


def test_erasure_reaches_every_revision_variant_proposal_and_release(context, goldsift):
    first = released(context, logged(), case("kept"), reason="The walrus complaint.")
    before, line = manifest_in(first), (first / "cases.jsonl").read_text().splitlines()[0]
    variants = draft_variants(context, "refunds", VariantPlan(["small-talk"]), ["gone"]).cases
    grandchild = case("heir", input="walrus", source={"parent": variants[0].id})
    disowned = logged(source={"kind": "written"}, tags=["edited"])
    second = released(context, disowned, *variants, grandchild)
    approved(context, logged(), into="other")
    reject(context, proposed(context, logged("refused")).id, "No walrus.")
    cited = proposed(context, case("cites"), reason="Like the walrus.", evidence=["c9"])
    comment(context, cited.id, "Which walrus?")

    preview = erasure.golden_traces(context, ["c9"])
    assert erase_golden(context, ["c9"]) == preview
    assert (len(preview.cases), preview.releases) == (4, [first, second])
    left = bytes_in(context.folder)
    assert b"walrus" not in left.lower()
    assert before["cases"][0]["salt"].encode() not in left
    assert hashlib.sha256(line.encode()).hexdigest().encode() not in left

    assert [each.id for each in load_release(second)] == ["kept"]
    assert len(load_release(second).erased) == 3
    assert (
        manifest_in(first)["digest"] == before["digest"] == manifest_in(second)["parent"]["digest"]
    )
    assert "Case gone was erased by lead on 2026-03-02" in goldsift("golden", "verify", first).out
    assert goldsift("golden", "diff", first, second, "--json").json["erased"] == ["gone"]
    assert case_history(context, "refunds", "gone")[0].revision.erased_by == "lead"


def test_erased_text_comes_back_by_no_release_revert_or_old_file(context):
    released(context, logged(), case("kept"))
    erase_golden(context, ["c9"])
    second = released(context)
    assert (list(lines_in(second)), manifest_in(second)["changes"]["removed"]) == (
        ["kept"],
        ["gone"],
    )
    with pytest.raises(Conflict, match="already as it was"):
        propose_revert(context, "refunds", 1, ProposalRequest("Back."))
    with pytest.raises(Conflict, match="erased conversation"):
        proposed(context, logged("another-id"))
    assert lines_in(released(context, case("gone")))["gone"]["input"]["days"] == 70


def test_an_open_proposal_that_loses_a_case_must_be_read_again(context):
    mixed, emptied = proposed(context, logged(), case("kept")), proposed(context, logged())
    erase_golden(context, ["c9"])
    with pytest.raises(Conflict, match="revision 2"):
        agreed(context, mixed)
    assert show_proposal(context, emptied.id).proposal.status == "erased"
    assert agreed(context, show_proposal(context, mixed.id).proposal).authors == ("alice",)
    assert list(lines_in(released(context))) == ["kept"]


def test_a_retention_rule_keeps_approved_cases_and_they_can_still_change(context):
    folder = released(context, logged())
    proposed(context, logged("draft", input="A narwhal"))
    before = bytes_in(folder)
    assert erase_golden(context, ["c9"], keep_approved=True).cases == []
    assert bytes_in(folder) == before
    assert b"narwhal" not in bytes_in(context.folder)
    agreed(
        context,
        propose_status(context, "refunds", ["gone"], "quarantined", ProposalRequest("Flaky.")),
    )


def test_erasure_that_stopped_between_a_releases_files_is_finished_by_a_rerun(context, monkeypatch):
    folder, replace = released(context, logged(), case("kept")), tombstones.write_whole

    def fails_on_cases(file, text):
        if file.name == "cases.jsonl":
            raise OSError(28, "No space left on device")
        replace(file, text)

    with monkeypatch.context() as patch:
        patch.setattr(tombstones, "write_whole", fails_on_cases)
        with pytest.raises(OSError, match="No space"):
            erase_golden(context, ["c9"])
    erase_golden(context, ["c9"])
    assert verify_release(folder).problems == []
    assert b"walrus" not in bytes_in(context.folder)


def test_erasure_clears_damaged_and_unknown_releases_and_vouches_for_no_edit(context):
    folder = released(context, logged(), case("kept"))
    cloned = shutil.copytree(folder, folder.parents[1] / "cloned" / "v4")
    bare = shutil.copytree(folder, folder.parent / "v9")
    shutil.copytree(folder, folder.parent / ".v10.partial")
    (bare / "manifest.json").write_text("{")
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"bob"', '"eve"'))
    erase_golden(context, ["c9"])
    assert b"walrus" not in bytes_in(context.folder)
    assert [bool(verify_release(each).problems) for each in (cloned, folder)] == [False, True]


def test_erasing_a_judges_example_takes_its_definition_out_of_releases(context):
    store(context, [conversation("c9", "A walrus.")], split="dev")
    (context.folder / "judges").mkdir(exist_ok=True)
    (context.folder / "judges" / "kind.toml").write_text(
        'question = "tone"\nprovider = "openai"\nmodel = "m"\n'
        'examples = [{ conversation = "c9", answer = "yes" }]\n'
    )
    folder = released(context, case(checks=[{"type": "judge", "judge": "kind"}]))
    assert b"walrus" in bytes_in(folder)
    assert erase_golden(context, ["c9"]).releases == [folder]
    assert load_release(folder).manifest.judges[0].definition is None


def test_a_marked_value_leaves_open_proposals_and_approved_cases_are_named(context):
    folder = released(context, case("quotes", input="A purple walrus"), case("kept"))
    waiting = proposed(context, case(input={"text": "My Purple Walrus!"}), reason="purple walrus")
    rewrite = MarkedValue(["purple walrus"]).removed_from_text

    left = erasure.remove_from_golden(context, rewrite)
    assert (left.cases, left.releases) == ([("refunds", "quotes")], [folder])
    with pytest.raises(Conflict, match="revision 2"):
        agreed(context, waiting)
    shown = show_proposal(context, waiting.id)
    assert "My <REMOVED_1>!" in shown.changes[0].change.line
    assert lines_in(folder)["quotes"]["input"] == "A purple walrus"

    erasure.erase_quoting_cases(context, rewrite)
    context.database.purge_deleted()
    assert b"walrus" not in bytes_in(context.folder).lower()
    assert [each.id for each in load_release(folder)] == ["kept"]
