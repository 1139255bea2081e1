import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psutil
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from starlette.testclient import TestClient

from artm_flows.servers.retrying import Retrying

READS = {
    "prefect": "/api/admin/version",
    "mlflow": "/api/2.0/mlflow/experiments/search?max_results=1",
    "optuna": "/api/studies",
}


def test_up_is_idempotent_and_listens_on_loopback_only(served):
    user, urls = served
    assert user.json("up") == urls == user.json("status")
    for name in READS:
        pid = json.loads((user.home / "servers" / f"{name}.json").read_text())["pid"]
        sockets = psutil.Process(pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        assert urls[name] in user.artm("status").stdout


def test_stale_records_are_ignored_and_no_other_process_is_stopped(served, user):
    other, urls = served
    (user.home / "servers").mkdir(parents=True)
    (user.home / "servers" / "prefect.json").write_text((other.home / "servers" / "prefect.json").read_text())
    (user.home / "servers" / "mlflow.json").write_text(json.dumps({"pid": os.getpid(), "port": 1}))
    assert user.json("status") == {"home": str(user.home), **dict.fromkeys(READS), "worker": False}
    assert "Nothing was running" in user.artm("down").stdout
    assert other.json("status") == urls


@pytest.mark.parametrize("name", READS)
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9999", "Origin": "http://localhost:9999"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ({"Origin": "http://127.0.0.1:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost.example"}, 403),
    ],
)
def test_only_programs_own_pages_and_links_are_served(served, name, headers, status):
    assert httpx.get(served[1][name] + READS[name], headers=headers, timeout=60).status_code == status


class BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_a_page_of_another_origin_can_neither_read_nor_write(served, browser):
    _, urls = served
    attempts = """async ([urls, reads]) => {
        const read = url => fetch(url).then(() => true, () => false);
        const post = {method: "POST", mode: "no-cors", body: new Blob(['{"name": "from-a-page"}'])};
        await fetch(urls.prefect + "/api/flows/", post).catch(() => {});
        const socket = new WebSocket(urls.prefect.replace("http", "ws") + "/api/events/out", "prefect");
        const opened = new Promise((done, fail) => { socket.onopen = done; socket.onerror = fail });
        return [
            await opened.then(() => true, () => false),
            await read(urls.prefect + reads.prefect),
            await read(urls.mlflow + reads.mlflow),
        ];
    }"""
    with ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as site, browser.new_page() as page:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
        assert page.evaluate(attempts, [urls, READS]) == [False, False, False]
        assert httpx.get(urls["prefect"] + "/api/flows/name/from-a-page").status_code == 404
        page.goto(urls["prefect"] + READS["prefect"])
        assert page.evaluate(attempts, [urls, READS]) == [True, True, False]


@pytest.mark.parametrize("name", READS)
def test_a_ui_can_send_nothing_elsewhere(served, browser, name):
    send = "url => fetch(url, {mode: 'no-cors'}).then(() => true, () => false)"
    with ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as site, browser.new_page() as page:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(served[1][name] + READS[name])
        sent = [page.evaluate(send, url) for url in (page.url, f"http://127.0.0.1:{site.server_port}/")]
        site.shutdown()
    assert sent == [True, False]


def test_a_request_that_finds_the_database_busy_is_repeated_whole():
    bodies = []

    async def write(request):
        bodies.append(await request.body())
        if len(bodies) < 3:
            raise TimeoutError
        return Response("done")

    handlers = {Exception: lambda *_: Response("busy", 503)}
    app = Starlette(routes=[Route("/", write, methods=["POST"])], exception_handlers=handlers)
    assert TestClient(Retrying(app)).post("/", content="run").text == "done"
    assert bodies == [b"run"] * 3
