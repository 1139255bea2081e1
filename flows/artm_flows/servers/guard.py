"""Who may use a server: never another web origin; its owner, or else whoever has its password."""

import re
from base64 import b64decode
from functools import partial
from hmac import compare_digest

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from artm_flows.servers import access, owners


class Guard:
    """Serve programs, the server's own pages and links to them; refuse the rest.

    CORS would not do: it covers neither WebSockets, nor form posts, nor a name rebound to 127.0.0.1.
    """

    def __init__(self, app: ASGIApp, password: str | None = None) -> None:
        self.app, self.password = app, password

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] != "lifespan" and (refusal := await self._refusal(scope)):
            app = refusal if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, partial(_unframed, send))

    async def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        # With a password, a rebound name is harmless: the browser has no password for that name.
        if not _same_origin(scope, headers) or not (self.password or _names_loopback(headers)):
            return PlainTextResponse("Requests from other web origins are refused.", 403)
        if self.password:
            if compare_digest(_password(headers), self.password.encode()):
                return None
            return PlainTextResponse("A password is needed.", 401, {"WWW-Authenticate": 'Basic realm="artm"'})
        if await run_in_threadpool(owners.is_this_user, tuple(scope["client"]), tuple(scope["server"])):
            return None
        return PlainTextResponse(f"This server is another user's. To share it, set {access.PASSWORD}.", 403)


def _same_origin(scope: Scope, headers: Headers) -> bool:
    host = headers.get("host", "")
    if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
        return False
    followed_link = scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
    return followed_link or headers.get("sec-fetch-site") in (None, "none", "same-origin")


def _names_loopback(headers: Headers) -> bool:
    # Any port, so that an SSH tunnel works.
    return access.is_loopback(re.sub(r":\d+$", "", headers.get("host", "")).strip("[]"))


def _password(headers: Headers) -> bytes:
    """That of HTTP basic authentication, whatever the user's name."""
    try:
        return b64decode(headers.get("authorization", "").partition(" ")[2]).partition(b":")[2]
    except ValueError:
        return b""


async def _unframed(send: Send, message: Message) -> None:
    """A page that framed ours could steer the user's clicks."""
    if message["type"] == "http.response.start":
        message.setdefault("headers", [])
        MutableHeaders(scope=message)["X-Frame-Options"] = "SAMEORIGIN"
    await send(message)
