"""The documents that trials learn from, are compared on, and are reported on."""

from dataclasses import dataclass

from artm_engine import Corpus
from artm_engine.errors import InputError, SettingsError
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
        training, validation = corpus.subset(others).split(share / (1 - share), *rule)
        if not (len(test) and len(validation)):
            raise InputError("there are too few different documents to hold some out for validation and test")
        return cls(*(corpus.subset(rows) for rows in (others[training], others[validation], test)))
