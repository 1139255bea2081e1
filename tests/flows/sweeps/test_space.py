"""Ranges, the space that they make, and the criteria."""

import numpy as np
import pytest
from optuna.distributions import FloatDistribution, IntDistribution

from artm_engine import Corpus
from artm_engine.errors import SettingsError
from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers import PhiTerms, Regularizer, SmoothPhi
from artm_flows import Experiment
from artm_flows.sweeps import sharing
from artm_flows.sweeps.criteria import Constraint, Criteria, dominators
from artm_flows.sweeps.settings import SweepSettings
from artm_flows.sweeps.space import Space
from artm_flows.sweeps.stopping import Stopping
from artm_flows.sweeps.trial import Standing, Trial
from tests import planted

CORPUS = Corpus.from_matrix(np.ones((5000, 3)))


def space(corpus=CORPUS, **settings):
    return Space.of(Experiment.load("a.csv", **settings), corpus)


def test_the_default_space_covers_what_the_experiment_leaves_open():
    usual = space(planted.with_tags(np.ones((5000, 4)), 2))
    assert usual.topic_counts == list(range(10, 101, 10))
    named = {"n_background", "cohere.tau", "decorrelate.start", "sparse_phi.ramp", "modality_weights.tags"}
    assert named < usual.ranges.keys()
    fixed = space(topics=20, n_background=1, regularizers=["decorrelate"])
    assert fixed.ranges.keys() == {"beta", "distinctness"} and fixed.topic_counts == [20]
    assert "cohere.tau" not in space(recipe="sparse").ranges
    assert space(Corpus.from_matrix(np.ones((30, 3)))).topic_counts == [2, 3, 4]


def test_whether_topics_were_given_survives_copies():
    given, open_ = Experiment.load("a.csv", topics=20), Experiment.load("a.csv")
    assert not Experiment(**given.flat()).sweep.search_topics
    assert Experiment.load(open_).sweep.search_topics
    assert not Experiment.load(open_, topics=20).sweep.search_topics
    assert Experiment.load(Experiment.load("a.csv", topics="2..9"), topics=5).sweep.space == {}


@pytest.mark.parametrize(
    ("settings", "name", "expected"),
    [
        ({"max_passes": "1e1..3e1"}, "max_passes", IntDistribution(10, 30)),
        ({"max_passes": "{low: 5, high: 21, step: 5}"}, "max_passes", IntDistribution(5, 20, step=5)),
        ({"alpha": "0..1"}, "alpha", FloatDistribution(0, 1)),
        ({"beta": "1e-3..0.5"}, "beta", FloatDistribution(1e-3, 0.5, log=True)),
        ({"beta": {"low": 0.01, "high": 1, "log": False}}, "beta", FloatDistribution(0.01, 1)),
        ({"max_passes": "10..200"}, "max_passes", IntDistribution(10, 200, log=True)),
        ({"modality_weights": {"a": "1..3"}}, "modality_weights.a", FloatDistribution(1, 3)),
        (
            {
                "regularizers": [
                    {"kind": "sparse_phi", "tau": "0..1"},
                    {"kind": "sparse_phi", "start": "0..9"},
                ]
            },
            "sparse_phi_2.start",
            IntDistribution(0, 9),
        ),
    ],
)
def test_any_setting_takes_a_range_of_its_own_type(settings, name, expected):
    assert space(**settings).distributions[name] == expected


@pytest.mark.parametrize(
    ("topics", "counts"),
    [
        ("20..100", range(20, 101, 10)),
        (" 2 .. 8", range(2, 9)),
        ("2..99", [2, *range(10, 91, 10), 99]),
        ("1e1..2e1", range(10, 21)),
        ("5..5", [5]),
        ({"low": 5, "high": 21, "step": 5}, [5, 10, 15, 20]),
        ({"low": 2, "high": 1024, "log": True}, 2 ** np.arange(1, 11)),
        ({"choices": np.array([7, 3, 7])}, [7, 3]),
        ("{choices: [auto, '5']}", ["auto", 5]),
    ],
)
def test_a_range_of_topics_has_few_values(topics, counts):
    assert space(topics=topics).topic_counts == space(space={"topics": topics}).topic_counts == list(counts)


@pytest.mark.parametrize(
    "settings",
    [
        *({"topics": each} for each in ([20, 100], "20-100", "20...100", "20 to 100", {"min": 2, "max": 9})),
        {"alpha": {"low": 0.1}},
        {"init": ["kmeans", "random"]},
        {"regularizers": [{"kind": "decorrelate", "tau": [0.01, 0.1]}]},
    ],
)
def test_a_range_in_another_form_is_shown_the_syntax(settings):
    with pytest.raises(SettingsError, match=r"a range as 20\.\.100"):
        space(**settings)


def test_other_mistakes_are_not_shown_it():
    for settings in {"topics": -3}, {"regularizers": [{"kind": "nope", "topics": [1, 2]}]}:
        with pytest.raises(SettingsError) as refusal:
            space(**settings)
        assert "range" not in str(refusal.value)


