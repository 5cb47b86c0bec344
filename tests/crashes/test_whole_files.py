import pytest

from curation.disk import appearing_whole, sweep_drafts, write_whole
from curation.errors import Unavailable


def names(folder):
    return sorted(each.name for each in folder.iterdir())


def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link").symlink_to("real")
    write_whole(tmp_path / "link", b"new")
    assert (tmp_path / "real").read_bytes() == b"new"
    assert ((tmp_path / "link").is_symlink(), (tmp_path / "real").stat().st_mode & 0o777) == (
        True,
        0o600,
    )


def test_a_sweep_takes_a_dead_writers_draft_and_nothing_else(tmp_path):
    (tmp_path / "theirs.partial").mkdir()
    with appearing_whole(tmp_path / "file") as draft:
        draft.write_text("whole")
        (tmp_path / ".goldsift-dead.partial").mkdir()
        sweep_drafts(tmp_path)
    assert names(tmp_path) == ["file", "theirs.partial"]


def test_an_error_names_the_file_and_not_its_draft(tmp_path):
    (tmp_path / "plain").touch()
    with pytest.raises(Unavailable, match="plain/file cannot be written: File exists"):
        write_whole(tmp_path / "plain" / "file", b"")
