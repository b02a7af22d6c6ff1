"""Who may talk to the server: this machine's browser, with the launch's token, from this page."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = ("127.0.0.1", "localhost")
LARGEST_BODY = 8_000_000  # bytes; an outline is a few thousand
HEADERS = {
    "Cache-Control": "no-store",  # no patient's picture in the browser's disk cache
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "base-uri 'self'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token comes as `/?token=...` for the page, and as the first folder of any other path.

    It is not a cookie, because a browser sends cookies to every port of a host.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        answer = JSONResponse({"message": refusal[1]}, refusal[0]) if refusal else self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        host = request.headers.get("host", "")
        name, _, port = host.partition(":")
        # Any port will do, so that the page can be reached through an SSH tunnel.
        if name not in LOOPBACK_NAMES or not (port or "80").isdigit():
            return 403, "This page is served to 127.0.0.1 only."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "Other pages may not use this server."
        folder = request.scope["path"].lstrip("/").partition("/")[0]
        offered = folder or request.query_params.get("token", "")
        if not secrets.compare_digest(offered.encode(), self._token):
            return 403, "Open the full address that `capsight review` printed, with its token."
        length = request.headers.get("content-length", "0")
        unmeasured = "transfer-encoding" in request.headers or not length.isdigit()
        if unmeasured or int(length) > LARGEST_BODY:
            return 413, f"A request must state its length, of at most {LARGEST_BODY:,} bytes."
        return None
