import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from simclust.arrays import csr_arrays, renumber, to_csr
from simclust.graph import _links
from simclust.graph._long_lists import Piles
from simclust.similarity import pruned_product

quick = settings(derandomize=True, deadline=None, max_examples=60)
generators = st.integers(0, 10**6).map(np.random.default_rng)


@quick
@given(generators, st.integers(2, 60), st.integers(1, 20))
def test_undirected_links_are_the_mean_of_both_directions(rng, n, width):
    neighbors = np.array([rng.permutation(n + 3)[:width] - 3 for _ in range(n)], np.intc).clip(-1)
    weights = rng.integers(3, size=neighbors.shape).astype(float)
    dense = np.zeros((n, n + 1))
    np.put_along_axis(dense, neighbors, weights, axis=1)
    graph = to_csr(*_links.undirected(neighbors, weights), n)
    assert np.array_equal(graph.toarray(), (dense[:, :n] + dense[:, :n].T) / 2)
    assert graph.nnz == np.count_nonzero(graph.toarray())


@quick
@given(generators, st.integers(1, 200), st.sampled_from([0.3, 1, 6]), st.booleans())
def test_components_equal_scipy(rng, n, degree, symmetric):
    # Dense blocks with few links between them, which each item's first few links would miss.
    blocks = rng.integers(4, size=n)
    chance = np.where(blocks[:, None] == blocks, 4 * degree / n, 2 / n**2)
    links = rng.random((n, n)) < chance
    graph = sparse.csr_array(links | links.T if symmetric else links)
    expected = renumber(connected_components(graph, directed=False)[1])
    assert np.array_equal(_links.components(csr_arrays(graph), symmetric), expected)


@quick
@given(generators, st.integers(1, 400), st.sampled_from(["ties", "signs", "magnitudes", "rising"]))
def test_long_lists_equal_sorting(rng, size, kind):
    n = rng.integers(1, 6000)
    values = {
        "ties": rng.choice([-np.inf, -0.0, 0.0, 1.0], n),
        "signs": rng.normal(size=n),
        "magnitudes": 10 ** rng.uniform(-300, 300, n),
        "rising": 1 + np.arange(n) * 2.0**-52,
    }[kind]
    piles, items = Piles(1, size), rng.permutation(n).astype(np.intc)
    piles.add(values[None], 1, np.array([-1], np.intc), items, items)
    (scores,), (found,) = piles.lists()
    best = np.lexsort((items, -values))[:size]
    assert found.tolist() == [*items[best], *[-1] * (size - len(best))]
    assert np.array_equal(scores[: len(best)], values[best])


@quick
@given(generators, st.sampled_from([0.002, 0.05, 0.6]), st.integers(1, 60))
def test_a_pruned_product_keeps_the_largest_entries(rng, density, size):
    a, b = (
        (sparse.random_array(shape, density=density, rng=rng, format="csr") * 3).ceil()
        for shape in [(20, 30), (30, rng.integers(1, 2000))]
    )
    expected = (a @ b).toarray()
    np.put_along_axis(expected, np.argsort(-expected, kind="stable")[:, size:], 0, axis=1)
    found = pruned_product(a, b, size)
    assert np.array_equal(found.toarray(), expected)
    assert found.has_canonical_format
