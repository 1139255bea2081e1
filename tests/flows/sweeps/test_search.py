"""The search itself, on a corpus of planted topics."""

from dataclasses import replace

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError, SettingsError, StorageError
from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers import Regularizer
from artm_engine.scores import Score
from artm_flows import Experiment
from artm_flows.sweeps.judge import Judge, weak_topics
from artm_flows.sweeps.outcome import explore
from artm_flows.sweeps.splits import Splits
from tests import planted

COUNTS = planted.counts(n_documents=300, n_words=200, n_topics=5)
TOKENS = [f"w{w}" for w in range(200)]


@pytest.fixture
def swept(home, tmp_path):
    def call(counts=COUNTS, on_progress=lambda study: None, **settings):
        Corpus.from_matrix(counts, TOKENS).save(tmp_path / "corpus")
        usual = {"trials": 24, "topics": "3..6", "parallel_trials": 3, "finalists": 2, "finalist_seeds": 2}
        return explore(Experiment.load("planted.csv", **usual | settings), tmp_path / "corpus", on_progress)

    return call


def seen(outcome):
    return [(each.params, each.state, each.standings) for each in outcome.trials]


def test_a_trial_is_the_fit_of_its_settings_scored_on_each_split(swept):
    outcome = swept(alpha=0.1, beta=0.02, n_background=0, trials=30)
    splits = Splits.of(Experiment.load("a.csv"), Corpus.from_matrix(COUNTS, TOKENS))
    assert outcome.documents == {"training": 240, "validation": 30, "test": 30}
    assert outcome.trials[0].params == {} and outcome.trials[0].settings["regularizers"] is None
    assert {trial.state for trial in outcome.trials} == {"complete", "stopped"}
    complete = [trial for trial in outcome.trials if trial.state == "complete"]
    forked = [trial for trial in outcome.trials if trial.shared_passes]
    assert forked
    for trial in [*complete[:3], *forked]:
        model = ARTM(**trial.settings | {"max_passes": len(trial.curve)}).fit(splits.training)
        assert [row["perplexity"] for row in model.history_] == [row["perplexity"] for row in trial.curve]
        validation, test = model.evaluate(splits.validation), model.evaluate(splits.test)
        assert trial.last.scores["heldout_perplexity"] == validation["heldout_perplexity"]
        if trial.state == "complete":
            assert (trial.test["npmi"], trial.test["heldout_perplexity"]) == (
                test["npmi"],
                test["heldout_perplexity"],
            )


def test_the_test_documents_decide_nothing(swept):
    other = COUNTS.copy()
    rows = Corpus.from_matrix(COUNTS).split(0.1, 0)[1]
    other[rows] = other[rows, ::-1]
    first, second = swept(), swept(other)
    assert first.study != second.study
    assert seen(first) == seen(second)
    assert first.finalists[0].trial.number == second.finalists[0].trial.number
    assert first.finalists[0].tests != second.finalists[0].tests


def test_the_front_and_the_recommendation_follow_the_rules(swept):
    outcome = swept(topics="2..8", trials=30)
    criteria = outcome.criteria
    allowed = [
        each for each in outcome.trials if each.state == "complete" and not criteria.violation(each.last)
    ]
    values = {each.number: np.array(criteria.values(each.last.scores)) for each in allowed}
    unbeaten = [
        n for n, own in values.items() if not any(all(x >= own) and any(x > own) for x in values.values())
    ]
    assert [each.number for each in outcome.front] == unbeaten
    best = outcome.finalists[0]
    assert best.trial.n_topics == 5 and best.trial in allowed
    assert [run.settings["random_state"] for run in best.runs] == [0, 1]
    assert sum(outcome.importances["npmi"].values()) == pytest.approx(1)


def test_neither_cores_nor_an_interruption_change_the_result(swept, home, monkeypatch):
    whole = swept(n_jobs=1)
    monkeypatch.setenv("ARTM_HOME", str(home / "second"))
    sizes = []

    def interrupt(study):
        if len(study.trials) == 17:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        swept(on_progress=interrupt, n_jobs=3)
    assert seen(swept(on_progress=lambda study: sizes.append(len(study.trials)))) == seen(whole)
    assert sizes == list(range(17, 25))


def test_only_a_larger_budget_goes_on_with_a_study(swept):
    first = swept(trials=3)
    assert swept(trials=6).trials[: len(first.trials)] == first.trials
    changes = {"topics": "3..7"}, {"seed": 1}, {"objectives": ["npmi"]}, {"holdout": 0.2}
    assert len({first.study, *(swept(trials=2, **each).study for each in changes)}) == 5


def test_a_second_process_cannot_join_a_study(swept):
    with pytest.raises(StorageError, match="another process"):
        swept(trials=2, on_progress=lambda study: swept(trials=2))


def test_minutes_and_a_used_up_space_end_the_search(swept):
    assert len(swept(trials=None, minutes=1e-9).trials) == 1
    assert sorted(trial.n_topics for trial in swept(default_space=False).trials) == [3, 4, 5, 6]


