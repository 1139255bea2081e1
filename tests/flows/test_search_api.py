import json
import re
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import numpy as np
import pytest

from artm_engine.explore.search.index import Index
from artm_flows.browsing.app import MAX_BODY_BYTES
from tests.explore.library import FRAME, fitted
from tests.flows.conftest import User


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explored")
    fitted().save(folder / "model")
    return Index.build(fitted(), FRAME, folder / "index")


@pytest.fixture(scope="module")
def ask(index):
    with User(index.folder.parent / "user").start("explore", index.folder.parent, "--port", 0) as server:

        def request(path, body=None, **headers):
            connection = HTTPConnection("127.0.0.1", port, timeout=60)
            data = json.dumps(body).encode() if isinstance(body, dict) else body
            connection.request("GET" if body is None else "POST", path, data, headers)
            with connection.getresponse() as response:
                content = response.read()
            connection.close()
            return response.status, json.loads(content) if content.startswith(b"{") else content

        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
            yield request
        finally:
            server.terminate()
        assert "Traceback" not in server.communicate()[1]


def test_the_api_answers_as_python_does(ask, index):
    query = {"query": "мороз violin", "irrelevant": [3], "filters": {"year": {"max": 2005}}, "limit": 5}
    assert ask("/api/search", query) == (200, index.search(**query).to_dict())
    assert ask("/api/search?q=boat&like=d4&limit=3")[1] == index.search("boat", like="d4", limit=3).to_dict()
    inferred = ask("/api/infer", {"texts": ["piano opera", ""]})[1]
    np.testing.assert_allclose(inferred["theta"], fitted().transform(["piano opera", ""]), atol=1e-6)
    assert inferred["empty"] == [False, True] and inferred["topic_ids"] == fitted().topic_ids_
    assert [topic["name"] for topic in ask("/api/topics")[1]["topics"]] == fitted().topics()["name"].to_list()
    assert ask("/api/documents/8")[1]["text"] == FRAME["text"][8]
    assert ask("/api/documents?id=d8")[1]["documents"] == [ask("/api/documents/8")[1]]
    assert ask("/api/words/0")[1]["label"] == fitted().encoder_.vocabulary.labels[0]
    assert b'"served":true' in ask("/")[1]


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/api/search", b"{", 400, "not valid JSON"),
        ("/api/search", b"[" * 100_000, 400, "not valid JSON"),
        ("/api/search", b"[]", 400, "JSON object"),
        ("/api/search", {}, 400, "query is empty"),
        ("/api/search", {"query": 5}, 400, "query=5"),
        ("/api/search", {"like": [10**30]}, 400, "no row"),
        ("/api/search", {"query": "boat", "filters": {"year": {"min": {}}}}, 400, "holds numbers"),
        ("/api/search", {"query": "a " * 100_001}, 413, "200,000 characters"),
        ("/api/search?q=boat&limit=many", None, 400, "limit="),
        ("/api/infer", {"texts": ["a"] * 1001}, 400, "1000"),
        ("/api/infer", None, 405, "Not Allowed"),
        ("/api/documents/999", None, 404, "no row"),
        ("/api/documents?id=nobody", None, 404, "nobody"),
        ("/api/words/-1", None, 404, "no word"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_gets_one_line(ask, path, body, status, message):
    code, answer = ask(path, body)
    assert code == status and message in answer["error"]


def test_an_oversized_request_is_refused_unread(ask):
    refusal = 413, {"error": "the request is over the limit of 2,097,152 bytes"}
    assert ask("/api/search", b"", **{"Content-Length": str(10**12)}) == refusal
    assert ask("/api/infer", iter([b" " * MAX_BODY_BYTES, b" "])) == refusal


def test_other_origins_and_open_hosts_are_refused(ask, artm, index):
    assert ask("/api/search", {"query": "boat"}, Origin="https://example.org")[0] == 403
    assert "ARTM_PASSWORD" in artm("explore", index.folder.parent, "--host", "0.0.0.0", status=2).err


def test_twenty_clients_are_answered_while_documents_are_added(ask, index):
    with ThreadPoolExecutor(20) as pool:
        answers = pool.map(lambda row: ask("/api/search", {"query": FRAME["text"][row]}), range(100))
        index.add(FRAME.with_columns(text=FRAME["text"] + " Nansen"))
        assert all(status == 200 and len(answer["results"]) == 10 for status, answer in answers)
    assert ask("/api/search?q=nansen")[1]["results"][0]["words"] == ["nansen"]
