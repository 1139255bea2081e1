"""Who is served, tried on a small application behind the real guard."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from artm_engine.errors import SettingsError
from artm_flows.errors import ServerError, one_line, without_secrets
from artm_flows.servers import access, listening, owners

PASSWORD = "correct-horse-battery"


async def greet(websocket):
    await websocket.accept("prefect")
    await websocket.send_text("private")
    await websocket.receive_text()
    await websocket.close()


@contextmanager
def serving(password):
    app = Starlette(routes=[Route("/", PlainTextResponse("private")), WebSocketRoute("/", greet)])
    server = listening.guarded(app, password)
    with access.listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example", "127.0.0.1.example"])
def test_any_host_but_loopback_needs_a_password(monkeypatch, host):
    monkeypatch.setenv("ARTM_PASSWORD", "")
    with pytest.raises(SettingsError, match="needs a password"):
        access.password_for(host)
    monkeypatch.setenv("ARTM_PASSWORD", "short")
    with pytest.raises(SettingsError, match="at least 12"):
        access.password_for(host)
    monkeypatch.setenv("ARTM_PASSWORD", PASSWORD)
    assert access.password_for(host) == PASSWORD


def test_up_asks_for_the_password_before_it_listens(artm, monkeypatch):
    monkeypatch.delenv("ARTM_PASSWORD", raising=False)
    monkeypatch.setattr(access, "listen", lambda *_: pytest.fail("it listened"))
    assert "ARTM_PASSWORD" in artm("up", "--host", "0.0.0.0", status=2).err


def test_a_password_is_not_silently_ignored_by_running_servers(served):
    assert "`artm down` first" in served[0].with_variables(ARTM_PASSWORD=PASSWORD).error("up")


def test_a_taken_port_is_an_error_where_no_other_will_do():
    with access.listen("127.0.0.1", 0) as taken, pytest.raises(ServerError, match="cannot listen"):
        access.listen("127.0.0.1", taken.getsockname()[1], exact=True)


def test_answers_are_not_held_back():
    with access.listen("127.0.0.1", 0) as listener:
        assert listener.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_password_admits_any_host_name_but_no_other_origin():
    with serving(PASSWORD) as port:

        def status(password, **headers):
            auth = password and ("anyone", password)
            return httpx.get(f"http://127.0.0.1:{port}", auth=auth, headers=headers).status_code

        assert status(PASSWORD, Host="topics.example", Origin="https://topics.example") == 200
        assert status(PASSWORD, Origin="http://127.0.0.1:1") == 403
        assert status(None) == status(PASSWORD[:-1]) == status(None, Authorization="Basic ?=a") == 401


def test_a_websocket_gets_nothing_before_the_password():
    with serving(PASSWORD) as port:

        def answer(first, protocols=("prefect",)):
            with connect(f"ws://127.0.0.1:{port}", subprotocols=protocols, proxy=None) as websocket:
                websocket.send(first)
                return websocket.recv()

        assert answer(json.dumps({"type": "auth", "token": f"artm:{PASSWORD}"})) == "private"
        for first in ('{"token": "artm:guess"}', '{"token": null}', "[]", "", b"bytes"):
            with pytest.raises(ConnectionClosed):
                answer(first)
        with pytest.raises(InvalidStatus):
            answer("", None)


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="only root can be another user")
def test_another_user_of_the_machine_is_refused():
    code = """if True:
        import encodings.idna, http.client, os, sys
        os.setuid(int(sys.argv[2]))
        connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
        connection.request("GET", "/")
        print(connection.getresponse().status)"""
    with serving(None) as port:
        ask = [sys.executable, "-c", code, str(port)]
        assert [int(subprocess.check_output([*ask, user])) for user in ("0", "65534")] == [200, 403]


@pytest.mark.parametrize("is_ours", [owners.is_this_user, owners.in_own_processes])
def test_a_connection_is_ours_only_while_we_hold_it(is_ours):
    with access.listen("127.0.0.1", 0) as listener:
        server = listener.getsockname()
        with socket.create_connection(server) as connection:
            client = connection.getsockname()
            assert is_ours(client, server)
        assert not is_ours(client, server)


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://me:hunter2@db/x",
        "postgresql://me:a/hunter2@db/x",
        "https://hunter2@host",
        "postgresql://db/x?user=me&password=hunter2",
        "url: /api?access_token=hunter2&page=2",
        "the key from-the-environment-hunter2 was refused",
    ],
)
def test_an_error_shows_no_secret(monkeypatch, text):
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", "from-the-environment-hunter2")
    assert "hunter2" not in one_line(ValueError(text))


def test_settings_lose_their_secrets_and_nothing_else():
    plain = {"tokenizer": "mine", "from_model": "http://host:5000/news@champion", "n": [1, None]}
    assert without_secrets(plain) == plain
    assert "hunter2" not in str(without_secrets({"a": [{"api_key": "hunter2", "at": "s3://k:hunter2@b"}]}))
