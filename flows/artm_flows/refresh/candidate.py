"""A version on its way to the registry, and what it is judged by.

A version learns every document, so it cannot be scored on any. Its stand-in is made in the same way from
all but the held-out tenth, and gates compare stand-ins.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from artm_engine import Corpus
from artm_engine.models.artm import ARTM
from artm_flows.refresh.gates import Gate, perplexity_gate, topics_gate
from artm_flows.refresh.sample import as_bags, is_held_out, reads_order, sample_of
from artm_flows.refresh.screening import screen
from artm_flows.refresh.settings import RefreshSettings

# A version's run has these among its artifacts.
EVIDENCE, STAND_IN, HELD_OUT, DOCUMENTS = "gates", "stand-in", "held-out", "documents"


@dataclass(frozen=True)
class Champion:
    version: int
    model: ARTM
    stand_in: ARTM
    held_out: Corpus | None

    def screen(self, documents: Corpus) -> Gate:
        return screen(self.stand_in, self.held_out or sample_of(), documents)


@dataclass(frozen=True)
class Candidate:
    model: ARTM
    stand_in: ARTM
    held_out: Corpus
    documents: Corpus | None = None
    """Those that no earlier version was given."""
    gates: list[Gate] = field(default_factory=list)
    passed: bool = True
    absorbed: list[int] = field(default_factory=list)
    """The waiting versions whose documents it knows."""
    retried: list[int] = field(default_factory=list)
    refused: list[int] = field(default_factory=list)
    """The waiting versions whose documents it was given, and those whose documents failed again."""
    origin: str = ""
    """The `version_` of the model that was updated."""

    def save_evidence(self, folder: Path) -> None:
        self.stand_in.save(folder / STAND_IN)
        if len(self.held_out):
            self.held_out.save(folder / HELD_OUT)
        if self.documents:
            self.documents.save(folder / DOCUMENTS)

    def without_text(self) -> "Candidate":
        """Words in their order can be read, so that is dropped unless the model learns from it."""
        if not self.documents or reads_order(self.model):
            return self
        return replace(self, documents=as_bags(self.documents))

    def decided(self, settings: RefreshSettings) -> "Candidate":
        passed = all(gate.passed for gate in self.gates)
        return replace(self, passed={"gates": passed, "always": True, "never": False}[settings.promote])


def judged(
    model: ARTM, stand_in: ARTM, learned: list[Corpus], champion: Champion | None, settings: RefreshSettings
) -> Candidate:
    """With the gates that compare it with the champion. `learned` are the documents just given to it."""
    held = [(corpus, is_held_out(corpus)) for corpus in learned]
    if champion is None:
        return Candidate(model, stand_in, sample_of(*held))
    if champion.held_out:
        held.append((champion.held_out, np.ones(len(champion.held_out), np.bool_)))

    def known_to(knower: ARTM, known: bool = True) -> Corpus:
        knows = knower.fitted_.memory.knows
        return sample_of(*((each, rows & (knows(each.identities) == known)) for each, rows in held))

    stand_ins, tolerance = (champion.stand_in, stand_in), settings.gate_tolerance
    new = perplexity_gate("new documents", *stand_ins, known_to(champion.model, False), tolerance)
    tolerance = (1 + tolerance) * _dilution(champion.model, model, new, settings.forgetting) - 1
    old = perplexity_gate("old documents", *stand_ins, known_to(champion.model), tolerance)
    return Candidate(model, stand_in, known_to(model), gates=[old, new, topics_gate(champion.model, model)])


def _dilution(champion: ARTM, model: ARTM, new: Gate, forgetting: float) -> float:
    """The factor that old documents may lose by, since what new words are given is taken from the old.

    It is no more than the new documents gain, nor than the collection has grown.
    """
    if not (new.champion and new.candidate):
        return 1.0
    before, after = champion.fitted_, model.fitted_
    documents = len(before.memory.unseen(after.memory.documents)) / max(1, len(before.memory.documents))
    tokens = after.state.n_w.sum() / ((1 - forgetting) * before.state.n_w.sum()) - 1
    growth = max(documents, float(tokens))
    return float(np.exp(min(np.log1p(growth), growth * max(0, np.log(new.champion / new.candidate)))))
