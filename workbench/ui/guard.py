"""SQL can read and write files, so only the browser that was given the server's URL may reach it."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK_NAMES = ("127.0.0.1", "localhost")

_CONTENT_POLICY = (
    "default-src 'self' data: blob:",
    "script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:",  # what Streamlit, its components and Vega need
    "style-src 'self' 'unsafe-inline'",
    "object-src 'none'",
    "base-uri 'self'",
    "form-action 'self'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_CONTENT_POLICY),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guard:
    """Checks the Host, the Origin and the token of every request and websocket. A cookie remembers the token."""

    app: ASGIApp
    port: int
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        if reason := self._reason_to_refuse(request):
            refusal = WebSocketClose() if scope["type"] == "websocket" else PlainTextResponse(reason, 403, _HEADERS)
            await refusal(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if self._is_token(request.query_params.get("token")):
                    headers.append("Set-Cookie", f"{self._cookie}={self.token}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        await self.app(scope, receive, send_with_headers)

    def _reason_to_refuse(self, request: HTTPConnection) -> str | None:
        host = request.headers.get("host", "")
        if host.partition(":")[0] not in LOOPBACK_NAMES:  # any port, so that an SSH tunnel works
            return f"The workbench answers only to {' and '.join(LOOPBACK_NAMES)}."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The workbench does not answer other sites."
        if not (self._is_token(request.query_params.get("token")) or self._is_token(request.cookies.get(self._cookie))):
            return "Open the address that the workbench printed when it started. It ends in ?token=..."
        return None

    def _is_token(self, given: str | None) -> bool:
        return given is not None and secrets.compare_digest(given.encode(), self.token.encode())

    @property
    def _cookie(self) -> str:
        return f"workbench-token-{self.port}"  # cookies ignore ports, and two workbenches may run side by side
