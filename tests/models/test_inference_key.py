import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.models.fitted import inference_shared
from artm_engine.regularizers import Regularizer, ThetaTerms
from tests.models.test_few_documents import ROWS, fitted


def is_fresh(earlier, later):
    """Whether the second call gives what it gives alone, which is not what the first gave."""
    with inference_shared():
        before, served = earlier().theta, later().theta
    expected = later().theta
    assert not np.array_equal(before, expected)
    return np.array_equal(served, expected)


@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "gibbs"}, {"authors": "group"}, {"bigram_model": True}, {"label": "group"}]
)
def test_a_saved_model_is_served_the_theta_of_its_fit(options, tmp_path):
    model = fitted(**options)
    model.save(tmp_path / "m")
    model.encoder_.encode(Corpus.from_texts(ROWS)).save(tmp_path / "c")
    with inference_shared():
        assert model.infer(Corpus.open(tmp_path / "c")) is ARTM.load(tmp_path / "m").infer(
            Corpus.open(tmp_path / "c")
        )


def test_the_same_words_in_another_order_are_inferred_anew():
    model = fitted(bigram_model=True)
    one, other = (model.encoder_.encode([f"boat river violin {end}"]) for end in ("boat river", "river boat"))
    assert one.key == other.key
    assert is_fresh(lambda: model.infer(one), lambda: model.infer(other))


@pytest.mark.parametrize("column", ["id", "group"])
def test_the_same_texts_with_other_cells_are_inferred_anew(column):
    class ByCell(Regularizer):
        def theta(self, view):
            marked = view.corpus.documents[column].gather(view.rows) == "g0"
            return ThetaTerms(constant=marked.to_numpy()[:, None] * 1.0)

    model = fitted(regularizers=[ByCell(tau=5, relative=False)])
    one, other = (model.encoder_.encode([ROWS[0] | {column: cell}]) for cell in ("g0", "g1"))
    assert is_fresh(lambda: model.infer(one), lambda: model.infer(other))
    del Regularizer.kinds["by_cell"]


def test_what_a_model_has_learned_besides_phi_counts():
    model = ARTM(3, max_passes=12, tol=0, correlated=True).fit(ROWS)
    corpus, learned = model.encoder_.encode(ROWS), model.fitted_.state.learned
    changed = {name: each._replace(values=2 * each.values) for name, each in learned.items()}

    def later():
        learned.update(changed)
        return model.infer(corpus)

    assert is_fresh(lambda: model.infer(corpus), later)


def test_the_settings_of_inference_count():
    one, other = fitted(), fitted(inference_passes=1)
    assert np.array_equal(one.phi_, other.phi_)
    corpus = one.encoder_.encode(ROWS)
    assert is_fresh(lambda: one.infer(corpus), lambda: other.infer(corpus))
