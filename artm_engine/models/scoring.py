"""Which scores a fit gets, and when."""

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.scores.summary import document_scores, topic_scores


def pass_scores(fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
    """The scores of the passes that get a full set."""
    return topic_scores(fitted.delivered, corpus)


def final_scores(fitted: Fitted, corpus: Corpus, workers: Workers, thorough: bool) -> Scores:
    """If `thorough`, Θ's scores are those of the θ that users get, not of the last pass."""
    last = {name: value for name, value in fitted.progress.history[-1].items() if name != "pass"}
    scores = last if "npmi" in last else last | pass_scores(fitted, corpus, workers)
    if thorough:
        scores |= document_scores(fitted.infer(corpus, workers), fitted.state.n_topics)
    return scores
