"""Removing topics that the collection does not need."""

from artm_engine.em.hooks import ThetaTerms, ThetaView, ratio
from artm_engine.regularizers.base import Regularizer, Topics


class SelectTopics(Regularizer):
    """R = −(n/T) Σ_t ln p(t): small, duplicate and dependent topics fade until they die."""

    runs_on_gpu = True

    topics: Topics = "subject"

    def theta(self, view: ThetaView) -> ThetaTerms:
        mean_size = (view.n_t * view.topics).sum() / view.topics.sum()
        return ThetaTerms(per_count=-ratio(mean_size, view.n_t))
