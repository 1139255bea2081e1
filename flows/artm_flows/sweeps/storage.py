"""The Optuna database of the home, which holds every sweep's study."""

from optuna.storages import RDBStorage

from artm_flows.home import migrating, state_folder


def open_storage() -> RDBStorage:
    """SQLite, not Optuna's journal: a trial is added in one transaction, which no kill can tear."""
    database = state_folder("optuna") / "optuna.db"
    with migrating(database):
        return RDBStorage(f"sqlite:///{database.as_posix()}", {"connect_args": {"timeout": 60}})
