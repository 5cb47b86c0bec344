import shutil
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import pytest

from curation.errors import Unavailable
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.ner import model_files
from curation.redaction.ner.model_files import FILES
from curation.redaction.redactor import Redactor


@pytest.fixture
def prepared(redactor):
    return model_files.prepared_folder(None)


@pytest.fixture
def cache(prepared, tmp_path, monkeypatch):
    """An empty cache, on a machine without a network."""

    def offline(*arguments, **options):
        raise ConnectionError

    monkeypatch.delenv("GOLDSIFT_MODEL_DIR", raising=False)
    monkeypatch.setattr(model_files, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    return tmp_path / "cache"


def test_without_model_or_network_the_error_says_what_to_do(cache):
    with pytest.raises(Unavailable, match=r"could not be downloaded.*\n.*GOLDSIFT_MODEL_DIR"):
        Redactor(RedactionSettings())


def test_a_named_folder_needs_no_network_and_no_cache(cache, prepared, monkeypatch):
    monkeypatch.setenv("GOLDSIFT_MODEL_DIR", str(prepared))
    assert Redactor(RedactionSettings()).redact_texts(["Ask Maria"]) == ["Ask <PERSON_1>"]
    assert not cache.exists()


def test_a_named_folder_without_the_model_is_an_error(cache, tmp_path):
    with pytest.raises(Unavailable, match="The NER model is not in"):
        Redactor(RedactionSettings(model_folder=str(tmp_path)))


def test_other_weights_are_refused(cache, prepared, tmp_path):
    shutil.copy(prepared / model_files.VOCABULARY, tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"other")
    with pytest.raises(Unavailable, match=r"model\.safetensors is damaged"):
        Redactor(RedactionSettings(model_folder=str(tmp_path)))


def test_a_damaged_model_is_an_error(tmp_path):
    for name in FILES:
        (tmp_path / name).write_text("damaged")
    with pytest.raises(Unavailable, match="cannot be loaded"):
        Redactor(RedactionSettings(model_folder=str(tmp_path)))


def test_a_broken_off_preparation_is_done_again_and_only_once(cache, monkeypatch):
    attempts = []

    def build(source, target):
        attempts.append(target)
        target.mkdir(exist_ok=True)
        for name in FILES:
            (target / name).write_text(str(len(attempts)))
        if len(attempts) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(model_files, "_download", lambda folder: folder)
    monkeypatch.setattr(model_files, "_build", build)
    with pytest.raises(KeyboardInterrupt):
        model_files.prepared_folder(None)
    with ThreadPoolExecutor(4) as threads:
        (folder,) = set(threads.map(model_files.prepared_folder, [None] * 4))
    assert [(folder / name).read_text() for name in FILES] == ["2"] * len(FILES)
