import json

import polars as pl


def test_guides_come_from_flags_or_the_experiment_file_and_show_in_the_results(artm, texts, user, browser):
    flags = "--topics", 3, "--no-track", "--json"
    first = artm("run", texts, "--guide", "Farm: tractors, unicorn", "--guide", "piano", *flags, "--out", "a")
    report = json.loads(first.out)
    assert [topic["name"] for topic in report["topics"][:2]] == ["Farm", "piano"]
    assert "tomato" in report["topics"][0]["words"] and any("'unicorn'" in note for note in report["notes"])
    assert pl.read_csv(user.cwd / "a" / "guides.csv")["seeds"].to_list() == ["tractor", "piano"]

    (user.cwd / "guides.csv").write_text("topic,words\npiano,piano\n")
    (user.cwd / "e.yaml").write_text(f"input: {texts}\nguides: {{Farm: [tractor]}}\nguide_file: guides.csv\n")
    assert json.loads(artm("run", "e.yaml", *flags, "--out", "b").out)["topics"] == report["topics"]

    page = browser.new_page()
    page.goto(f"{(user.cwd / 'a' / 'explorer.html').as_uri()}#/topic/0")
    assert "Seed words: tractor" in page.inner_text("main")
    page.close()


def test_a_sweep_searches_the_strength_of_guides(artm, texts):
    flags = "--guide", "Farm: tractor", "--guide-strength", "0.1..3", "--trials", 4, "--finalist-seeds", 1
    report = json.loads(artm("sweep", texts, *flags, "--no-track", "--json").out)
    assert report["topics"][0]["name"] == "Farm" and "tomato" in report["topics"][0]["words"]
