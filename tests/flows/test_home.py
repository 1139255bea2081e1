import pytest

from artm_flows.home import migrating


def test_a_database_is_started_afresh_only_if_its_creation_was_cut_short(tmp_path):
    database = tmp_path / "state.db"
    with pytest.raises(KeyboardInterrupt), migrating(database):
        database.write_text("half")
        raise KeyboardInterrupt
    with migrating(database):
        assert not database.exists()
        database.write_text("whole")
    with pytest.raises(KeyboardInterrupt), migrating(database):
        raise KeyboardInterrupt
    with migrating(database):
        assert database.read_text() == "whole"
