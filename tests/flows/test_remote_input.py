import json
from pathlib import Path

import fsspec
import polars as pl
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import artm_flows
from artm_engine.errors import InputError, SettingsError
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.source import locate
from artm_flows.remote_input import fetch


def test_the_input_may_be_in_a_store_and_is_read_again_when_it_changes(artm, texts):
    store, lines = fsspec.filesystem("memory"), texts.read_bytes().splitlines(keepends=True)
    store.pipe({"/bucket/news/a.jsonl": b"".join(lines[:60]), "/bucket/news/b.jsonl": b"".join(lines[60:])})
    Path("e.yaml").write_text("input: memory://bucket/news/*.jsonl\ntopics: 3\nmax_passes: 2\nout: out\n")
    assert json.loads(artm("run", "e.yaml", "--no-track", "--json").out)["documents"] == 121
    store.rm("/bucket/news/b.jsonl")
    store.pipe("/bucket/news/a.jsonl", b"".join(lines[:50]))
    for address in ("memory://bucket/news", "memory://bucket/news/a.jsonl", "memory://bucket/news/*.jsonl"):
        artm("transform", "out", address, "--out", "theta.csv")
        assert len(pl.read_csv("theta.csv")) == 50
    with pytest.raises(InputError, match="no file at"):
        artm_flows.Experiment.load("memory://bucket/other")
    with pytest.raises(SettingsError, match="credentials in the environment"):
        artm_flows.Experiment.load("memory://me:secret@bucket/news")


class RememberingStore(MemoryFileSystem):
    """It keeps its listings, as the stores for S3 and the like do."""

    protocol = "remembering"

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("remembering://"))

    def glob(self, path, **options):
        return self.dircache.setdefault(path, super().glob(path, **options))

    def invalidate_cache(self, path=None):
        self.dircache.clear()


def contents(address):
    return sorted(file.read_text() for file in locate(fetch(address), ReadSettings()).files)


def test_a_long_lived_process_sees_files_come_and_go(home):
    fsspec.register_implementation("remembering", RememberingStore, clobber=True)
    store, address = fsspec.filesystem("remembering"), "remembering://days/20*"
    store.pipe({"/days/2020.txt": b"one", "/days/2021.txt": b"two"})
    assert contents(address) == ["one", "two"]
    store.rm("/days/2021.txt")
    store.pipe("/days/2021.txt/may/a.txt", b"three")
    assert contents(address) == ["one", "three"]


def test_names_are_taken_as_they_are_and_none_is_lost(home):
    store = fsspec.filesystem("memory")
    store.pipe({"/odd/a[1].txt": b"bracket", "/odd/a1.txt": b"plain", "/odd/year=2020/b.txt": b"year"})
    assert contents("MEMORY://odd/a[1].txt") == ["bracket"]
    assert contents("memory://odd/????=2020/*.txt") == ["year"]
    store.pipe("/odd/./a1.txt", b"twin")
    with pytest.raises(InputError, match="have one name here"):
        fetch("memory://odd")
