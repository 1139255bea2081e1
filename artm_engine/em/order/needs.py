"""Refusing a bag of words where the order is needed. `user` names what needs it."""

from artm_engine.corpus.batch import TokenOrder
from artm_engine.corpus.corpus import Corpus
from artm_engine.errors import InputError


def require_order(order: TokenOrder | None, user: str, *, sentences: bool) -> TokenOrder:
    if order is None:
        raise InputError(
            f"{user} needs the order of the words, and this is a bag of words; give it the texts"
        )
    if sentences and order.sentences is None and len(order.words):
        raise InputError(f"{user} needs sentences, and these are ready-made tokens; give it the texts")
    return order


def check_order(corpus: Corpus, user: str, *, sentences: bool) -> None:
    for batch in corpus.batches:
        require_order(batch.order, user, sentences=sentences)
