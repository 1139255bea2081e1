import json

import polars as pl

from tests.flows.conftest import THEMES


def test_vectors_are_trained_scored_listed_exported_and_shown(artm, texts, user, browser):
    (user.cwd / "pairs.tsv").write_text("boat\tharbour\t9\npiano\topera\t8\nboat\tpiano\t1\nsoil\topera\t2\n")
    (user.cwd / "e.yaml").write_text(
        f"input: {texts}\nfor_vectors: true\nsimilar_words: pairs.tsv\ntopics: 3\n"
    )
    report = json.loads(artm("run", "e.yaml", "--no-track", "--json", "--out", "a").out)
    assert report["scores"]["word_similarity"] > 0.5
    assert set(pl.read_csv(user.cwd / "a" / "neighbours.csv").filter(word="boat")["neighbour"]) < set(
        THEMES[0].split()
    )

    found = json.loads(artm("neighbours", "a", "Pianos", "--top", 2, "--json").out)["neighbours"]
    assert len(found) == 2 and all(each["word"] in THEMES[1] for each in found)
    assert "no vector for 'harp'" in artm("neighbours", "a", "harp", status=1).err
    artm("vectors", "a", "--out", "vectors.txt")
    assert (user.cwd / "vectors.txt").read_text().startswith("30 3\n")

    page = browser.new_page()
    page.goto((user.cwd / "a" / "explorer.html").as_uri())
    page.click("text=Similar words")
    page.fill("[aria-label=Word]", "Boa")
    assert page.inner_text(".similar h2") == "boat" and page.inner_text(".similar li a") in THEMES[0]
    page.close()
