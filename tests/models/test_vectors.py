import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr

from artm_engine import ARTM, Corpus
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.vectors.similarity import read_ratings
from artm_engine.models.vectors.space import sparse_vectors
from artm_engine.models.vectors.word2vec import write_word2vec
from tests.models.themes import LABELS, TEXTS, THEMES

PAIRS = [
    ("boats", "harbour", 9),
    ("piano", "violin", 8),
    ("boat", "piano", 1),
    ("soil", "opera", 2),
    ("x", "y", 5),
]


@pytest.fixture(scope="module")
def model():
    """Every document has two themes, so only the words' neighbours tell them apart."""
    texts = [f"{TEXTS[d]} {TEXTS[d + 1 + d % 2]}" for d in range(100)] + TEXTS[:20]
    frame = pl.DataFrame({"text": texts, "By": [None] * 100 + [f"{name} writer" for name in LABELS[:20]]})
    corpus = Corpus.from_texts(frame, modalities=["by"], max_df=1)
    return ARTM(for_vectors=True, n_jobs=1).fit(corpus)


@pytest.mark.parametrize("width", [1, 7, 10, 50])
def test_vectors_are_the_largest_log_lifts_at_unit_length(width):
    rng = np.random.default_rng(width)
    phi, shares = rng.dirichlet(np.ones(30), width).T, rng.dirichlet(np.ones(width) * 5)
    lifts = np.log1p(phi * shares / (phi @ shares)[:, None] / shares)
    kept = max(1, width // 10)
    expected = np.maximum(lifts - (np.sort(lifts)[:, [-kept - 1]] if width > 1 else 0), 0)
    vectors = sparse_vectors(phi.astype(np.float32), shares, 0.9)
    np.testing.assert_allclose(vectors, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-3)
    assert (np.count_nonzero(vectors, axis=1) == kept).all()


def test_neighbours_are_the_words_used_alike(model):
    vectors = model.word_vectors(zeros=0.6)
    near = vectors.neighbours("Boats", 3)
    assert set(near["word"]) < set(THEMES["sea"].split()) - {"boat"}
    assert near["similarity"][0] == pytest.approx(vectors.similarity("boat", near["word"][0]), abs=1e-5)
    assert (
        near["similarity"].is_sorted(descending=True) and near["topics"][0][0] in vectors.topics("boat")["id"]
    )
    assert vectors.similarity("boat", "piano") < 0.3 and "boat" in vectors and "harp" not in vectors


def test_tokens_of_all_modalities_share_one_space(model):
    assert model.word_vectors("BY", zeros=0.6).neighbours("piano", 1, of="text")["word"][0] == "music writer"
    assert model.word_vectors(zeros=0.6).neighbours("Farm Writer", 1, of="by")["word"][0] in THEMES["farm"]


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
def test_the_export_is_word2vecs_format(model, tmp_path, name):
    vectors = model.word_vectors()
    vectors.save(tmp_path / name)
    header, _, rest = (tmp_path / name).read_bytes().partition(b"\n")
    n, width = map(int, header.split())
    for word, expected in zip(vectors.words, vectors.vectors.toarray(), strict=True):
        written, _, rest = rest.partition(b" ")
        if name.endswith(".bin"):
            row, rest = np.frombuffer(rest[: 4 * width], "<f4"), rest[4 * width + 1 :]
        else:
            line, _, rest = rest.partition(b"\n")
            row = np.array(line.split(b" "), np.float32)
        assert written.decode() == word and (row == expected).all()
    assert n == 32 and not rest and vectors.vectors.nnz <= 0.1 * n * width


def test_exported_names_have_no_spaces_and_differ(model, tmp_path):
    write_word2vec(tmp_path / "v", ["new york", "new_york", '"a"'], model.word_vectors().vectors[:3])
    names = [line.split(" ")[0] for line in (tmp_path / "v").read_text().splitlines()[1:]]
    assert names == ["new_york", "new_york_", '"a"']


@pytest.mark.parametrize(("header", "sign"), [("", "\t"), ("Word 1;Word 2;Human (mean)\n", ";"), ("", ",")])
def test_word_similarity_is_spearmans_correlation_over_the_known_pairs(model, tmp_path, header, sign):
    (tmp_path / "pairs.csv").write_text(header + "\n".join(sign.join(map(str, row)) for row in PAIRS))
    vectors = model.word_vectors(zeros=0)
    expected = spearmanr([vectors.similarity(a, b) for a, b, _ in PAIRS[:4]], [9, 8, 1, 2]).statistic
    assert (
        model.word_similarity(tmp_path / "pairs.csv", zeros=0) == pytest.approx(expected) and expected > 0.5
    )


@pytest.mark.parametrize("line", ["{i},{a},{b},{r}", "{a},{b},{r},{i}", "{a} {b} {r}"])
def test_ratings_are_found_beside_row_numbers_and_gaps(model, tmp_path, line):
    rows = [("boat", "piano", "0E+00"), ("soil", "opera", 0), ("soil", "boat", "NA"), ("piano", "violin", 1)]
    (tmp_path / "p.txt").write_text(
        "\n".join(line.format(i=i, a=a, b=b, r=r) for i, (a, b, r) in enumerate(rows))
    )
    rated = read_ratings(tmp_path / "p.txt", model.encoder_)
    assert rated.ratings == [0, 0, 1] and rated.pairs[0][0] == model.encoder_.word_id("boat")


def test_updates_and_edits_are_scored_without_the_file(tmp_path):
    path, copy = tmp_path / "pairs.csv", tmp_path / "copy.csv"
    for each in path, copy:
        each.write_text("\n".join(",".join(map(str, row)) for row in PAIRS))
    ARTM(4, similar_words=path, n_jobs=1).fit(TEXTS).save(tmp_path / "m")
    path.unlink()
    model = ARTM.load(tmp_path / "m")
    before = model.scores_["word_similarity"]
    model.update([f"boat piano boat piano soil opera {word}" for word in THEMES["music"].split() * 100])
    assert before != model.scores_["word_similarity"] == pytest.approx(model.word_similarity(copy))
    model.edit(TEXTS, merge=[[0, 1]], edit_passes=2)
    assert model.scores_["word_similarity"] == pytest.approx(model.word_similarity(copy))


def test_what_has_no_vector_is_named(model):
    with pytest.raises(InputError, match="no vector for 'harp'"):
        model.word_vectors().neighbours("harp")
    with pytest.raises(SettingsError, match="no modality 'tags'"):
        model.word_vectors("tags")
    with pytest.raises(SettingsError, match="zeros=1"):
        model.word_vectors(zeros=1)
