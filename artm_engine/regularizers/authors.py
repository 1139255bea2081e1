"""The three-matrix author-topic model, and regularizers of its Ψ and Π."""

from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import FitView
from artm_engine.em.simd import Floats
from artm_engine.errors import SettingsError
from artm_engine.regularizers.base import Regularizer, Topics
from artm_engine.regularizers.trajectory import Strength

if TYPE_CHECKING:
    from artm_engine.em.authors.e_step import AuthorStep
    from artm_engine.em.authors.hooks import PiView, PsiView


class AuthorTopics(Regularizer):
    """p(w|d) = Σ_t Σ_c φ_wt ψ_tc π_cd. The setting `authors` adds it.

    Where θ is not tied to that mixture of the authors, the mixture is its prior, of τ tokens.
    """

    tau: Annotated[float, Field(gt=0, le=1e9)]
    relative: Literal[False] = False
    topics: Literal["all"] = "all"
    start: Literal[0] = 0
    ramp: Literal[0] = 0
    stop: None = None

    modality: str
    exact: bool
    """Whether θ is tied to the mixture in training."""

    def e_step(self, plain: EStep) -> AuthorStep:
        # Imported late: it brings in scipy.sparse, which a plain fit can do without.
        from artm_engine.em.authors.e_step import AuthorStep

        shared = {each.name: getattr(plain, each.name) for each in fields(plain) if each.init}
        memo = plain.memos.setdefault(id(self), {})
        return AuthorStep(**shared, modality=self.modality, strength=self.tau, exact=self.exact, memo=memo)

    def learn(self, view: FitView) -> None:
        from artm_engine.em.authors.training import Authorship

        if "authorship" not in view.memo:
            view.memo["authorship"] = Authorship(view, self.modality)

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if self.modality not in list(corpus.vocabulary.modalities)[1:]:
            raise SettingsError(f"{self.name}: {self.modality!r} is no modality besides the words")


class AuthorRegularizer(Regularizer):
    """Subclass it and define `psi(view)`, giving ψ_tc ∂R/∂ψ_tc, or `pi(view)`, giving π_cd ∂R/∂π_cd.

    A relative τ is a share of each author's tokens for Ψ, and of each document's for Π.
    """

    hook_names = (*Regularizer.hook_names, "psi", "pi")  # type: ignore[assignment]


class SmoothPsi(AuthorRegularizer):
    """R = Σ_c Σ_t ln ψ_tc: gives every author some of each topic."""

    sign: ClassVar[float] = 1.0

    def psi(self, view: PsiView) -> float:
        return self.sign


class SparsePsi(SmoothPsi):
    """R = −Σ_c Σ_t ln ψ_tc: zeroes an author's least likely topics."""

    sign: ClassVar[float] = -1.0

    # An author of many documents has some of every topic, and a tenth of an even share zeroes none.
    tau: Strength = 0.3
    topics: Topics = "subject"


class DecorrelatePsi(AuthorRegularizer):
    """R = −½ Σ_{c≠e} Σ_t ψ_tc ψ_te: makes the authors' topics differ."""

    tau: Strength = 0.05
    topics: Topics = "subject"

    def psi(self, view: PsiView) -> Floats:
        return np.asarray(view.psi * (view.psi - view.psi.sum(axis=0)))


class SmoothPi(AuthorRegularizer):
    """R = Σ_d Σ_c ln π_cd, over each document's authors: evens their shares."""

    sign: ClassVar[float] = 1.0

    topics: Literal["all"] = "all"

    def pi(self, view: PiView) -> float:
        return self.sign


class SparsePi(SmoothPi):
    """R = −Σ_d Σ_c ln π_cd: leaves a document its main authors."""

    sign: ClassVar[float] = -1.0
