import gc

import pytest

from artm_engine.corpus.building.collector import old_objects_set_aside


def test_the_collector_is_restored_after_an_error_and_after_readers_that_overlap():
    before, (first, second) = gc.get_threshold(), (old_objects_set_aside(), old_objects_set_aside())
    gc.set_threshold(700)
    try:
        with pytest.raises(KeyError), old_objects_set_aside():
            raise KeyError
        first.__enter__()
        # As it seems to a thread that starts at the same moment.
        gc.unfreeze()
        second.__enter__()
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert gc.get_threshold()[0] == 700
    finally:
        gc.set_threshold(*before)
