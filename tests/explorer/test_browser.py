import numpy as np
import pandas as pd
import pytest
from planted_topics import topic_result
from planted_trees import AWKWARD, blobs_with_strays, chain, random_tree, tree_of
from playwright.sync_api import expect

import simclust as sc
from simclust.tree import Scale


def press(page, name, row=0):
    page.get_by_role("button", name=name, exact=True).nth(row).click()


def sizes(page):
    return [int(size.replace(",", "")) for size in page.locator(".size b").all_inner_texts()]


def names(page):
    return page.locator(".row .name").all_text_contents()


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path()


def pruning_in(page, tree):
    return sc.Pruning.from_json(tree, downloaded(page, "Save JSON"))


def test_split_merge_undo_and_redo_with_names_and_labels(open_page):
    page = open_page(topic_result().tree)
    assert sizes(page) == [20, 20] and "animal" in names(page)[0] and "engine" in names(page)[1]
    press(page, "Split")
    assert sizes(page) == [10, 10, 20] and "kitten" in names(page)[0] and "puppy" in names(page)[1]
    expect(page.get_by_role("row").first).to_contain_text("100% cats")
    press(page, "Merge", row=1)
    assert sizes(page) == [20, 20]
    press(page, "Undo")
    assert sizes(page) == [10, 10, 20]
    press(page, "Redo")
    page.locator("circle").click()
    assert sizes(page) == [40]


def test_one_click_passes_over_strays_and_one_click_brings_them_back(open_page):
    page = open_page(sc.build_tree(blobs_with_strays(), "euclidean", method="single").prune())
    press(page, "Split")
    assert sizes(page) == [40, 40, 5] and names(page)[2] == "5 stray items"
    press(page, "Show")
    assert sizes(page) == [40, 40, 1, 1, 1, 1, 1]
    press(page, "Merge")
    assert sizes(page) == [85]


@pytest.mark.parametrize("chaining", [0.3, 0.97])
def test_the_page_splits_and_cuts_as_python_does(open_page, chaining):
    tree = random_tree(400, seed=3, chaining=chaining)
    page, pruning = open_page(tree.prune()), tree.prune()
    for _ in range(4):
        node = int(page.get_by_role("row").first.get_attribute("data-node"))
        pruning.split(node, skip_strays=True)
        page.keyboard.press("s")
    assert pruning_in(page, tree).nodes == pruning.nodes
    page.get_by_role("slider").fill("17")
    assert (pruning_in(page, tree).labels == tree.cut(17)).all()


def test_search_shows_where_an_item_sits(open_page):
    page = open_page(topic_result())
    page.get_by_label("Find an item").fill("RAILS vehicle")
    expect(page.locator(".details h2")).to_have_text("10 items found in 1 cluster")
    expect(page.get_by_role("row").nth(1)).to_contain_text("10 found")
    page.get_by_label("Find an item").fill("(")
    expect(page.locator(".details h2")).to_have_text("0 items found")
    page.get_by_label("Find an item").fill("trains-3")
    page.keyboard.press("Enter")
    page.keyboard.press("s")
    expect(page.get_by_role("row", selected=True)).to_contain_text("100% trains")
    assert {f"trains-{i}" for i in range(10)} == set(page.locator(".id").all_inner_texts())


def test_keyboard_edits_survive_a_reload_and_return_to_python(open_page):
    result = topic_result()
    page = open_page(result)
    for key in ["ArrowDown", "s", "r", *"my/z", "Enter"]:
        page.keyboard.press(key)
    page.reload()
    assert sizes(page) == [20, 10, 10] and names(page)[1] == "my/z"
    saved = downloaded(page, "Save JSON")
    pruning = sc.Pruning.from_json(result.tree, saved)
    table = pd.read_csv(downloaded(page, "Save TSV"), sep="\t")
    assert table.equals(pruning.to_frame()[["id", "cluster", "name"]].astype(table.dtypes))
    page.keyboard.press("z")
    page.keyboard.press("Control+z")
    assert sizes(page) == [20, 20]
    page.locator("[type=file]").set_input_files(saved)
    expect(page.locator(".row .name").nth(1)).to_have_text("my/z")
    other = {
        "name": "p.json",
        "mimeType": "text/plain",
        "buffer": chain(40).prune().to_json().encode(),
    }
    page.locator("[type=file]").set_input_files(other)
    expect(page.get_by_role("status")).to_contain_text("another tree")
    press(page, "Reset")
    assert sizes(page) == [20, 20]


def test_a_click_that_ends_a_renaming_still_counts(open_page):
    result = topic_result()
    page = open_page(result)
    page.get_by_label("Cluster name").fill("pets")
    press(page, "Split", row=1)
    assert sizes(page) == [20, 10, 10] and names(page)[0] == "pets"


def test_markup_quotes_and_right_to_left_script_stay_text(open_page):
    data = sc.Dataset([f"{text} shared words" for text in AWKWARD], AWKWARD, AWKWARD)
    result = sc.cluster(data, "tfidf", k=1, method="average")
    result.pruning.rename(result.tree.root, AWKWARD[0])
    page = open_page(result)
    assert names(page) == AWKWARD[:1] and page.locator("b", has_text="x").count() == 0
    for kind, texts in [(".id", AWKWARD), (".chip", AWKWARD), (".excerpt", data.items)]:
        assert set(page.locator(kind).all_text_contents()) == set(texts)
    assert pd.read_csv(downloaded(page, "Save TSV"), sep="\t")["id"].tolist() == AWKWARD


def test_the_theme_follows_the_system_until_it_is_switched(open_page):
    page = open_page(tree_of([]))
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".simclust")).to_have_css("background-color", "rgb(22, 25, 30)")
    press(page, "Switch theme")
    page.reload()
    expect(page.locator(".simclust")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_very_deep_chain_works_and_draws_only_the_rows_in_view(open_page):
    page = open_page(chain(100_000).prune())
    press(page, "Split")
    assert sizes(page) == [90_000, 10_000]
    press(page, "Show")
    page.keyboard.press("End")
    expect(page.get_by_role("row", selected=True)).to_contain_text("99999")
    assert page.get_by_role("row").count() < 40
    page.keyboard.press("m")
    assert sizes(page) == [100_000]


def test_many_small_families_are_not_taken_for_strays(open_page):
    pairs = np.arange(0, 2000, 2)
    tree = sc.Tree.from_edges(range(2000), pairs, pairs + 1, np.ones(1000), Scale("similarity"))
    expect(open_page(tree.prune(1000)).locator("h1")).to_have_text("1,000 clusters")
