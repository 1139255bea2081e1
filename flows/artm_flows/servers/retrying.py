"""Trying a request again when Prefect's database was busy.

SQLite refuses a transaction that has read and then finds another writer, whatever its timeout. Prefect
answers 503 for the client to repeat the request, which its UI does not do, and our clients do only once.
"""

import asyncio
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 1, 2, 2)


@dataclass(frozen=True)
class Retrying:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request: list[Message] = []
        for pause in _PAUSES:
            if await self._answered(scope, request, receive, send, final=False):
                return
            await asyncio.sleep(pause)
        await self._answered(scope, request, receive, send, final=True)

    async def _answered(
        self, scope: Scope, request: list[Message], receive: Receive, send: Send, *, final: bool
    ) -> bool:
        """One attempt. `request` keeps what has been received, for the next."""
        unread, busy = list(request), False

        async def replay() -> Message:
            if unread:
                return unread.pop(0)
            request.append(message := await receive())
            return message

        async def send_unless_busy(message: Message) -> None:
            nonlocal busy
            busy = busy or (not final and message.get("status") == 503)
            if not busy:
                await send(message)

        try:
            await self.app(dict(scope), replay, send_unless_busy)
        except Exception:
            # Starlette raises an error again after it has been answered.
            if not busy:
                raise
        return not busy
