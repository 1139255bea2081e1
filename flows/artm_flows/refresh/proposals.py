"""The candidates that a refit, an edit and an update put forward."""

import logging
from collections.abc import Callable
from copy import copy
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from artm_engine import Corpus
from artm_engine.corpus.identity import CONTENT, Hashes
from artm_engine.corpus.updates.memory import Memory
from artm_engine.errors import InputError
from artm_engine.models.artm import ARTM
from artm_engine.models.updates.changes import in_all
from artm_engine.models.updates.row_numbers import without_row_numbers
from artm_engine.models.updates.succession import shares_ids
from artm_flows.experiment import Experiment
from artm_flows.refresh.candidate import Candidate, judged
from artm_flows.refresh.gates import Gate
from artm_flows.refresh.registry import Registry
from artm_flows.refresh.sample import is_held_out, sample_of

log = logging.getLogger(__name__)


def refitted(experiment: Experiment, model: ARTM, corpus: Corpus, registry: Registry) -> Candidate:
    champion, settings = registry.champion, experiment.refreshing
    met = _met(champion.model, registry) if champion else Memory()
    corpus = without_row_numbers(corpus, met)
    log.info("Fitting a stand-in without the held-out documents, for the gates")
    options: dict[str, Any] = vars(experiment.model) | {"scores": None, "score_every": None}
    if not isinstance(options["n_topics"], int):
        options["n_topics"] = model.settings_.n_topics
    try:
        stand_in = ARTM(**options).fit(_training_part(corpus, experiment))
    except InputError:
        # Every document with a word is held out.
        stand_in = model
    candidate = judged(model, stand_in, [corpus], champion, settings)
    if champion:
        unknown = champion.model.fitted_.memory.unseen(corpus.identities)
        fresh = met.unseen(corpus.identities)
        # An input that keeps an earlier day's garbage is judged by what has been added since.
        screened = [champion.screen(corpus.subset(fresh if len(fresh) else unknown))] if len(unknown) else []
        documents = corpus.subset(fresh) if len(fresh) else None
        absorbed = [
            version
            for version in registry.waiting
            if not len(model.fitted_.memory.unseen(_identities(registry, version)))
        ]
        candidate = replace(
            candidate, gates=screened + candidate.gates, documents=documents, absorbed=absorbed
        )
    return candidate.decided(settings)


def edited(experiment: Experiment, model: ARTM, corpus: Corpus, registry: Registry) -> Candidate:
    """The user's edit of the champion is not judged by perplexity, which a merge gives up on purpose."""
    champion, settings = registry.champion, experiment.refreshing
    if champion is None:
        return Candidate(model, model, sample_of()).decided(settings)
    kin = shares_ids(model, champion.model, settings.same_topic_threshold)
    gate = Gate("ids", kin, f"its topics {'have' if kin else 'do not have'} the champion's ids")
    return Candidate(model, champion.stand_in, champion.held_out or sample_of(), gates=[gate]).decided(
        settings
    )


def updated(
    experiment: Experiment, start: ARTM, corpus: Corpus, registry: Registry, on_pass: Callable[..., object]
) -> Candidate | None:
    """`start` with the new documents, and with the waiting ones that do no harm. None if none are new."""
    champion, settings = registry.champion, experiment.refreshing
    met = _met(start, registry)
    corpus = without_row_numbers(corpus, met)
    rows = (start.fitted_.memory if settings.promote == "always" else met).unseen(corpus.identities)
    if not len(rows):
        return None
    today, basis, origin = corpus.subset(rows), start, start.version_
    if champion and start.version_ == champion.model.version_:
        basis = champion.stand_in
        start = copy(start).retire_ids(champion.model.fitted_.roster.next_id)
    elif champion:
        start = copy(start).inherit(champion.model, same_topic_threshold=settings.same_topic_threshold)
    basis.n_jobs, basis.device = start.n_jobs, start.device
    waiting, absorbed = _waiting(start, registry)
    screened = [champion.screen(today)] if champion else []
    refused = [version for version, each in waiting.items() if champion and not champion.screen(each).passed]

    def attempt(versions: list[int]) -> Candidate:
        model, stand_in, changes = copy(start), copy(basis), []
        batches = [*(waiting[version] for version in versions), today]
        for batch in batches:
            changes.append(model.update(batch, on_pass=on_pass, **settings.of_update()).changes_)
            stand_in.update(batch.subset(~is_held_out(batch)), **settings.of_update())
        known = corpus.identities[:, CONTENT].astype(bool).sum() - len(rows)
        revised = start.fitted_.memory.revised(corpus.identities).sum()
        together = replace(in_all(changes), repeated=int(known), revised=int(revised))
        model.fitted_.progress.changes = asdict(together)
        candidate = judged(model, stand_in, batches, champion, settings)
        return replace(
            candidate,
            gates=screened + candidate.gates,
            documents=today,
            absorbed=absorbed + versions,
            retried=versions,
        )

    def passes(candidate: Candidate) -> bool:
        return all(gate.passed for gate in candidate.gates)

    hopeful = [version for version in waiting if version not in refused]
    best = attempt(hopeful)
    if hopeful and not passes(best) and passes(alone := attempt([])):
        best, taken = alone, list[int]()
        for version in hopeful:
            if passes(wider := attempt([*taken, version])):
                best, taken = wider, [*taken, version]
            else:
                refused.append(version)
    return replace(best, refused=refused, origin=origin).decided(settings)


def _training_part(corpus: Corpus, experiment: Experiment) -> Corpus:
    """A document that a regularizer lists must be there."""
    listed = [
        name
        for each in experiment.model.regularizers or ()
        for name in getattr(each, "documents", None) or ()
    ]
    kept = ~is_held_out(corpus)
    return corpus.subset(kept | corpus.documents["id"].is_in(listed).to_numpy() if listed else kept)


def _identities(registry: Registry, version: int) -> Hashes:
    file = registry.identities(version)
    return np.load(file, allow_pickle=False) if file else Memory().documents


def _met(model: ARTM, registry: Registry) -> Memory:
    """The documents that are not new: the model's, and those of every version that did not prevail."""
    memory = model.fitted_.memory
    for version in registry.waiting:
        memory = memory.with_documents(_identities(registry, version))
    return memory


def _waiting(model: ARTM, registry: Registry) -> tuple[dict[int, Corpus], list[int]]:
    """The documents to try again, by version, and the versions that have none left."""
    waiting, settled = {}, []
    for version in registry.waiting:
        rows = model.fitted_.memory.unseen(_identities(registry, version))
        if not len(rows):
            settled.append(version)
        elif not registry.is_set_aside(version) and (documents := registry.documents(version)):
            try:
                model.encoder_.match(documents.subset(rows[:1]))
                waiting[version] = documents.subset(rows)
            except InputError as error:
                log.warning(f"The documents of version {version} go on waiting: {error}")
    return waiting, settled
