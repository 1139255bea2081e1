import numpy as np

from artm_engine.models.guides.matching import match_guide
from artm_engine.models.guides.settings import Guide
from artm_engine.regularizers import GuideTopics
from tests.regularizers.objectives import Case, X, small_corpus


def corpus():
    """Two documents lack the seed word."""
    whole = small_corpus()
    counts = X.copy()
    counts[[4, 7], 2] = 0
    return type(whole).from_matrix(counts, whole.vocabulary.tokens)


GUIDE = Guide(name="a", words="w2", documents="3")
TAU = 0.5


def objective(of_word, of_document):
    def value(phi, theta, held):
        n_d, beta = held.counts.sum(axis=1), held.learned["guide_prior"][:, 0]
        astray = held.learned["guide_penalty"][0] / TAU * n_d[[4, 7]] @ theta[[4, 7], 0]
        assert astray > 0
        return of_word(beta, phi[:, 0]) + n_d[3] * of_document(theta[3, 0]) - astray

    return value


FORMS = {
    "additive": objective(lambda beta, phi: beta @ np.log(phi), np.log),
    "multiplicative": objective(lambda beta, phi: beta.sum() * phi[2], lambda theta: theta),
}
CASES = [
    Case(
        GuideTopics(tau=TAU, form=form, lists=[match_guide(GUIDE, corpus())]),
        value,
        corpus,
        {"guides": [GUIDE], "max_passes": 1},
    )
    for form, value in FORMS.items()
]
