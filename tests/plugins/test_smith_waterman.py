import os
import subprocess
import sys
from itertools import islice
from unittest import mock

import numpy as np
import pytest
from Bio import Align
from Bio.Align import substitution_matrices
from hypothesis import given, settings
from hypothesis import strategies as st

import simclust as sc
from simclust_plugins.alignment import identity
from simclust_plugins.alignment.scheme import AMINO_ACIDS, Scheme, clean, named_scores, to_codes

LETTERS = "ARNDCQEGHILKMFPSTWYV"
# Stretches of five globins, and ubiquitin.
REAL = [
    "MVLSPADKTNVKAAWGKVGAHAGEYGAEALERMFLSFPTTKTYFPHFDLSHGSAQVKGHGKKVADALTNAVAHVDDMPNALSALSDLHAHKL",
    "MVLSAADKTNVKAAWSKVGGHAGEYGAEALERMFLGFPTTKTYFPHFDLSHGSAQVKAHGKKVGDALTLAVGHLDDLPGALSNLSDLHAHKL",
    "MVLSGEDKSNIKAAWGKIGGHGAEYGAEALERMFASFPTTKTYFPHFDVSHGSAQVKGHGKKVADALASAAGHLDDLPGALSALSDLHAHKL",
    "MVHLTPEEKSAVTALWGKVNVDEVGGEALGRLLVVYPWTQRFFESFGDLSTPDAVMGNPKVKAHGKKVLGAFSDGLAHLDNLKGTFATLSEL",
    "MVLSEGEWQLVLHVWAKVEADVAGHGQDILIRLFKSHPETLEKFDRFKHLKTEAEMKASEDLKKHGVTVLTALGAILKKKGHHEAELKPLAQ",
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG",
]


def scores(sequences, normalize="raw", **params):
    return sc.pairwise(
        sequences, sc.get_similarity("smith_waterman", normalize=normalize, **params)
    )


def aligner(matrix="BLOSUM62", gap_open=11, gap_extend=1):
    return Align.PairwiseAligner(
        mode="local",
        substitution_matrix=substitution_matrices.load(matrix),
        open_gap_score=-gap_open - gap_extend,
        extend_gap_score=-gap_extend,
    )


def families(count, members, change=0.3, letters=LETTERS, seed=0):
    rng, sequences = np.random.default_rng(seed), []
    for _ in range(count):
        parent = rng.choice(list(letters), rng.integers(60, 200))
        for _ in range(members):
            mutated = rng.random(len(parent)) < change
            child = np.where(mutated, rng.choice(list(letters), len(parent)), parent)
            sequences.append("".join(child[rng.random(len(child)) > 0.03]))
    return sequences


@pytest.mark.parametrize(
    "scheme", [("BLOSUM62", 11, 1), ("PAM250", 0, 2), ("BLOSUM45", 90, 0)], ids=str
)
def test_scores_equal_biopython(scheme):
    sequences = families(14, 5) + REAL
    found = scores(sequences, matrix=scheme[0], gap_open=scheme[1], gap_extend=scheme[2])
    peer = aligner(*scheme)
    rows, columns = np.triu_indices(len(sequences))
    expected = [peer.score(sequences[i], sequences[j]) for i, j in zip(rows, columns, strict=True)]
    assert found[rows, columns].tolist() == found[columns, rows].tolist() == expected
    assert (found > 255).sum() > len(sequences)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.text(LETTERS + "BZX", min_size=1, max_size=40), min_size=2, max_size=5),
    st.integers(0, 12),
    st.integers(0, 3),
)
def test_any_sequences_and_gap_costs_equal_biopython(sequences, gap_open, gap_extend):
    peer = aligner("BLOSUM62", gap_open, gap_extend)
    found = scores(sequences, alphabet="protein", gap_open=gap_open, gap_extend=gap_extend)
    assert found.tolist() == [[peer.score(a, b) for b in sequences] for a in sequences]


