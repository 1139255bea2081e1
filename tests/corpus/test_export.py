import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artm_engine import ArtmError, Corpus, export
from artm_flows.cli import main

TABLE = "id,text,author\nmy doc,Cats chase mice. Mice flee cats!,Ann Lee\n007,,\nc,Кошки спят,Ann_Lee\n"


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "in.csv").write_text(TABLE, "utf-8")
    return Corpus.read(tmp_path / "in.csv", modalities=["author"])


def test_vowpal_wabbit_keeps_order_modalities_and_empty_documents(corpus, tmp_path):
    (path,) = export(corpus, tmp_path / "out.vw")
    assert path.read_text("utf-8").splitlines() == [
        "my_doc |text cats chase mice mice flee cats |author Ann_Lee",
        "007 |text",
        "c |text кошка спать |author Ann_Lee_",
    ]


def test_uci_reads_back_the_same(corpus, tmp_path):
    docword, _ = export(corpus, tmp_path / "docword.out.txt")
    back = Corpus.read(docword)
    assert back.vocabulary.modalities == corpus.vocabulary.modalities
    assert (back.matrix() != corpus.matrix()).nnz == 0


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.text("aб :|_1\n", max_size=4), min_size=1, max_size=6, unique=True), st.integers(0, 99))
@pytest.mark.parametrize("name", ["out.vw", "docword.out.txt"])
def test_any_tokens_and_counts_survive_a_round_trip(name, tmp_path_factory, tokens, seed):
    counts = (
        np.random.default_rng(seed).choice([0, 1, 2, 1 / 3, 1e-7, 3e9], (4, len(tokens))).astype(np.float32)
    )
    counts[0] = np.arange(1, len(tokens) + 1)
    back = Corpus.read(
        export(Corpus.from_matrix(counts, tokens), tmp_path_factory.mktemp("x") / name)[0], encoding="utf-8"
    )
    matrix = back.matrix().toarray()
    assert np.array_equal(matrix[:, np.argsort(matrix[0])], counts)


def test_no_file_is_replaced_or_left_half_made(corpus, tmp_path):
    (tmp_path / "vocab.out.txt").write_text("mine")
    with pytest.raises(ArtmError, match=r"vocab\.out\.txt: File exists"):
        export(corpus, tmp_path / "docword.out.txt")
    assert (tmp_path / "vocab.out.txt").read_text() == "mine"
    assert not (tmp_path / "docword.out.txt").exists()
    with pytest.raises(ArtmError, match="cannot tell the format"):
        export(corpus, tmp_path / "out.csv")


def test_the_command_replaces_only_its_own_files(corpus, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ARTM_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "job.yaml").write_text("{input: in.csv, modalities: [author], out: elsewhere}")
    for source in ("in.csv", "job.yaml"):
        assert main(["export", source, "--out", "docword.x.txt", "--stop-words", "mice"]) == 0
    assert "mice" not in (vocabulary := (tmp_path / "vocab.x.txt").read_text("utf-8"))
    assert "Ann_Lee author" in vocabulary
    (tmp_path / "vocab.x.txt").write_text("mine")
    assert main(["export", "in.csv", "--out", "docword.x.txt"]) == 1
    assert "has changed" in capsys.readouterr().err
