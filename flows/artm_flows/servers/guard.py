"""Keep other web pages away from a server that has no password."""

import re
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# Any port, so that an SSH tunnel works.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")


@dataclass(frozen=True)
class SameOriginOnly:
    """Serve programs, the server's own pages and links to them; refuse the rest.

    CORS would not do: it covers neither WebSockets, nor form posts, nor a name rebound to 127.0.0.1.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] != "lifespan" and not _is_ours(scope):
            refusal = PlainTextResponse("Requests from other web origins are refused.", 403)
            app = refusal if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send)


def _is_ours(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not _LOOPBACK_HOST.fullmatch(host) or headers.get("origin") not in (None, f"http://{host}"):
        return False
    followed_link = scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
    return followed_link or headers.get("sec-fetch-site") in (None, "none", "same-origin")
