"""A name in MLflow's registry: its versions, its champion, and the documents that wait to be learned.

A version's tags are written as it is created, so a killed publisher leaves nothing half said.
"""

import hashlib
import json
import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from artm_engine import Corpus
from artm_engine.corpus import identity
from artm_engine.models.artm import ARTM
from artm_flows.home import state_folder
from artm_flows.refresh.candidate import DOCUMENTS, EVIDENCE, HELD_OUT, STAND_IN, Candidate, Champion
from artm_flows.tracking import fetch, store
from artm_flows.tracking.fetch import CHAMPION, NEXT_ID

log = logging.getLogger(__name__)

STATUS, PREVIOUS, WAITING, REFUSALS = "artm.status", "artm.previous", "artm.waiting", "artm.refusals"
MODEL_VERSION, ORIGIN = "artm.model_version", "artm.origin"
PASSED, PROMOTED, REJECTED, ROLLED_BACK = "passed", "promoted", "rejected", "rolled back"
MOST_REFUSALS = 3


@contextmanager
def opened(client: MlflowClient, name: str) -> Iterator["Registry"]:
    """One publisher at a time in this home has the name. `publish` looks out for those elsewhere."""
    key = hashlib.sha256(name.encode()).hexdigest()[:32]
    with (
        FileLock(state_folder("locks") / f"registry-{key}.lock"),
        tempfile.TemporaryDirectory(dir=state_folder("runs"), ignore_cleanup_errors=True) as scratch,
    ):
        with store.refusals(f"MLflow cannot give the versions of '{name}'"):
            registry = Registry(client, name, Path(scratch))
        yield registry


class Registry:
    def __init__(self, client: MlflowClient, name: str, scratch: Path) -> None:
        self.client, self.name, self._scratch = client, name, scratch
        self.versions = fetch.versions(client, name)
        self.current, self._next_id = self._head()
        last = max(self.versions, default=None)
        if last and self.tag(last, STATUS) == PASSED and self.previous(last) in (self.current, None):
            # Its publisher was killed before it could move the alias.
            self.crown(last)

    def tag(self, version: int, key: str) -> str:
        return str(self.versions[version].tags.get(key, ""))

    def previous(self, version: int) -> int | None:
        """The champion that this version was to replace."""
        return int(self.tag(version, PREVIOUS) or 0) or None

    @cached_property
    def champion(self) -> Champion | None:
        if not self.current:
            return None
        with store.refusals(f"MLflow cannot give the champion, {self.name}/{self.current}"):
            folder = self._scratch / "champion"
            folder.mkdir()
            model = ARTM.load(fetch.download_from(self.client, f"{self.name}/{self.current}", folder))
            stand_in, held_out = (self._evidence(self.current, part) for part in (STAND_IN, HELD_OUT))
        return Champion(
            self.current,
            model.retire_ids(self._next_id),
            ARTM.load(stand_in) if stand_in else model,
            Corpus.open(held_out) if held_out else None,
        )

    @cached_property
    def waiting(self) -> list[int]:
        """The versions whose documents the champion may not have learned."""
        if not self.current:
            return []
        earlier = json.loads(self.tag(self.current, WAITING) or "[]")
        return [version for version in self.versions if version > self.current or version in earlier]

    def has_moved_past(self, model: ARTM) -> bool:
        """Whether this model is not the champion, but another version or one that a version came from."""
        met = {self.tag(version, key) for version in self.versions for key in (MODEL_VERSION, ORIGIN)}
        champion = self.champion
        return champion is not None and model.version_ in met - {champion.model.version_}

    def is_set_aside(self, version: int) -> bool:
        return int(self.tag(version, REFUSALS) or 0) >= MOST_REFUSALS

    def documents(self, version: int) -> Corpus | None:
        """Those that were new when this version was made."""
        folder = self._evidence(version, DOCUMENTS)
        return Corpus.open(folder) if folder else None

    def identities(self, version: int) -> Path | None:
        return self._evidence(version, f"{DOCUMENTS}/{identity.FILE}")

    def publish(self, candidate: Candidate, run_id: str, model_id: str) -> tuple[int, bool]:
        """Add a version, and make it the champion if it passed. Gives its number, and whether it is."""
        client, name = self.client, self.name
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            candidate.save_evidence(Path(folder))
            client.log_artifacts(run_id, folder, EVIDENCE)
        try:
            client.create_registered_model(name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        next_id = max(candidate.model.fitted_.roster.next_id, self._head()[1])
        client.set_registered_model_tag(name, NEXT_ID, next_id)
        tags = {
            STATUS: PASSED if candidate.passed else REJECTED,
            PREVIOUS: str(self.current or ""),
            WAITING: json.dumps([each for each in self.waiting if each not in candidate.absorbed]),
            MODEL_VERSION: candidate.model.version_,
            ORIGIN: candidate.origin,
        }
        with store.as_default(client):
            added = client.create_model_version(name, f"models:/{model_id}", run_id, tags, model_id=model_id)
        version = int(added.version)
        for each in candidate.refused:
            self.mark(each, REFUSALS, str(int(self.tag(each, REFUSALS) or 0) + 1))
        if not candidate.passed:
            return version, False
        # Numbers are given out atomically, so of two publishers on different machines the later one yields.
        rivals = [
            each for each in fetch.versions(client, name).keys() - self.versions.keys() if each < version
        ]
        if rivals or self._head()[0] not in (self.current, version):
            self.mark(version, STATUS, REJECTED)
            return version, False
        self.crown(version)
        return version, True

    def crown(self, version: int) -> None:
        self.client.set_registered_model_alias(self.name, CHAMPION, str(version))
        self.mark(version, STATUS, PROMOTED)
        self.current = version

    def mark(self, version: int, key: str, value: str) -> None:
        self.client.set_model_version_tag(self.name, str(version), key, value)

    def _head(self) -> tuple[int | None, int]:
        """The champion, and the first topic id that no version has used."""
        try:
            about = self.client.get_registered_model(self.name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return None, 0
        # Without the alias, the name has meant its last version.
        ungated = [each for each in self.versions if self.tag(each, STATUS) != REJECTED]
        return int(about.aliases.get(CHAMPION) or max(ungated, default=0)) or None, int(
            about.tags.get(NEXT_ID, 0)
        )

    def _evidence(self, version: int, part: str) -> Path | None:
        """None if the version has none, as when someone else registered it."""
        folder, run_id = self._scratch / f"{version}-{Path(part).name}", self.versions[version].run_id
        if run_id and not (folder / EVIDENCE / part).exists():
            fetch.download_artifact(run_id, f"{EVIDENCE}/{part}", folder, self.client)
        return path if (path := folder / EVIDENCE / part).exists() else None
