"""Making topics differ from each other."""

from artm_engine.em.hooks import PhiTerms, PhiView
from artm_engine.regularizers.base import Regularizer, Topics
from artm_engine.regularizers.trajectory import Strength


class Decorrelate(Regularizer):
    """R = −½ Σ_{t≠s} Σ_w φ_wt φ_ws: a word that topics share goes to the one where it is likeliest."""

    search_range = 0.002, 0.05
    runs_on_gpu = True

    tau: Strength = 0.02
    topics: Topics = "subject"

    def phi(self, view: PhiView) -> PhiTerms:
        # −φ_wt Σ_{s≠t} φ_ws = φ_wt² − φ_wt Σ_s φ_ws
        return PhiTerms(linear=-view.sum_topics(view.topics), square=1.0)
