import re

import numpy as np
import pytest

from artm_engine import ARTM, ArtmError, Corpus, budget
from artm_engine.corpus.building import footprint
from artm_engine.em import staged_start
from artm_engine.models.fitting.recipes import resolve
from artm_engine.models.fitting.sizing import Size, check_fit, fits_at_once, parts_of
from artm_engine.models.settings import ModelSettings

RNG = np.random.default_rng(0)
PHI = RNG.dirichlet(np.full(300, 0.05), 5)
COUNTS = RNG.poisson(120 * RNG.dirichlet(np.full(5, 0.2), 1400) @ PHI)
CORPUS = Corpus.from_matrix(COUNTS[:1200])


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(staged_start, "SMALLEST_SAMPLE", CORPUS.n_nonzeros // 10)
    monkeypatch.setattr(staged_start, "SAMPLE_A_TOPIC", 1)


@pytest.mark.parametrize(
    ("text", "size"), [("2GB", 2e9), (" 1.5 gib", 1.5 * 2**30), ("800m", 8e8), ("1,5 GB", 1.5e9)]
)
def test_sizes_are_read_as_people_write_them(text, size):
    assert budget.size_of(text) == size


@pytest.mark.parametrize("value", [2, "2", "0GB", "-1GB", "1,500 MB", "lots"])
def test_a_budget_that_is_no_clear_size_is_refused(value):
    with pytest.raises(ArtmError, match="not a size such as 2GB"):
        ARTM(2, memory_budget=value).fit(CORPUS)


def test_a_container_has_the_limits_of_its_group_and_those_above(tmp_path):
    files = {
        "proc/self/cgroup": "5:cpu:/a\n4:memory:/docker/hidden\n0::/a/b\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes": "3000\n",
        "sys/fs/cgroup/a/b/memory.max": "max\n",
        "sys/fs/cgroup/a/memory.max": "2000\n",
    }
    assert list(budget.container_limits(tmp_path)) == []
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(budget.container_limits(tmp_path)) == [3000, 2000]


def test_a_fit_that_cannot_fit_is_refused_with_a_remedy_that_works():
    with pytest.raises(ArtmError, match=r"needs about [\d.]+ GB .* memory_budget is 500 MB") as refusal:
        ARTM(50_000, memory_budget="500MB").fit(CORPUS)
    most = int(re.findall(r"at most ([\d,]+) topics", str(refusal.value))[0].replace(",", ""))
    check_fit(CORPUS, most, "500MB")
    with pytest.raises(ArtmError):
        check_fit(CORPUS, most + 1, "500MB")


def test_the_machine_is_the_budget_unless_a_smaller_one_is_set(monkeypatch):
    monkeypatch.setattr(budget, "available", lambda: 500 * budget.MB)
    monkeypatch.setattr(budget, "_swap", lambda: 0)
    for size in (None, "1TB"):
        with pytest.raises(ArtmError, match="container allows 500 MB"):
            ARTM(50_000, memory_budget=size).fit(CORPUS)


def test_the_machine_refuses_nothing_that_may_well_fit(monkeypatch):
    needed = Size.of(CORPUS, 50_000, "clusters", (), False).total
    monkeypatch.setattr(budget, "available", lambda: int(0.8 * needed))
    monkeypatch.setattr(budget, "_swap", lambda: 0)
    check_fit(CORPUS, 50_000, None)
    with pytest.raises(ArtmError):
        check_fit(CORPUS, 50_000, f"{0.7 * needed / budget.MB:.0f}MB")


def test_metadata_extensions_and_tracking_count_against_a_budget():
    rows = [{"text": "red wine " * 2 + "green tea" * (d % 2), "note": f"{d:10000}"} for d in range(500)]
    noted = Corpus.from_texts(rows, text="text", max_df=1.0)
    just = f"{Size.of(noted, 800, 'clusters', (), False).total / budget.MB + 1:.0f}MB"
    with pytest.raises(ArtmError, match="leave the long columns"):
        check_fit(noted, 800, just)
    bare = Corpus.from_texts([row["text"] for row in rows], max_df=1.0)
    check_fit(bare, 800, just)
    with pytest.raises(ArtmError, match="at most"):
        check_fit(bare, 800, just, parts=parts_of(vars(resolve(ModelSettings(correlated=True), bare))))
    tracked = budget.Budget(budget.size_of(just), True, tracking=100 * budget.MB)
    with budget.within(tracked), pytest.raises(ArtmError, match="untracked"):
        check_fit(bare, 800, None)


def test_fits_that_run_at_once_share_the_budget():
    size = Size.of(CORPUS, 5000, "clusters", (), True)
    for room, expected in ((0.5, 1), (3.5, 3)):
        with budget.within(budget.Budget(int(size.shared + room * size.own), True)):
            assert fits_at_once(CORPUS, 5000, ()) == expected


def test_mapped_files_are_not_limited_by_the_usual_number_of_open_files(tmp_path):
    resource = pytest.importorskip("resource")
    (file := tmp_path / "batch").write_bytes(b"x")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        assert sum(int(each[0]) for each in [budget.mapped(file, "r") for _ in range(400)]) == 400 * ord("x")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_reading_stops_once_the_documents_are_too_many(monkeypatch):
    monkeypatch.setattr(footprint, "BYTES_A_DOCUMENT", budget.GB)
    with budget.limited("1GB"), pytest.raises(ArtmError, match="reading the first 2 documents"):
        Corpus.from_texts(["green apples", "red wine"])


def test_a_large_corpus_is_fitted_in_stages_and_loses_little(large):
    staged, usual = (ARTM(5, init=init, n_jobs=1).fit(CORPUS) for init in (None, "clusters"))
    assert (staged.settings_.init, staged.n_passes_) == ("stages", 6)
    assert not any("passes" in note for note in staged.notes_)
    assert usual.n_passes_ > 10
    assert staged.score(COUNTS[1200:]) > usual.score(COUNTS[1200:]) - 0.01
    assert np.array_equal(ARTM(5, n_jobs=2).fit(CORPUS).phi_, staged.phi_)


def test_a_sample_is_not_used_if_it_would_have_few_documents_for_a_topic(large):
    padded = Corpus.from_matrix(np.vstack([COUNTS[:1200], 0 * COUNTS]))
    assert resolve(ModelSettings(n_topics=5), padded).init == "stages"
    assert resolve(ModelSettings(n_topics=40), padded).init == "clusters"


def test_the_passes_go_by_the_number_that_auto_chose(large, monkeypatch):
    monkeypatch.setattr(staged_start, "SAMPLE_A_TOPIC", CORPUS.n_nonzeros // 8)
    monkeypatch.setattr(staged_start, "FINAL_WORK", 1)
    model = ARTM("auto", n_jobs=1).fit(CORPUS)
    assert model.settings_.init == "clusters"
    assert model.converged_


@pytest.mark.parametrize(
    "options", [{"recipe": "fast"}, {"recipe": "plsa"}, {"n_background": 1}, {"levels": [2, 5]}]
)
def test_only_the_plain_fit_turns_to_stages(large, options):
    assert resolve(ModelSettings(n_topics=5, **options), CORPUS).init != "stages"


def test_the_fast_recipe_takes_no_more_passes_than_the_default(large):
    assert resolve(ModelSettings(n_topics=5, recipe="fast"), CORPUS).max_passes == 6


def test_given_passes_are_kept(large):
    assert resolve(ModelSettings(n_topics=5, max_passes=50), CORPUS).max_passes == 50
