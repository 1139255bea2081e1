"""Inference on a cluster."""

from collections.abc import Iterator
from functools import partial

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import Regularization
from artm_engine.em.inference import Inference
from artm_engine.em.remote.crew import Cluster, Crew, surviving
from artm_engine.em.remote.member import Member
from artm_engine.em.remote.needs import Details
from artm_engine.em.remote.pieces import Outline, Piece, share_out
from artm_engine.em.state import State


def infer_on(
    cluster: Cluster, state: State, regularization: Regularization, corpus: Corpus, n_passes: int
) -> Iterator[tuple[slice, Inference]]:
    """Runs of documents with their places. Each worker has one run at a time, so a loss costs little."""
    shares = share_out(corpus, cluster.size)
    details = Details.of(regularization.regularizers, corpus, training=False)
    hired: list[Crew] = []

    def dismiss() -> None:
        while hired:
            hired.pop().close()

    def work(pieces: dict[int, Piece]) -> list[Inference]:
        if not hired:
            hired.append(cluster.crew(Member, range(len(shares))))
            hired[0].total(Member.brief, Outline.of(state, regularization, corpus))
        loads = {k: (piece.of(corpus), details.at(piece.places), n_passes) for k, piece in pieces.items()}
        return hired[0].call(Member.infer, loads)

    try:
        for turn in range(max(map(len, shares), default=0)):
            pieces = {seat: share[turn] for seat, share in enumerate(shares) if turn < len(share)}
            found = surviving(partial(work, pieces), dismiss)
            yield from zip((piece.places for piece in pieces.values()), found, strict=True)
    finally:
        dismiss()