def test_failed_and_degenerate_trials_do_not_end_the_study(swept, monkeypatch):
    monkeypatch.setattr(Regularizer, "kinds", dict(Regularizer.kinds))

    class Faulty(Regularizer):
        def phi(self, view):
            raise ZeroDivisionError("a bug")

    wipe = {"kind": "sparse_phi", "tau": 1e6, "relative": False, "optional": True}
    outcome = swept(regularizers=[{"kind": "faulty", "optional": True}, wipe])
    assert len(outcome.trials) == 24 and any("failed: a bug" in note for note in outcome.notes)
    assert not any(trial.settings["regularizers"] for trial in outcome.front)


def test_a_users_score_can_be_the_only_objective(swept, monkeypatch):
    monkeypatch.setattr(Score, "kinds", dict(Score.kinds))

    class Miss(Score):
        direction = "minimize"

        def overall(self, view):
            return abs(view.n_subjects - 6)

    assert swept(objectives=["miss"], default_constraints=False).finalists[0].trial.n_topics == 6


def test_the_violated_constraint_is_named(swept):
    with pytest.raises(
        SettingsError, match=r"constraints: 'npmi >= 2' is violated by 4 of the 4 .* against 2\)"
    ):
        swept(trials=4, constraints=["npmi >= 2"])


def test_auto_chooses_the_number_of_topics_once(swept):
    outcome = swept(topics="auto", max_topics=12, trials=8)
    assert {trial.n_topics for trial in outcome.trials} == {5}
    assert sum(not trial.params for trial in outcome.trials) == 1


def test_auto_may_be_one_of_the_choices(swept):
    outcome = swept(topics={"choices": ["auto", 3]}, max_topics=12, trials=8)
    assert {trial.n_topics for trial in outcome.trials if trial.state != "failed"} == {3, 5}


@pytest.mark.parametrize("sampler", ["tpe", "random"])
def test_a_short_search_recommends_nothing_worse_than_the_default_fit(swept, sampler):
    settings = {"distinctness": "30..40", "default_constraints": False, "finalist_seeds": 1}
    best = swept(trials=4, topics={"choices": [5, 9]}, sampler=sampler, **settings).finalists[0].trial
    assert best.n_topics == 5 and not best.params


def test_background_regularizers_go_with_the_background_topics(swept):
    smooth = {"kind": "smooth_theta", "topics": "background"}
    outcome = swept(trials=9, topics=5, regularizers=[smooth, smooth | {"tau": "0.01..0.1"}])
    found = {
        (bool(each.settings["n_background"]), len(each.settings["regularizers"])) for each in outcome.trials
    }
    assert found == {(False, 0), (True, 2)} and not any(each.error for each in outcome.trials)


def test_the_trajectory_has_the_recipes_regularizers(swept):
    outcome = swept(trials=1, recipe="sparse", default_constraints=False)
    assert "fixed_sparsity" in [each.kind for each in outcome.regularizers]


def test_a_score_that_is_rewritten_starts_a_new_study(swept, monkeypatch):
    monkeypatch.setattr(Score, "kinds", dict(Score.kinds))

    def study(overall):
        type("Own", (Score,), {"direction": "maximize", "overall": overall, "__module__": __name__})
        return swept(trials=1, objectives=["own"], finalist_seeds=1).study

    assert study(lambda self, view: 1.0) == study(lambda self, view: 1.0) != study(lambda self, view: 2.0)


def test_importance_finds_the_setting_that_matters(swept):
    outcome = swept(topics=5, default_space=False, distinctness="0..20", inference_passes="200..210")
    assert outcome.importances["heldout_perplexity"]["distinctness"] > 0.8


def test_too_few_documents_are_refused(swept):
    with pytest.raises(InputError, match="too few"):
        swept(COUNTS[:4])


def test_copies_and_tiny_topics_cannot_win_on_coherence():
    corpus = Corpus.from_matrix(COUNTS, TOKENS)
    model, judge = ARTM(**vars(ModelSettings(5))).fit(corpus), Judge(corpus, corpus, [])
    fitted, best = model.fitted_, model.topic_scores()["npmi"].arg_max()
    delivered = fitted.delivered
    copies = delivered.with_phi(delivered.phi.copy())
    copies.phi[:, :5] = delivered.phi[:, [best]]
    with Workers(1) as workers:
        default = judge.guarded(fitted, workers, None)
        fitted.read_out = copies
        plain, guarded = judge.plain(fitted, workers), judge.guarded(fitted, workers, default)
    assert guarded["npmi"] < default["npmi"] < plain["npmi"]
    assert (default["weak_topics"], guarded["weak_topics"]) == (0, 4)
    fitted.read_out = replace(delivered, n_t=np.array([1, 1, 1, 0.01, 1]))
    assert weak_topics(fitted).tolist() == [False, False, False, True, False]
