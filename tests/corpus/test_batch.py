from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from artm_engine.corpus.batch import concatenate, recut, take_rows
from artm_engine.corpus.corpus import Corpus

TEXTS = [" ".join(f"w{(d * i) % 11}." for i in range(d % 7)) for d in range(30)]


def rows(batches):
    found = []
    for batch in batches:
        assert batch.indptr[0] == 0 and batch.indptr.dtype == batch.order.indptr.dtype == np.int64
        for d in range(batch.n_documents):
            words, tokens = slice(*batch.indptr[d : d + 2]), slice(*batch.order.indptr[d : d + 2])
            arrays = (
                batch.words[words],
                batch.counts[words],
                *(column[tokens] for column in batch.order.columns),
            )
            found.append([array.tolist() for array in arrays])
    return found


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sets(st.integers(1, 29)), st.integers(1, 40), st.integers(1, 12), st.lists(st.integers(0, 29)))
def test_cuts_depend_only_on_the_documents_and_lose_nothing(cuts, nonzeros, documents, wanted):
    (whole,) = Corpus.from_texts(TEXTS, max_df=1).batches
    edges = [0, *sorted(cuts), 30]
    pieces = [whole.take(slice(start, stop)) for start, stop in pairwise(edges)]
    batches = list(recut(pieces, nonzeros, documents))
    assert [b.n_documents for b in batches] == [b.n_documents for b in recut([whole], nonzeros, documents)]
    assert all(
        b.n_documents <= documents and (len(b.words) <= nonzeros or b.n_documents == 1) for b in batches
    )
    assert rows(batches) == rows([concatenate(pieces)]) == rows([whole])
    expected = [rows([whole])[d] for d in wanted]
    assert rows(take_rows(batches, np.array(wanted, np.int64))) == rows([whole.take(wanted)]) == expected
