"""The public `ARTM`: the model of `artm.py` as a scikit-learn estimator.

The two are apart because importing scikit-learn would be a third of every command's start-up.
"""

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from artm_engine.models import artm
from artm_engine.models.supervision.methods import classifies, predicts


class ARTM(artm.ARTM, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    __doc__ = artm.ARTM.__doc__

    # `set_output` reaches only the methods that an estimator's own class has.
    transform = artm.ARTM.transform
    fit_transform = artm.ARTM.fit_transform

    # Without `label` or `target`, scikit-learn sees a plain transformer.
    predict = available_if(predicts)(artm.ARTM.predict)
    predict_proba = available_if(classifies)(artm.ARTM.predict_proba)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        if self.label:
            # The poor score is on scikit-learn's test data, which are not counts.
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags(poor_score=True)
        elif self.target:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags
