"""Who may use a server: never another web origin; its owner, or else whoever has its password."""

import asyncio
import json
import re
from base64 import b64decode
from contextlib import suppress
from functools import partial
from hmac import compare_digest

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from artm_flows.servers import access, owners

# The UIs may load and send nothing elsewhere, and no other page may frame them to steer the user's clicks.
_POLICIES = [
    (
        b"content-security-policy",
        b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]
_REMEMBERED_CONNECTIONS = 1000
_SECONDS_TO_SIGN_IN = 10


class Guard:
    """Serve programs, the server's own pages and links to them; refuse the rest.

    CORS would not do: it covers neither WebSockets, nor form posts, nor a name rebound to 127.0.0.1.
    """

    def __init__(self, app: ASGIApp, password: str | None = None, key: str | None = None) -> None:
        self.app, self.password = app, password
        self._secrets = [each.encode() for each in (password, key) if each]
        self._owned: dict[int, owners.Address] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] != "lifespan" and (refusal := await self._refusal(scope)):
            app = refusal if scope["type"] == "http" else WebSocketClose()
            if refusal.status_code == 401 and "prefect" in scope.get("subprotocols", ()):
                app = self._after_signing_in
        await app(scope, receive, partial(_with_policies, send))

    async def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        # With a password, a rebound name is harmless: the browser has no password for that name.
        if not _same_origin(scope, headers) or not (self.password or _names_loopback(headers)):
            return PlainTextResponse("Requests from other web origins are refused.", 403)
        with suppress(ValueError):
            if self._admits(b64decode(headers.get("authorization", "").partition(" ")[2])):
                return None
        if self.password:
            return PlainTextResponse("A password is needed.", 401, {"WWW-Authenticate": 'Basic realm="artm"'})
        if await self._is_owners(scope["client"], scope["server"]):
            return None
        return PlainTextResponse(f"This server is another user's. To share it, set {access.PASSWORD}.", 403)

    def _admits(self, credentials: bytes) -> bool:
        """Whether `user:password` has one of ours, whatever the user's name."""
        return any(compare_digest(credentials.partition(b":")[2], secret) for secret in self._secrets)

    async def _is_owners(self, client: owners.Address, server: owners.Address) -> bool:
        # One connection's requests share this very tuple. An equal one may be another user's, a moment later.
        if id(client) not in self._owned:
            if not await run_in_threadpool(owners.is_this_user, client, server):
                return False
            if len(self._owned) >= _REMEMBERED_CONNECTIONS:
                self._owned.clear()
            self._owned[id(client)] = client
        return True

    async def _after_signing_in(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Prefect's clients give the password in a socket's first message. The app sees nothing sooner."""
        seen = [await receive()]
        await send({"type": "websocket.accept", "subprotocol": "prefect"})
        try:
            seen.append(await asyncio.wait_for(receive(), _SECONDS_TO_SIGN_IN))
            admitted = self._admits(json.loads(seen[1]["text"])["token"].encode())
        except (TimeoutError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            admitted = False

        async def replay() -> Message:
            return seen.pop(0) if seen else await receive()

        async def send_unless_accepting(message: Message) -> None:
            if message["type"] != "websocket.accept":
                await send(message)

        if admitted:
            await self.app(scope, replay, send_unless_accepting)
        elif seen[-1]["type"] != "websocket.disconnect":
            await send({"type": "websocket.close", "code": 1008})


def _same_origin(scope: Scope, headers: Headers) -> bool:
    host = headers.get("host", "")
    if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
        return False
    followed_link = scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
    return followed_link or headers.get("sec-fetch-site") in (None, "none", "same-origin")


def _names_loopback(headers: Headers) -> bool:
    # Any port, so that an SSH tunnel works.
    return access.is_loopback(re.sub(r":\d+$", "", headers.get("host", "")).strip("[]"))


async def _with_policies(send: Send, message: Message) -> None:
    if message["type"] == "http.response.start":
        given = list(message.get("headers", []))
        # A page that has a policy of its own must meet both; the other headers may appear only once.
        added = [each for each in _POLICIES if each is _POLICIES[0] or each[0] not in dict(given)]
        message = {**message, "headers": given + added}
    await send(message)
