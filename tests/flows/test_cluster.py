"""Real Dask clusters on loopback: a local one, and the commands of infra/cluster.yaml without containers."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice, product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import yaml
from distributed import Security
from scipy.sparse import csr_array

import artm_flows
from artm_engine import ARTM, Corpus
from artm_engine.budget import size_of
from artm_engine.corpus.batch import recut
from artm_engine.em.remote.crew import WorkerLost, current_cluster
from artm_engine.em.remote.member import Member
from artm_engine.em.remote.pieces import share_out
from artm_engine.errors import ClusterError, SettingsError
from artm_engine.models.settings import ModelSettings
from artm_engine.text import documents
from artm_engine.text.pipeline import anywhere
from artm_engine.text.scanning import scanner
from artm_flows.clusters import connection, crew, refusal

DEFINITION = yaml.safe_load((Path(__file__).parents[2] / "infra" / "cluster.yaml").read_text())["services"]
TEN = {"n_topics": 6, "max_passes": 10, "tol": 0}


@pytest.fixture(scope="module")
def corpus():
    """Several batches, and some empty documents."""
    rng = np.random.default_rng(0)
    p = rng.dirichlet([0.2] * 6, 400) @ rng.dirichlet([0.05] * 300, 6)
    whole = Corpus.from_matrix(csr_array(rng.poisson(80 * p) * (np.arange(400) % 50 > 0)[:, None]))
    return whole.recoded(list(recut(whole.batches, max_documents=90)), whole.encoder)


def new_key(path):
    made = Security.temporary()
    path.write_text(made.tls_client_key + made.tls_client_cert)
    return path


@contextmanager
def defined_cluster(folder, port, n_workers):
    """Each node has a working folder and a home of its own."""
    key = new_key(folder / "key.pem")
    changes = {
        "--host=scheduler": "--host=127.0.0.1",
        "--interface=eth0": "--host=127.0.0.1",
        "--port=8786": f"--port={port}",
        "tls://scheduler:8786": f"tls://127.0.0.1:{port}",
        "--nthreads=${ARTM_THREADS:-1}": "--nthreads=1",
    }
    with ExitStack() as stack:

        def start(service, name, *more):
            (own := folder / name).mkdir(exist_ok=True)
            variables = {
                k: v.replace("/run/secrets/key", str(key)) for k, v in service["environment"].items()
            }
            command = [sys.executable, "-m", "dask", *(changes.get(x, x) for x in service["command"]), *more]
            environment = os.environ | variables | {"ARTM_HOME": str(own), "TMPDIR": str(own)}
            process = subprocess.Popen(command, cwd=own, env=environment, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        scheduler = start(DEFINITION["scheduler"], "scheduler")
        workers = [start(DEFINITION["worker"], f"worker{i}", "--no-nanny") for i in range(n_workers)]
        options = {"scheduler": f"tls://127.0.0.1:{port}", "cluster_key": key, "workers": n_workers}
        yield SimpleNamespace(options=options, scheduler=scheduler, workers=workers)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    with defined_cluster(tmp_path_factory.mktemp("nodes"), free_port(), 3) as nodes:
        with artm_flows.cluster(**nodes.options):
            pass
        yield nodes


def distance(model, other):
    return np.abs(model.components_ - other.components_).sum(axis=1).max()


@pytest.mark.parametrize("n_shares", [1, 2, 7, 1000])
def test_shares_hold_every_document_once(corpus, n_shares):
    pieces = [piece for share in share_out(corpus, n_shares) for piece in share]
    assert [row for piece in pieces for row in range(400)[piece.places]] == list(range(400))
    assert sum(piece.of(corpus).counts.sum() for piece in pieces) == corpus.word_counts.sum()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"algorithm": "em", "reuse_theta": False},
        {"recipe": "sparse", "max_passes": 13},
        {"recipe": "short-texts"},
    ],
    ids=str,
)
def test_workers_that_share_nothing_give_the_same_model_and_theta(remote, corpus, settings, monkeypatch):
    alone = ARTM(**TEN | settings).fit(corpus)
    expected = alone.infer(corpus)
    with artm_flows.cluster(**remote.options):
        spread = ARTM(**TEN | settings).fit(corpus)
        monkeypatch.setattr("artm_engine.models.fitted.infer", None)
        inferred = alone.infer(corpus)
    assert spread.fitted_.progress.theta_shares == 3 or not alone.settings_.reuse_theta
    assert distance(spread, alone) < 1e-3
    assert spread.history_[-1]["perplexity"] == pytest.approx(alone.history_[-1]["perplexity"], rel=1e-4)
    np.testing.assert_allclose(inferred.theta, expected.theta, atol=1e-5)
    assert inferred.empty.tolist() == expected.empty.tolist()


@pytest.fixture(scope="module")
def answered(corpus):
    """With metadata whose spelling only the whole column explains."""
    words = ["".join(letters) + "k" for letters in product("bdfgklmnpr", "aeiou", "bdgpvz")]
    rows = [
        {
            "id": f"d{d}",
            "text": " ".join(np.repeat(words, counts.astype(int))),
            "kind": "abc"[counts.argmax() % 3],
            "not": "ABC"[(counts.argmax() + 1) % 3] if d % 4 else None,
            "price": f"{counts[:100].sum():.0f},{'5' if d < 9 else '125'}" if d % 7 else None,
        }
        for d, counts in enumerate(corpus.matrix().toarray())
    ]
    whole = Corpus.from_texts(rows)
    return whole.recoded(list(recut(whole.batches, max_documents=90)), whole.encoder)


@pytest.mark.parametrize(
    "settings",
    [
        {"label": "kind", "labeled_lda": True, "negative_label": "not"},
        {"target": "price", "regularizers": [{"kind": "smooth_theta", "documents": ["d3", "d391"]}]},
        {"guides": [{"name": "one", "documents": ["d1", "d388"], "not_documents": ["d201"]}]},
        {"correlated": True, "algorithm": "em", "reuse_theta": False},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_answers_guides_and_correlations_act_on_workers_too(remote, answered, settings):
    alone = ARTM(**TEN | settings).fit(answered)
    with artm_flows.cluster(**remote.options):
        spread = ARTM(**TEN | settings).fit(answered)
        theta = alone.transform(answered)
    assert spread.fitted_.progress.theta_shares == 3
    assert distance(spread, alone) < 1e-3
    np.testing.assert_allclose(theta, alone.transform(answered), atol=1e-5)


def test_what_was_learned_before_a_lost_pass_goes_back_too(remote, answered, monkeypatch):
    settings = TEN | {"guides": [{"name": "one", "documents": ["d1", "d388"]}], "max_passes": 3}
    total, lost = crew.DaskCrew.total, []

    def losing_the_first_pass(self, method, shared):
        if method is Member.sweep and not lost:
            lost.append(method)
            raise WorkerLost("A worker is lost")
        return total(self, method, shared)

    with artm_flows.cluster(**remote.options):
        whole = ARTM(**settings).fit(answered)
        monkeypatch.setattr(crew.DaskCrew, "total", losing_the_first_pass)
        assert distance(ARTM(**settings).fit(answered), whole) == 0 and lost


def test_jobs_come_back_in_order_and_are_drawn_lazily(remote):
    drawn = []
    jobs = (partial(size_of, drawn.append(n) or f"{n}MB") for n in [*range(1, 20), "many"])
    with artm_flows.cluster(**remote.options):
        results = anywhere(jobs)
        assert next(results) == 10**6 and len(drawn) < 10
        assert list(islice(results, 18)) == [n * 10**6 for n in range(2, 20)]
        with pytest.raises(SettingsError, match="not a size"):
            next(results)
        assert os.getpid() not in set(anywhere([os.getpid] * 2))


def test_workers_read_text_as_threads_do(remote, texts, monkeypatch):
    monkeypatch.setattr(documents, "CHUNK_DOCUMENTS", 20)
    alone = Corpus.read(texts, ngrams=2)
    with artm_flows.cluster(**remote.options):
        # So only a worker can scan.
        monkeypatch.setattr(scanner, "find_words", None)
        spread = Corpus.read(texts, ngrams=2)
    assert spread.key == alone.key and np.array_equal(spread.identities, alone.identities)
    assert np.array_equal(spread.batches[0].order.columns, alone.batches[0].order.columns)


def test_a_sweep_finds_the_same_trials(remote, texts, home):
    asked = {"track": False, "topics": 3, "trials": 3, "finalists": 1, "finalist_seeds": 2, "max_passes": 8}
    spread = artm_flows.sweep(texts, out="spread", **asked, **remote.options)
    (home / "optuna").rename(home / "earlier")
    alone = artm_flows.sweep(texts, out="alone", **asked)
    assert spread.trials == alone.trials and not spread.trials["failed"]
    assert spread.scores["heldout_perplexity"] == alone.scores["heldout_perplexity"]


def test_a_tracked_run_joins_through_prefect(remote):
    with connection.connected(
        connection.ClusterSettings(**remote.options), None, True, connection.prefect_client
    ) as cluster:
        assert (type(cluster.client).__name__, cluster.size) == ("PrefectDaskClient", 3)


def test_the_definition_admits_only_its_key(remote, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    address = remote.options["scheduler"]
    for wrong in (
        {"scheduler": address, "cluster_key": new_key(tmp_path / "other.pem")},
        {"scheduler": address.replace("tls", "tcp")},
    ):
        with pytest.raises(ClusterError, match="cannot join"), artm_flows.cluster(**wrong):
            pass
    with pytest.raises(SettingsError, match="needs cluster_key"), artm_flows.cluster(scheduler=address):
        pass
    assert DEFINITION["scheduler"]["ports"] == ["${ARTM_LISTEN:-127.0.0.1}:8786:8786"]
    assert "ports" not in DEFINITION["worker"]


def test_losing_a_worker_and_then_the_scheduler_changes_nothing(
    remote, corpus, tmp_path, monkeypatch, caplog
):
    """It ends the shared cluster, so it comes after the tests that use that."""
    monkeypatch.setattr(crew, "RESTART_SECONDS", 0)
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 5)
    # Pseudo-documents have a Θ of their own, which must go back too.
    settings = TEN | {"regularizers": [{"kind": "word_network", "tau": 0.2}]}
    passes, sweeps, total = [], [], crew.DaskCrew.total

    def killing_in_pass_5(self, method, shared):
        sweeps.append(method is Member.sweep)
        if sweeps[-1] and sum(sweeps) == 5:
            # Stopped first, it takes the pass's task and cannot finish it.
            psutil.Process(remote.workers[0].pid).suspend()
            threading.Timer(0.3, remote.workers[0].kill).start()
        return total(self, method, shared)

    def end_scheduler(row):
        if row["pass"] == 4:
            remote.scheduler.kill()

    with artm_flows.cluster(**remote.options):
        whole = ARTM(**settings).fit(corpus)
        with monkeypatch.context() as patch:
            patch.setattr(crew.DaskCrew, "total", killing_in_pass_5)
            mended = ARTM(**settings).fit(
                corpus, checkpoint=tmp_path / "a", on_pass=lambda row: passes.append(row["pass"])
            )
        assert "is lost" in caplog.text and sum(sweeps) > 11
        assert passes == list(range(1, 11)) and distance(mended, whole) == 0
        with pytest.raises(ClusterError, match=r"scheduler at \S+ is lost"):
            ARTM(**settings).fit(corpus, checkpoint=tmp_path / "b", on_pass=end_scheduler)
    assert ARTM.load(tmp_path / "b").n_passes_ == 1
    monkeypatch.undo()
    with artm_flows.cluster(1):
        passes.clear()
        resumed = ARTM(**settings).fit(
            corpus, checkpoint=tmp_path / "b", on_pass=lambda row: passes.append(row["pass"])
        )
        ours = [psutil.Process(), *map(psutil.Process, current_cluster().client.run(os.getpid).values())]
        listening = [each.laddr.ip for p in ours for each in p.net_connections() if each.status == "LISTEN"]
        assert set(listening) == {"127.0.0.1"} and current_cluster().client.scheduler.address.startswith(
            "tls:"
        )
        with pytest.raises(SettingsError, match="cannot be distributed"):
            ARTM(**TEN, algorithm="gibbs").fit(corpus)
    assert passes[0] == 2 and distance(resumed, whole) < 1e-3


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--workers", 2, "--algorithm", "online"], "cannot be distributed: the algorithm online"),
        (["--workers", 2, "--authors", "by"], "cannot be distributed: authors"),
        (["--workers", 2, "--bigram-model"], "cannot be distributed: bigram_model"),
        (["--workers", 2, "--links", "to"], "cannot be distributed: the regularizer links"),
        (["--workers", 0], "workers"),
        (["--workers", 4000], "at most"),
        (["--scheduler", "somewhere"], "tls://host:port"),
    ],
)
def test_what_cannot_work_is_refused_before_reading_or_any_cluster(artm, texts, monkeypatch, flags, said):
    monkeypatch.setattr(connection, "LocalCluster", None)
    monkeypatch.setattr("artm_flows.preparing.preprocess", None)
    assert said in artm("run", texts, "--no-track", *flags, status=2).err


def test_links_that_act_on_phi_are_not_refused():
    with pytest.raises(SettingsError):
        refusal.check_settings(ModelSettings(link_vertices="by"))
    refusal.check_settings(ModelSettings(link_vertices="by", link_model="net_plsa_phi"))
