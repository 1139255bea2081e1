import numpy as np
import pytest

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.regularizers import Decorrelate, Regularizer, SelectTopics, SmoothPhi, SparsePhi, SparseTheta
from tests import planted


@pytest.mark.parametrize(
    ("options", "taus", "last_change"),
    [
        ({"tau": 2}, [2, 2, 2, 2, 2, 2], 0),
        ({"tau": 3, "start": 1, "ramp": 3}, [0, 1, 2, 3, 3, 3], 3),
        ({"tau": 1, "start": 2, "stop": 4}, [0, 0, 1, 1, 0, 0], 4),
        ({"tau": {3: 0, 1: 4}}, [4, 4, 2, 0, 0, 0], 3),
    ],
)
def test_tau_follows_its_trajectory(options, taus, last_change):
    regularizer = SparsePhi(**options)
    assert [regularizer.tau_at(k) for k in range(6)] == pytest.approx(taus)
    assert regularizer.last_change == last_change


@pytest.mark.parametrize(
    ("regularizer", "score"),
    [
        (SparsePhi(), "sparsity_phi"),
        (SparseTheta(), "sparsity_theta"),
        (Decorrelate(tau=0.1), "kernel_contrast"),
    ],
)
def test_a_regularizer_raises_its_own_score(regularizer, score):
    X = planted.counts() + 0.2
    plain, regularized = (
        ARTM(6, recipe="plsa", regularizers=chosen, max_passes=30).fit(X) for chosen in ([], [regularizer])
    )
    assert regularized.scores_[score] > plain.scores_[score] + 0.05


def test_selection_leaves_the_planted_number_of_topics():
    X = planted.counts(n_documents=400, n_words=300, n_topics=5, length=150)
    model = ARTM(20, recipe="plsa", regularizers=[SelectTopics(tau=0.3, start=10)]).fit(X)
    assert model.scores_["dead_topics"] == 15


def test_a_background_topic_takes_the_words_that_every_document_has():
    X = planted.counts(n_documents=300)
    X = np.hstack([X, np.random.default_rng(0).poisson(X.sum(axis=1, keepdims=True) / 20, (300, 5))])
    model = ARTM(4, n_background=1).fit(X)
    common = model.components_[:, 90:].sum(axis=1)
    assert model.topics()["background"].to_list() == [False] * 4 + [True]
    assert common[4] > 1.5 * common[:4].max()
    assert model.scores_["background_ratio"] == pytest.approx(model.topics()["share"][4])


class Broken(Regularizer):
    answer: list[float]

    def phi(self, view):
        return np.array(self.answer) / 0 if len(self.answer) == 1 else self.answer


@pytest.mark.filterwarnings("ignore:.*divide")
@pytest.mark.parametrize(
    ("regularizer", "message"),
    [
        ({"kind": "sparse"}, "unknown regularizer 'sparse'; there are: .*sparse_phi"),
        ({"tau": 1}, "needs a kind"),
        ({"kind": "sparse_phi", "tua": 1}, "unknown setting 'tua'"),
        ({"kind": "sparse_phi", "tau": float("nan")}, "tau"),
        ({"kind": "sparse_phi", "start": 5, "stop": 5}, "stop=5 must come after start=5"),
        (SparsePhi(topics=[3]), "names topic 3, but the last is 2"),
        (SparsePhi(topics="background"), "n_background is 0"),
        (SparsePhi(modalities=["tags"]), "names the modality 'tags'; there are: text"),
        (SparseTheta(modalities=["text"]), "takes no modalities"),
        (SparseTheta(documents=["x"]), "the document 'x'"),
        (SmoothPhi(words=["zebra"]), "the word 'zebra'"),
        (Regularizer(), "has no hook"),
        (Broken(answer=[1, 2]), r"broken gave an array of shape \(2,\) where \(90, 3\) is needed"),
        (Broken(answer=[0]), "broken gave NaN"),
    ],
)
def test_a_bad_regularizer_is_named_in_one_line(regularizer, message):
    corpus = Corpus.from_matrix(planted.counts(), [f"w{w}" for w in range(90)])
    with pytest.raises(ArtmError, match=message) as raised:
        ARTM(3, regularizers=[regularizer]).fit(corpus)
    assert "\n" not in str(raised.value)


def test_a_users_class_cannot_take_a_built_in_name():
    with pytest.raises(ArtmError, match="built-in"):

        class Decorrelate(Regularizer):
            def phi(self, view):
                return 0