def test_the_users_text_is_no_range():
    regularizers = [
        {"kind": "smooth_phi", "words": ["1..5"], "optional": False},
        {"kind": "smooth_theta", "documents": ["2..3"]},
    ]
    weights = {"choices": 2, "low": 1, "high": 3}
    experiment = Experiment.load("a.csv", regularizers=regularizers, modality_weights=weights)
    assert not experiment.sweep.space and experiment.model.modality_weights == weights
    assert "modality_weights.choices" in space(modality_weights={"choices": "1..3"}).ranges


def test_the_default_fit_keeps_what_has_no_range():
    regularizers = [SmoothPhi(words=["a"]), {"kind": "decorrelate", "tau": "0..1"}]
    default = space(regularizers=regularizers, modality_weights={"a": 0, "b": "1..3"}).default(4)
    assert default["regularizers"] == [regularizers[0].model_dump(mode="json")]
    assert default["modality_weights"] == {"a": 0}


def test_a_drawn_value_keeps_to_its_steps():
    assert space(alpha={"low": 0, "high": 2, "step": 0.125}).decoded("alpha", 1.125) == 1.125
    assert space(momentum="0.9991..0.9999").decoded("momentum", 0.9995) == 0.9995


def test_the_starts_longest_unused_are_dropped(monkeypatch):
    monkeypatch.setattr(sharing, "MOST_BYTES", 2000)
    once, computed = sharing.Once(), []
    for key in "abacab":
        once(key, lambda key=key: (np.zeros(100), computed.append(key)))
    assert computed == list("abcb")


def test_a_new_regularizer_joins_the_default_space(monkeypatch):
    monkeypatch.setattr(Regularizer, "kinds", dict(Regularizer.kinds))

    class Novel(Regularizer):
        search_range = 0.1, 0.2

        def phi(self, view):
            return PhiTerms(1.0)

    class Derived(Novel):
        pass

    assert space().distributions["novel.tau"] == FloatDistribution(0.1, 0.2, log=True)
    assert "derived.tau" not in space().ranges


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"topics": "9..2"}, "range of n_topics: low=9 is above"),
        ({"topics": "0..9"}, "n_topics"),
        ({"alpha": {"low": 0, "high": 1, "log": True}}, "positive low"),
        ({"alpha": {"choices": []}}, "range of alpha"),
        ({"seed": "1..9"}, "random_state cannot be searched"),
        ({"space": {"min_df": "1..9"}}, "min_df cannot be searched"),
        ({"regularizers": [{"kind": "nope", "tau": "0..1"}]}, "unknown regularizer"),
        ({"topics": 3, "default_space": False}, "nothing to search"),
    ],
)
def test_a_bad_space_is_refused_by_name(settings, message):
    with pytest.raises(SettingsError, match=message):
        space(**settings)


@pytest.mark.parametrize(
    ("text", "excess"),
    [
        ("npmi>=0.3", 0.1),
        ("npmi ≤ .3", -0.1),
        ("npmi >= default", 0.2),
        ("npmi >= Default - 0.25", -0.05),
        ("npmi <= 0.5*default", 0),
        ("npmi <= 5 * default + 2", -0.95),
    ],
)
def test_constraints_as_people_type_them(text, excess):
    assert Constraint.parse(text).excess(Standing({"npmi": 0.2}, {"npmi": 0.4})) == pytest.approx(excess)


def test_a_constraint_replaces_the_usual_one_on_its_score():
    criteria = Criteria.of(
        SweepSettings(objectives=["umass"], constraints=["diversity >= 0.5"]), ModelSettings()
    )
    assert [each.text for each in criteria.constraints if each.score == "diversity"] == ["diversity >= 0.5"]
    assert "umass" in [score.label for score in criteria.scores]
    for bad in (
        {"objectives": ["beauty"]},
        {"constraints": ["beauty >= 1"]},
        {"constraints": ["npmi > high"]},
    ):
        with pytest.raises(SettingsError, match=r"beauty|cannot read"):
            Criteria.of(SweepSettings(**bad), ModelSettings())


def test_dominators_count_rows_that_are_better_and_never_worse():
    assert dominators(np.array([[1, 1], [1, 1], [0, 2], [0, 1], [0, 0]])).tolist() == [0, 0, 0, 3, 4]


def test_a_trial_goes_on_if_it_leads_in_any_objective_and_keeps_the_constraints():
    sweep = SweepSettings(
        objectives=["npmi", "diversity"], constraints=["dead_topics <= 0"], default_constraints=False
    )

    def standing(npmi, diversity, dead=0):
        scores = {"npmi": npmi, "diversity": diversity, "dead_topics": dead}
        return Standing(scores, dict.fromkeys(scores, 0))

    peers = [
        Trial(number=n, params={}, settings={}, state="stopped", standings=[standing(n / 10, n / 10)])
        for n in range(1, 9)
    ]
    exploring, refining = (
        Stopping(Criteria.of(sweep, ModelSettings()), peers, each) for each in (False, True)
    )
    assert not exploring(0, standing(0, 0.9)) and not exploring(0, standing(0.9, 0))
    assert exploring(0, standing(0.2, 0.2)) and exploring(0, standing(0.9, 0.9, dead=1))
    assert refining(0, standing(0, 0.9)) and not refining(0, standing(0.9, 0))
    assert not exploring(1, standing(0, 0))
