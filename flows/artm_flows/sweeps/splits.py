"""The documents that trials learn from, are compared on, and are reported on."""

from dataclasses import dataclass

import numpy as np

from artm_engine import Corpus
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.extensions import never_held_out
from artm_flows.experiment import Experiment


@dataclass(frozen=True)
class Splits:
    """All three have the one vocabulary."""

    training: Corpus
    validation: Corpus
    test: Corpus

    @classmethod
    def of(cls, experiment: Experiment, corpus: Corpus) -> "Splits":
        """The test documents are those that a run of the experiment holds out.

        There are as many to validate on, since coherence depends on how much text it is counted in.
        """
        share = experiment.holdout
        if not 0 < share < 0.4:
            raise SettingsError(
                f"holdout={share}: a sweep holds out this share twice; give above 0, below 0.4"
            )
        rule = experiment.split_rule
        others, test = corpus.split(share, *rule)
        validation = others[corpus.subset(others).split(share / (1 - share), *rule)[1]]
        needed = never_held_out(experiment.model, corpus)
        validation, test = np.setdiff1d(validation, needed), np.setdiff1d(test, needed)
        training = np.delete(np.arange(len(corpus)), np.concatenate([validation, test]))
        if not (len(test) and len(validation)):
            raise InputError("there are too few different documents to hold some out for validation and test")
        return cls(*(corpus.subset(rows) for rows in (training, validation, test)))
