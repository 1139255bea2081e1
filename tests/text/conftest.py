import pytest

from artm_engine.text.metadata import DocumentTable
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.source import locate
from experiments.sample_files import as_bytes


class Loaded:
    """All that the readers give for an input."""

    def __init__(self, chunks):
        table = DocumentTable()
        self.texts, self.bags, self.notes = [], [], ""
        for chunk in chunks:
            table.append(chunk)
            self.texts += chunk.texts or []
            self.notes += "".join(f"{note}\n" for note in chunk.notes)
            if found := chunk.bags:
                pairs = zip(found.entries, found.weights.tolist(), strict=True)
                entries = [(*found.terms[term], weight) for term, weight in pairs]
                self.bags += [entries[a:b] for a, b in zip(found.indptr, found.indptr[1:], strict=False)]
        self.metadata = table.frame().to_dict(as_series=False)
        self.ids = self.metadata.pop("id")


@pytest.fixture
def load(tmp_path):
    """Write a file, or a dict of files, and read the input called `name`."""

    def load(name, content=None, **options):
        files = content if isinstance(content, dict) else {} if content is None else {name: content}
        for each, data in files.items():
            (tmp_path / each).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / each).write_bytes(as_bytes(data))
        return Loaded(locate(tmp_path / name, ReadSettings(**options)).chunks())

    return load
