import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation.redaction.ner.model import shared_model


@pytest.fixture(scope="module")
def model():
    return shared_model(None)


def test_embeddings_of_one_meaning_lie_close_in_any_language(model):
    texts = ["Where is my parcel?", "Wo ist mein Paket?", "我的包裹在哪里？", "The cat sleeps.", ""]
    vectors = model.encoder.embeddings(texts)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    alike = vectors @ vectors[0]
    assert min(alike[1:3]) > 0.7
    assert alike[3] < 0.2


def test_the_models_figures_do_not_depend_on_the_batch(model):
    texts = [f"Ask {name} about it" for name in ("Paris", "Lee", "Bill", "Ford", "Hope")]
    together = model.tagger.read(texts)
    for text in texts:
        alone = model.tagger.read([text])[text].chance("PERSON", 4, 7)
        assert together[text].chance("PERSON", 4, 7) == pytest.approx(alone, abs=1e-5)
    embedded_alone = np.concatenate([model.encoder.embeddings([text]) for text in texts])
    assert np.array_equal(model.encoder.embeddings(texts), embedded_alone)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.characters(), max_size=60))
def test_the_tokens_of_any_text_lie_in_order_inside_it(model, text):
    edges = [edge for span in model.encoder.tokens(text).spans for edge in span]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    assert all(
        0 <= f.start < f.end <= len(text) for f, _ in model.tagger.read([text])[text].findings()
    )