@pytest.mark.parametrize(
    ("a", "b", "params", "expected"),
    [
        ("HEAGAWGHEE", "PAWHEAE", {}, 17),
        ("MKWVTFISLLWHCYRGVF", "MKWVTFGGGISLLWHCYRGVF", {}, 94),
        ("MKWVTFISLLWHCYRGVF", "MKWVTFGGGISLLWHCYRGVF", {"gap_open": 10}, 95),
        *(("W" * n, "W" * n, {}, 11 * n) for n in (22, 23, 24, 3000, 6000)),
        ("AYCIAEC", "GPRCC", {"gap_open": 0, "gap_extend": 2}, 12),
        ("MFWNSV", "GWVF", {"gap_open": 0}, 13),
        ("MKWVC", "mkwvc", {}, 34),
        ("MKWVC*", "MK-WVC.", {}, 34),
        ("MKW*VC", "MKW*VC", {}, 35),
        ("WWWW", "PPPP", {}, 0),
        ("XXXX", "XXXX", {}, 0),
        ("MKW", "MKWVCHY", {}, 21),
    ],
    ids=lambda value: str(value)[:12],
)
def test_known_scores(a, b, params, expected):
    assert scores([a, b], **params)[0, 1] == expected


def test_rare_amino_acids_score_as_x_with_one_warning():
    with pytest.warns(UserWarning, match="scored as X") as caught:
        assert (scores(["MKUWC", "MKOWC", "MKJWC"]) == 29).all()
    assert len(caught) == 1


@pytest.mark.parametrize("bad", ["MK7W", "MK\u200bW"])
def test_a_foreign_character_is_named_with_record_and_position(bad):
    with pytest.raises(ValueError, match=r"'second'.*position 3"):
        scores({"first": "MKW", "second": bad})


@pytest.mark.parametrize(
    ("sequences", "params", "message"),
    [
        (["MKW", ""], {}, "empty"),
        (["MKW", "W" * 200_001], {}, "limit is 200,000"),
        (["MKW"], {"gap_open": -1}, "gap_open"),
        (["MKW"], {"matrix": "BLOSUM63"}, "BLOSUM62"),
        (["MKW"], {"gap_open": 0, "normalize": "bits"}, "proportion to their length"),
        (["MKW"], {"min_coverage": 80, "normalize": "identity"}, "0 to 1"),
    ],
)
def test_bad_input_is_refused(sequences, params, message):
    with pytest.raises(ValueError, match=message):
        scores(sequences, **params)


def test_normalisations():
    pair = ["MKW", "MKWVCHY"]
    bits = (0.267 * 21 - np.log(0.041)) / np.log(2)
    assert scores(pair, "bits")[0, 1] == pytest.approx(bits)
    assert scores(pair, "corrected")[0, 1] == pytest.approx(bits - np.log2(21))
    assert scores(pair, "query") == pytest.approx(np.array([[1, 1], [21 / 49, 1]]))
    assert scores(["XXXX", "WWWW"], "query").tolist() == [[0, 0], [0, 1]]


def test_nucleotides_on_one_or_both_strands():
    sequences = ["ACGTTGCATT", "ACGUUGCAUU", "AATGCAACGT"]
    scheme = {"match": 5, "mismatch": -4, "gap_open": 9, "gap_extend": 1}
    assert scores(sequences, **scheme, both_strands=False)[0].tolist() == [50, 50, 20]
    assert scores(sequences, **scheme)[0].tolist() == [50, 50, 50]
    assert sc.cluster(sequences, "smith_waterman", k=1).details["alphabet"] == "dna"


@pytest.mark.parametrize(
    ("letters", "params"),
    [("ACGT", {}), (LETTERS, {"matrix": "PAM70"}), (LETTERS, {"gap_open": 14})],
)
def test_random_sequences_score_as_unrelated(letters, params):
    corrected = scores(families(60, 1, letters=letters), "corrected", **params)
    assert abs(np.median(corrected[np.triu_indices(60, 1)])) < 3


