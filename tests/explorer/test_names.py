import numpy as np
import pytest
from planted_topics import topic_result

import simclust as sc
from simclust.explorer.page import render_page
from simclust.explorer.payload import payload
from simclust.tree import summaries
from simclust_plugins.naming import distinctive_terms

SEQUENCES = {
    "p1": "MKWVTFISLLWHCY",
    "p2": "MKWVTFISLLWHCF",
    "q1": "GGPAGPDERNQQGA",
    "q2": "GGPAGPDERNQQGS",
}


def cluster_names(data, similarity):
    return sc.cluster(data, similarity, k=2, method="average").summary()["name"].tolist()


def test_names_leave_out_common_words_numbers_and_repeats():
    texts = ["the news 2004 goal goals", "The news 2004 Goal goals", "news of tax", "news on tax"]
    assert distinctive_terms(texts, [[0, 1], [2, 3], []]) == ["goal", "tax", ""]
    assert distinctive_terms(texts, [np.arange(4)])[0].startswith("news")
    assert distinctive_terms(["", "?!"], [[0], [1]]) == ["", ""]


def test_sequences_are_named_by_their_descriptions_or_else_by_an_id():
    assert cluster_names(SEQUENCES, "spectrum") == ["p1", "q1"]
    headers = ["Serum albumin OS=Bos", "Albumin OS=Bos", "Collagen I OS=Mus", "Collagen OS=Mus"]
    data = sc.Dataset(list(SEQUENCES.values()), list(SEQUENCES), descriptions=headers)
    assert cluster_names(data, "spectrum") == ["albumin", "collagen"]


def test_sets_are_named_by_their_elements():
    baskets = [{"tea", "jam"}, {"tea", "bun"}, {"saw", "nail"}, {"saw", "glue"}]
    assert cluster_names(baskets, "jaccard") == ["tea", "saw"]


def test_cohesion_of_small_nodes_is_their_mean_similarity():
    result = topic_result()
    values = sc.pairwise(result.dataset, "tfidf")
    found = payload(result.pruning)["summaries"]
    assert len(found) == 39
    for node, summary in found.items():
        members = result.tree.members(int(node))
        pairs = values[np.ix_(members, members)][np.triu_indices(len(members), 1)]
        assert summary["cohesion"] == pytest.approx(pairs.mean())
        assert set(summary["typical"]) <= set(members)


def test_a_costly_similarity_is_asked_for_a_bounded_number_of_pairs(monkeypatch):
    result = sc.cluster(
        np.random.default_rng(0).random((1500, 2)), "euclidean", k=3, method="single"
    )
    result.comparison.work[:] = 1000  # a millisecond a pair
    asked, tile = [], result.similarity.tile
    monkeypatch.setattr(
        result.similarity, "tile", lambda a, b, out: (asked.append(out.size), tile(a, b, out))
    )
    render_page(result)
    assert sum(asked) < summaries.BUDGET_NANOSECONDS / 1e6 + 3 * (32**2 + 16**2)


def test_a_flat_result_has_no_page():
    result = sc.cluster([[0], [1], [9]], "euclidean", method="components", threshold=2)
    with pytest.raises(ValueError, match="gives no tree"):
        render_page(result)


def test_a_chain_is_summarised_sparsely_but_all_the_way_down():
    result = sc.cluster(np.arange(3000.0)[:, None] ** 2, "euclidean", k=1, method="single")
    sizes = np.sort(result.tree.sizes[list(map(int, payload(result.pruning)["summaries"]))])
    assert len(sizes) < 400 and sizes[0] == 2 and (sizes[11:] / sizes[10:-1]).max() < 1.1
