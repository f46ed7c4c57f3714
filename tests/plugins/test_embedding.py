import os

import pytest

import simclust as sc

if not os.environ.get("SIMCLUST_TEST_EMBEDDING"):
    pytest.skip("downloads a model: set SIMCLUST_TEST_EMBEDDING=1", allow_module_level=True)

TEXTS = [
    "A kitten sleeps on the sofa",
    "My cat chased a mouse",
    "Dogs bark at strangers",
    "Shares fell sharply on Monday",
    "The central bank raised interest rates",
    "Investors sold their bonds",
    " ",
]


@pytest.mark.filterwarnings("ignore:.*similar to nothing")
def test_texts_with_no_word_in_common_cluster_by_meaning(tmp_path):
    result = sc.cluster(TEXTS, "embedding", k=2)
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1, -1]
    result.save(tmp_path / "saved")
    assert sc.load(tmp_path / "saved").assign(["A puppy plays", "Stock prices"]).tolist() == [0, 1]


def test_a_model_may_be_a_local_folder(tmp_path):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    model.save(str(tmp_path))
    vectors = model.encode(TEXTS[:6], normalize_embeddings=True)
    found = sc.pairwise(TEXTS[:6], sc.get_similarity("embedding", model=tmp_path))
    assert found == pytest.approx(vectors @ vectors.T, abs=1e-5)
