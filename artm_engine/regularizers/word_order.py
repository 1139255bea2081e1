"""Models in which the order of the words matters. Each replaces the E-step, so τ plays no part."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.e_step import EStep
from artm_engine.em.order.needs import check_order
from artm_engine.regularizers.base import Regularizer
from artm_engine.text.cells import column_of


class BigramTopics(Regularizer):
    """L = Σ n_dvw ln Σ_t p(w|v,t) θ_td, where v is the word before w in its sentence.

    p(w|v,t) = (kept_vwt + (n_vt − Σ_u kept_vut + backoff)·φ_wt) / (n_vt + backoff), where a pair that is seen
    `min_count` times keeps all but `discount` of its count. With no discount or backoff it is n_vwt / n_vt.
    """

    needs_order = True

    topics: Literal["all"] = "all"
    min_count: PositiveInt = 2
    discount: Annotated[float, Field(ge=0, le=1e6)] = 0.75
    backoff: Annotated[float, Field(ge=1e-9, le=1e9)] = 10.0

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        check_order(corpus, "the bigram model", sentences=False)

    def e_step(self, plain: EStep) -> EStep:
        from artm_engine.em.order.bigram_step import BigramStep

        return BigramStep(
            **vars(plain), min_count=self.min_count, discount=self.discount, backoff=self.backoff
        )


class SentenceTopics(Regularizer):
    """L = Σ_d Σ_s ln Σ_t θ_td Π_w φ_wt^n_sw, over the sentences s of each document."""

    needs_order = True

    topics: Literal["all"] = "all"
    shared: bool = False
    """Draw every sentence's topic from one vector π in place of θ_d, as senLDA does."""
    author: str | None = None
    """A column of authors. Each document is then one sentence, and each author has a π."""

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if self.author:
            column_of(corpus.documents, self.author, "message_author")
        else:
            check_order(corpus, "a sentence model", sentences=True)

    def e_step(self, plain: EStep) -> EStep:
        from artm_engine.em.order.sentence_step import SentenceStep

        return SentenceStep(**vars(plain), shared=self.shared or bool(self.author), author=self.author)