def test_identity_is_that_of_an_optimal_alignment():
    sequences, peer = families(1, 8, 0.25) + REAL[:3], aligner()
    found = scores(sequences, "identity")
    assert (found == found.T).all()
    assert (found[:8, 8:] == 0).all()
    for i, j in zip(*np.nonzero(found), strict=True):
        optimal = [a.counts().identities / a.length for a in peer.align(sequences[i], sequences[j])]
        assert found[i, j] in optimal
    assert np.count_nonzero(found) == 64 + 9


def test_coverage_keeps_fragments_apart():
    sequences = [REAL[0], REAL[0][:40], REAL[0][:40] + REAL[5][:50], REAL[1]]
    assert scores(sequences, "identity")[0, 1] == 1
    covered = scores(sequences, "identity", min_coverage=0.8)[0]
    assert covered[1] == covered[2] == 0
    assert covered[3] > 0.8


@pytest.mark.parametrize("letters", [LETTERS, "ACGT"])
def test_the_prefilter_finds_each_family_with_exact_values(letters):
    sequences = families(80, 5, 0.25 if letters == LETTERS else 0.1, letters)
    exact = sc.neighbor_graph(sequences, "smith_waterman", neighbors=4)
    found = sc.neighbor_graph(sequences, "smith_waterman", neighbors=4, approximate=True)
    assert (found != exact).nnz == 0


def test_identical_peptides_stay_together_under_the_prefilter():
    sequences = [*families(20, 4), "AAAA", "GS", "AAAA", "GS"]
    labels = sc.cluster(sequences, "smith_waterman", approximate=True).labels
    assert labels[-4] == labels[-2] != labels[-1] == labels[-3]


def test_the_narrowest_vectors_give_the_same_scores(tmp_path):
    code = (
        "import sys, simclust as sc;"
        "raw = sc.get_similarity('smith_waterman', normalize='raw');"
        "print(sc.pairwise(sys.argv[1:], raw).sum())"
    )
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": tmp_path}
    printed = subprocess.check_output([sys.executable, "-c", code, *REAL], env=os.environ | generic)
    assert float(printed) == scores(REAL).sum()


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.integers(0, 10**6), st.integers(0, 12), st.integers(1, 3), st.sampled_from([0, 2**21]))
def test_a_pair_with_long_gaps_is_traced_as_biopython_would(seed, gap_open, gap_extend, held):
    rng = np.random.default_rng(seed)
    parent = rng.choice(list(LETTERS), rng.integers(20, 500))
    pair = []
    for _ in range(2):
        letters = np.where(rng.random(len(parent)) < 0.1, rng.permutation(parent), parent)
        start = rng.integers(5, len(parent))
        pair.append("".join([*letters[:start], *letters[start + rng.integers(80) :]]))
    scheme = Scheme.of(named_scores("BLOSUM62", AMINO_ACIDS), gap_open, gap_extend)
    codes = to_codes(clean(pair), "protein")
    with mock.patch.object(identity, "HELD_BYTES", held):
        score, share = identity.identities(scheme, codes[:1], codes[1:], np.ones(1), 0)
    optimal = aligner("BLOSUM62", gap_open, gap_extend).align(*pair)
    assert score == optimal.score
    shares = [a.counts().identities / a.length for a in islice(optimal, 300)]
    assert share in shares or len(shares) in (0, 300)  # cheap gaps allow countless alignments


def test_identity_is_the_same_in_large_tiles_small_tiles_and_scattered_pairs():
    sequences = families(12, 6, 0.2)
    similarity = sc.get_similarity("smith_waterman", normalize="identity", min_coverage=0.8)
    whole = sc.pairwise(sequences, similarity)
    assert 400 < np.count_nonzero(whole) <= 12 * 36
    assert (sc.pairwise(sequences[:9], similarity) == whole[:9, :9]).all()
    codes = similarity.fit_encode(sequences)
    assert (
        similarity.pairs(codes, codes, *np.indices(whole.shape).reshape(2, -1)) == whole.flat
    ).all()


def test_identity_past_16_bits():
    assert (
        scores(["W" * 3500 + "C" * 500, "W" * 3500 + "A" + "C" * 499], "identity")[0, 1]
        == 3999 / 4000
    )
