"""Everything that a fit has learned, and needs to go on."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.blocks import Weighting
from artm_engine.em.learned import Learned
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, pad


@dataclass(eq=False)
class State:
    """Matrices have a column per topic, subject topics first, and are padded for the kernels."""

    n_topics: int
    n_background: int
    weighting: Weighting
    phi: Floats
    n_wt: Floats
    n_t: NDArray[np.float64]
    """Weighted tokens in each topic, over all modalities; zero for a dead topic."""
    n_w: NDArray[np.float64]
    """Each word's count in the training documents."""
    masses: NDArray[np.float64]
    """Modalities × topics: the regularized counts that Φ's columns were divided by."""
    alpha: float = 0.0
    beta: dict[str, float] = field(default_factory=dict)
    """The pseudo-counts added to n_td, and to each modality's n_wt."""
    thetas: list[Floats] = field(default_factory=list)
    """Each block's Θ, if it is kept between passes."""
    assignments: list[NDArray[np.uint16]] = field(default_factory=list)
    """The Gibbs sampler's topic for each token of each block."""
    applied: list[str] = field(default_factory=list)
    """The rules that act once, and have."""
    learned: dict[str, Learned] = field(default_factory=dict)
    """What regularizers and extensions have learned besides Φ. A state and its `with_phi` share the dict."""
    passes: int = 0
    updates: int = 0
    losses: list[float] = field(default_factory=list)
    """The negative log-likelihood of a token, for each pass over the current documents."""

    @property
    def width(self) -> int:
        return self.n_topics + self.n_background

    @property
    def shares(self) -> NDArray[np.float64]:
        """p(t); uniform if every topic is dead."""
        n = self.n_t.sum()
        return self.n_t / n if n else np.full(self.width, 1 / self.width)

    def copy(self) -> "State":
        """An independent state, laid out for this machine's vector width."""
        scratch = Scratch()
        phi, n_wt, *thetas = (
            scratch.keep(pad(x[:, : self.width])) for x in (self.phi, self.n_wt, *self.thetas)
        )
        return replace(
            self,
            phi=phi,
            n_wt=n_wt,
            thetas=thetas,
            assignments=[scratch.keep(np.array(topics)) for topics in self.assignments],
            learned=dict(self.learned),
            losses=list(self.losses),
            masses=self.masses.copy(),
        )

    def with_phi(self, phi: Floats) -> "State":
        """A state to infer and score with: another Φ, and none of what only training needs."""
        weighting = self.weighting.for_inference
        return replace(self, weighting=weighting, phi=phi, n_wt=phi[:0], thetas=[], assignments=[])

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(vars(State(**fields).copy()))
