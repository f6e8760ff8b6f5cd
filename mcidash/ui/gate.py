"""What Streamlit's server would do for anyone, and no page can refuse.

It takes uploads from any open tab, and gives a download to whoever has the address. To judge a
foreign site's connection, it asks a service on the internet for this computer's address.
"""

import hashlib
import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "mcidash_browser"
_TERMS = f"Path=/; HttpOnly; SameSite=Lax; Max-Age={30 * 24 * 3600}"
Download = bytes | Callable[[], bytes]

_uploaders: set[str] = set()
_downloads: deque[tuple[str, bytes]] = deque(maxlen=10_000)  # browsers, and hashes of content


def allow_uploads(browser: str) -> None:
    _uploaders.add(browser)


def only_for(browser: str, data: Download) -> Download:
    def make() -> bytes:
        content = data() if callable(data) else data
        _downloads.append((browser, hashlib.sha256(content).digest()))
        return content

    return make


@dataclass(frozen=True)
class Gate:
    app: ASGIApp
    shared: bool
    origin: str | None  # a lab's

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and self._is_foreign(HTTPConnection(scope)):
            await send({"type": "websocket.close", "code": 1008})
        elif scope["type"] == "http" and self.shared:
            await self._answer(HTTPConnection(scope), receive, send)
        else:
            await self.app(scope, receive, send)

    def _is_foreign(self, connection: HTTPConnection) -> bool:
        if (origin := connection.headers.get("origin")) is None:  # no browser leaves it out
            return False
        if self.origin:
            return origin != self.origin
        return urlsplit(origin).netloc != connection.headers.get("host")

    async def _answer(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        scope, browser = request.scope, request.cookies.get(COOKIE, "")
        path, reads = scope["path"], scope["method"] in ("GET", "HEAD")
        if path.startswith("/_stcore/metrics") or not (reads or browser in _uploaders):
            await PlainTextResponse("Not allowed.", 403)(scope, receive, send)
        elif path.startswith("/media"):
            await self._download(browser, scope, receive, send)
        elif path.startswith("/auth/logout") or not (browser or path.startswith("/static/")):
            _uploaders.discard(browser)
            await self.app(scope, receive, _with_new_cookie(send))
        else:
            await self.app(scope, receive, send)

    async def _download(self, browser: str, scope: Scope, receive: Receive, send: Send) -> None:
        """Judged by content, since two large files can have one address."""
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        whole = [pair for pair in scope["headers"] if pair[0] not in (b"range", b"accept-encoding")]
        await self.app({**scope, "headers": whole}, receive, keep)
        content = b"".join(message.get("body", b"") for message in messages)
        if (browser, hashlib.sha256(content).digest()) not in _downloads.copy():
            await PlainTextResponse("Not found.", 404)(scope, receive, send)
            return
        MutableHeaders(scope=messages[0])["Cache-Control"] = "no-store"
        for message in messages:
            await send(message)


def _with_new_cookie(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            cookie = f"{COOKIE}={secrets.token_hex(16)}; {_TERMS}"
            MutableHeaders(scope=message).append("Set-Cookie", cookie)
        await send(message)

    return sending
