"""`ARTM`'s methods for segments and word pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from artm_engine.models.sequences.settings import segment_settings

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.models.artm import ARTM


class SequenceMethods:
    """A base class of `ARTM`."""

    def segment(
        self,
        X: Any,
        method: str | None = None,
        *,
        n_segments: int | None = None,
        window: int | None = None,
        penalty: float | None = None,
    ) -> pl.DataFrame:
        """A row per segment: `id`, `segment`, `start`, `end`, `topic`, `name`, `share`, its sizes and `text`.

        The options default to the model's `segments`, `n_segments`, `segment_window` and `segment_penalty`.
        A `Corpus` holds no text, so its segments reach from their first known word to their last.
        """
        from artm_engine.corpus.corpus import Corpus
        from artm_engine.models.inputs import is_documents
        from artm_engine.models.sequences.segments import segment_table
        from artm_engine.text.readers.memory import read_texts

        model = cast("ARTM", self)
        options = {"segments": method, "segment_window": window, "segment_penalty": penalty}
        settings, texts = segment_settings(model.settings_, options | {"n_segments": n_segments}), None
        if not isinstance(X, Corpus) and is_documents(X):
            chunks: Any = list(read_texts(X, usual=model.encoder_.read_settings))
            X, texts = model.encoder_.encode(chunks), (chunk.texts or [""] * chunk.size for chunk in chunks)
        corpus = model._encoded(X)
        return segment_table(model, corpus, model.transform(corpus), settings, texts)

    def word_pairs(self, n_pairs: int = 10) -> pl.DataFrame:
        """A bigram model's commonest pairs by `topic`: `first`, `second`, `count` and the `probability`.

        That is p(second | first, topic).
        """
        from artm_engine.models.sequences.word_pairs import pair_table

        return pair_table(cast("ARTM", self), n_pairs)
