"""Tying the languages' topics together through a dictionary, the setting `bilingual_dictionary`."""

import numpy as np

from artm_engine.corpus.languages.pairs import Pairs
from artm_engine.em.hooks import FitView, PhiTerms, PhiView
from artm_engine.em.simd import Floats
from artm_engine.em.translation.probabilities import DICTIONARY, Translator
from artm_engine.errors import SettingsError
from artm_engine.regularizers.base import Regularizer
from artm_engine.regularizers.trajectory import Strength


class _Translating(Regularizer):
    tau: Strength = 0.25
    relative: bool = False
    """The addend is counts already, and a topic that one language lacks must still get its words."""

    def translator(self, view: PhiView | FitView) -> Translator:
        if "translator" not in view.memo:
            if DICTIONARY not in view.state.learned:
                raise SettingsError(f"{self.name} cannot join a model that was fitted without a dictionary")
            pairs = Pairs.of(view.state.learned[DICTIONARY].values, view.corpus.vocabulary)
            view.memo["translator"] = Translator(pairs, view.state.n_w)
        translator: Translator = view.memo["translator"]
        return translator


class WordTranslations(_Translating):
    """R = Σ_(w,u) Σ_t s_wu n_ut ln φ_wt, over the pairs in both directions.

    s_wu is 1 or, if `shared`, the probability of w among u's translations, whatever the topic.
    """

    shared: bool = True
    """Whether a word's count is divided among its translations, or each gets all of it."""

    def phi(self, view: PhiView) -> Floats | PhiTerms:
        if view.modality not in view.corpus.encoder.languages:
            return PhiTerms()
        if (key := f"s {view.modality}") not in view.memo:
            translator = self.translator(view)
            pairs = translator.pairs
            weights = translator.usual[pairs.reverse] if self.shared else np.ones(len(pairs))
            view.memo[key] = pairs.matrix(weights)[view.words]
        return np.asarray(view.memo[key] @ view.state.n_wt)[:, : view.state.width]


class TopicTranslations(_Translating):
    """R = Σ_u Σ_t n_ut ln Σ_w π_uwt φ_wt, for each ordered pair of languages. π_uwt = p(u|w,t) is learned."""

    def learn(self, view: FitView) -> None:
        self.translator(view).learn(view.state)

    def phi(self, view: PhiView) -> Floats | PhiTerms:
        if view.modality not in view.corpus.encoder.languages:
            return PhiTerms()
        # One sweep serves every language: the Φ of those still to come has not changed yet.
        if view.memo.get("update") != view.state.updates:
            translator = self.translator(view)
            addend = translator.pairs.by_w @ translator.attributed(view.state)
            view.memo.update(update=view.state.updates, addend=addend)
        return np.asarray(view.memo["addend"][view.words])
