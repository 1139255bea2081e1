"""Making an earlier version the champion again."""

from artm_engine.errors import SettingsError
from artm_flows.tracking.environment import client_environment


def rollback(name: str, *, to: int | None = None, discard: bool = False) -> str:
    """Move `champion` to the version that the present one replaced, or to `to`. Gives its `name/version`.

    The documents that it lacks are tried again with the next update, unless `discard` sets them aside.
    """
    with client_environment():
        from artm_flows.refresh import registry
        from artm_flows.tracking import store

        with (
            registry.opened(store.connect(), name) as versions,
            store.refusals(f"'{name}' cannot be rolled back"),
        ):
            if not (current := versions.current):
                raise SettingsError(f"there is no champion called '{name}' in the registry")
            target = versions.previous(current) if to is None else to
            if target is None:
                raise SettingsError(f"{name}/{current} replaced no champion; name a version with --to")
            if target not in versions.versions:
                raise SettingsError(f"'{name}' has no version {target}")
            if target != current:
                undone, version = [], current
                while version in versions.versions and version > target:
                    undone.append(version)
                    version = versions.previous(version) or 0
                for version in undone:
                    versions.mark(version, registry.STATUS, registry.ROLLED_BACK)
                    if discard:
                        versions.mark(version, registry.REFUSALS, str(registry.MOST_REFUSALS))
                versions.crown(target)
            return f"{name}/{target}"
