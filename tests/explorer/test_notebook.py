import io

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from planted_topics import topic_result
from planted_trees import chain, random_tree, tree_of

import simclust as sc

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def test_the_widget_and_the_pruning_follow_each_other():
    result = topic_result()
    widget, pruning = result.explore(), result.pruning
    pruning.split(pruning.nodes[0])
    assert widget.state["nodes"] == pruning.nodes and len(pruning) == 3
    root = result.tree.root
    widget.set_state({"state": widget.state | {"nodes": [root], "names": {str(root): "all"}}})
    assert (pruning.nodes, pruning.names) == ([root], {root: "all"})
    pruning.undo()
    assert len(widget.state["nodes"]) == 3 and widget.state["names"] == {}


def test_the_plot_shows_named_clusters_and_the_matrix_in_tree_order():
    result = topic_result()
    result.pruning.rename(result.pruning.nodes[0], r"$\costs$")
    figure = result.plot()
    figure.savefig(io.BytesIO())
    dendrogram, matrix = figure.axes[:2]
    labels = {label.get_text() for label in dendrogram.get_yticklabels()}
    assert labels == {r"$\costs$ (20)", f"{result.summary()['name'][1]} (20)"}
    order = result.tree.order
    expected = sc.pairwise(result.dataset, "tfidf")[np.ix_(order, order)]
    assert np.ma.allclose(matrix.images[0].get_array(), expected)


@pytest.mark.parametrize(
    ("pruning", "rows"),
    [(tree_of([]).prune(), 1), (chain(3000).prune(2), 2), (random_tree(300, 0).prune(200), 40)],
)
def test_any_tree_can_be_plotted_without_its_data(pruning, rows):
    assert len(pruning.plot().axes[0].get_yticks()) == rows
