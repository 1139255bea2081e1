"""Documents in several languages, through the command line and the served explorer."""

import json
import threading

import polars as pl
import pytest
from playwright.sync_api import expect

from artm_engine import ARTM, Corpus
from artm_engine.explore.search.index import Index
from artm_flows.browsing.app import application
from artm_flows.refresh.sample import Reading, sample_of
from artm_flows.servers import access, listening
from tests.flows.test_explorer_page import opened, sound  # noqa: F401
from tests.models import bilingual

QUICK = "--topics", 4, "--n-jobs", 1, "--no-track"


@pytest.fixture
def files(tmp_path):
    pl.DataFrame(bilingual.rows()).write_csv(tmp_path / "parallel.csv")
    pl.DataFrame(bilingual.unaligned()).write_csv(tmp_path / "unaligned.csv")
    pl.DataFrame(bilingual.rows(12, seed=1)).select("id", "ru").write_csv(tmp_path / "russian.csv")
    (tmp_path / "pairs.tsv").write_text(bilingual.dictionary() + "zebra\tзебра\n", "utf-8")
    return tmp_path


def test_parallel_columns_from_a_run_to_an_update(artm, files):
    out, later = files / "out", files / "later"
    artm(
        "run",
        files / "parallel.csv",
        "--text",
        "en",
        "--parallel",
        "ru",
        "--parallel",
        "fr=french",
        *QUICK,
        "--no-excerpts",
        "--out",
        out,
    )
    assert pl.read_csv(out / "language-words.csv").height == 12
    assert ("horses", "лошадь") in pl.read_csv(out / "translations.csv").select("word", "translation").rows()
    phrase = " ".join(bilingual.rows()[0]["ru"].split()[:4]).encode()
    assert not any(phrase in path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert "ru" not in [
        *pl.read_csv(out / "documents.csv").columns,
        *Index.open(out / "index", out / "model").documents.columns,
    ]
    assert "russian: лошадь" in artm("translate", out, "Horse").out
    assert "not in the vocabulary" in artm("translate", out, "zebra", status=1).err

    artm("transform", out, files / "russian.csv", "--out", files / "theta.csv")
    new, old = (
        table.drop("id").to_numpy().argmax(axis=1)
        for table in (pl.read_csv(files / "theta.csv"), pl.read_parquet(out / "theta.parquet"))
    )
    assert new.tolist() == old[:12].tolist()
    artm("update", out, files / "russian.csv", "--no-track", "--out", later)
    assert ARTM.load(later / "model").changes_.documents == 12
    found = json.loads(artm("search", later, "chevaux et chiens", "--limit", 23, "--json").out)["results"]
    assert {each["id"] for each in found} >= {"d1-2", "d1-6", "d1-10"}


def test_a_language_column_and_a_dictionary_in_an_experiment_file(artm, files):
    settings = "input: unaligned.csv\nlanguage_column: lang\nbilingual_dictionary: pairs.tsv\nout: out\n"
    (files / "run.yaml").write_text(settings + "dictionary_by_topic: true\n")
    artm("run", files / "run.yaml", *QUICK)
    assert pl.read_csv(files / "out" / "unknown-pairs.csv")["word"].to_list() == ["zebra"]
    found = json.loads(artm("search", files / "out", "horses", "--where", "lang=ru", "--json").out)["results"]
    assert len(found) == 10 and all(
        int(each["id"][3:]) % 4 == 2 and "лошад" in each["snippet"] for each in found[:3]
    )


def test_gates_read_every_language():
    model = ARTM(4, n_jobs=1).fit(Corpus.from_texts(bilingual.rows(), text="en", parallel="ru"))
    russian = model.encoder_.encode([row["ru"] for row in bilingual.rows(12, seed=1)])
    sample = sample_of((russian, russian.identities[:, 1] > 0))
    assert len(sample) == 12 and len(sample.vocabulary) > 10 and (Reading.of(model, sample).ids >= 0).all()


def test_the_served_explorer_shows_and_searches_each_language(opened):  # noqa: F811
    model = ARTM(4, n_jobs=1).fit(Corpus.from_texts(bilingual.rows(), text="en", parallel=["ru", "fr"]))
    model.hide_topics(int(model.transform(["songs"]).argmax()))
    server = listening.guarded(application(Index.build(model, [row["en"] for row in bilingual.rows()])), None)
    with access.listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            with opened(access.url("127.0.0.1", listener.getsockname()[1])) as page:
                page.get_by_role("link", name="Languages").click()
                expect(page.locator(".language-topics > li")).to_have_count(3)
                sound(page)
                page.locator(".language-topics a.named", has_text="horses").or_(
                    page.locator(".language-topics a.named", has_text="dogs")
                ).first.click()
                expect(page.locator(".languages li", has_text="horses").first).to_contain_text("лошадь")
                page.get_by_role("link", name="Search", exact=True).click()
                page.get_by_role("textbox", name="Query").fill("лошадью")
                page.keyboard.press("Enter")
                expect(page.locator(".group li mark").first).to_have_text("horses")
        finally:
            server.should_exit = True
            thread.join()
