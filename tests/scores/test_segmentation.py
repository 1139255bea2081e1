import numpy as np
import pytest

from artm_engine.errors import InputError
from artm_engine.scores.segmentation import pk, window_diff


def test_the_scores_count_the_pairs_that_disagree():
    rng = np.random.default_rng(0)
    for _ in range(30):
        true, found = (rng.multinomial(40 - n, np.ones(n) / n) + 1 for n in rng.integers(1, 12, 2))
        a, b = (np.repeat(np.arange(len(lengths)), lengths) for lengths in (true, found))
        k = int(20 / len(true) + 0.5)
        pairs = [(a[i + k] - a[i], b[i + k] - b[i]) for i in range(40 - k)]
        assert pk(true, found) == pytest.approx(np.mean([(x == 0) != (y == 0) for x, y in pairs]))
        assert window_diff(true, found) == pytest.approx(np.mean([x != y for x, y in pairs]))
        assert pk(true, true) == window_diff(true, true, k=3) == 0


def test_a_single_sentence_has_no_score():
    assert np.isnan(pk([1], [1]))


@pytest.mark.parametrize("found", [[3], [4, 0], [2.5, 1.5], [], [[4]]])
def test_lengths_that_do_not_fit_are_refused(found):
    with pytest.raises(InputError):
        pk([2, 2], found)
