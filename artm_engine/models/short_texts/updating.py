"""`one_topic` in an update. Its addend for the earlier texts is gone, so the new texts' goes into n_wt."""

from dataclasses import dataclass

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Part
from artm_engine.em.e_step import EStep
from artm_engine.em.simd import Floats
from artm_engine.em.tally import Tally
from artm_engine.models.fitted import Fitted
from artm_engine.models.short_texts.recipe import are_short
from artm_engine.models.updates.unscaled import Unscaled
from artm_engine.regularizers.one_topic import OneTopic
from artm_engine.regularizers.sharp_theta import SharpTheta

# Of a new text's tokens, which go by its one topic.
SHARE = 0.4
# A whole text is firm evidence of its words' topic, so the stored counts need less softening.
FIRMNESS = 0.75


def blends(fitted: Fitted, corpus: Corpus) -> bool:
    """Whether the model has `one_topic`, on words alone and with the plain E-step, and `corpus` is short."""
    own = fitted.regularizers([SharpTheta.kind])
    return (
        any(isinstance(each, OneTopic) and each.topics == "subject" for each in own)
        and not any("e_step" in each.hooks() for each in own)
        and len(fitted.encoder.vocabulary.modalities) == 1
        and are_short(corpus)
    )


class Blend(Unscaled):
    name = OneTopic.kind

    def e_step(self, plain: EStep) -> EStep:
        return _Blending(**vars(plain))


@dataclass
class _Blending(EStep):
    n_tokens: float = 0.0

    def count(
        self,
        part: Part,
        theta: Floats,
        tally: Tally,
        n_wt: Floats | None = None,
        earlier: float = 0.0,
        later: float = 1.0,
    ) -> None:
        self.n_tokens += float(part.block.lengths.sum(dtype=np.float64))
        super().count(part, theta, tally, n_wt, earlier, later * (1 - SHARE))

    def end_pass(self) -> None:
        state = self.state
        n_t = state.n_t * (np.arange(state.width) < state.n_topics)
        counts = OneTopic().count(state, self.corpus, n_t, 1)
        state.n_wt[:, : state.width] += counts * np.float32(SHARE * self.n_tokens / (counts.sum() or 1))
        self.n_tokens = 0.0
