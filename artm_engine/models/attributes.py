"""What a fitted `ARTM` has learned, as scikit-learn names it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.encoder import Encoder
from artm_engine.em.simd import Floats
from artm_engine.models.exports.report import notes
from artm_engine.models.exports.theta_table import column_names
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.models.fitting.resolved import Resolved
from artm_engine.models.fitting.scoring import kept_scores
from artm_engine.scores.summary import main_phi


class Attributes:
    """A base class of `ARTM`."""

    fitted_: Fitted

    @property
    def components_(self) -> NDArray[np.float64]:
        """Topics × words of the main modality. Rows sum to 1, so a dead topic's is uniform."""
        state = self._fitted.delivered
        phi = np.array(main_phi(state, self.encoder_.vocabulary)[:, : state.width].T, np.float64, order="C")
        phi[~phi.any(axis=1)] = 1
        phi /= phi.sum(axis=1, keepdims=True)
        return phi

    @property
    def phi_(self) -> Floats:
        """Words × topics, over all modalities in the vocabulary's order. A dead topic's column is zero."""
        phi = self._fitted.delivered.phi[:, : self.fitted_.state.width]
        phi.flags.writeable = False
        return phi

    @property
    def topic_ids_(self) -> list[int]:
        """The id of each column of Θ and `phi_`, and of each row of `components_`."""
        return list(self._fitted.roster.ids)

    @property
    def encoder_(self) -> Encoder:
        """The vocabulary, with the preprocessing that turns new texts into its words."""
        return self._fitted.encoder

    @property
    def settings_(self) -> Resolved:
        """The options as they were used, with the recipe's choices filled in."""
        return self._fitted.settings

    @property
    def history_(self) -> list[Scores]:
        """The scores of each pass."""
        return self._fitted.progress.history

    @property
    def scores_(self) -> Scores:
        """The scores as the fit ended."""
        return kept_scores(self._fitted).overall

    @property
    def notes_(self) -> list[str]:
        """What the user should know about the fit."""
        return notes(self._fitted)

    @property
    def converged_(self) -> bool:
        """Whether training stopped by `tol`, and not at `max_passes`."""
        return self._fitted.progress.converged

    @property
    def n_passes_(self) -> int:
        """The passes over the collection so far."""
        return self._fitted.state.passes

    @property
    def n_features_in_(self) -> int:
        """The number of columns that a matrix of counts must have."""
        return len(self.encoder_.read_vocabulary)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The names of Θ's columns: `topic_` and each topic's id."""
        return np.array(column_names(self._fitted), object)

    @property
    def _fitted(self) -> Fitted:
        if "fitted_" not in vars(self):
            from sklearn.utils.validation import check_is_fitted

            check_is_fitted(self)
        return self.fitted_
