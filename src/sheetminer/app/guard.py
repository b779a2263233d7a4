"""Lets through only requests that hold the launch's secret and come from the app's own pages."""

import hmac
from collections.abc import Callable, Iterable
from typing import Any

MAX_UPLOAD_BYTES = 500_000_000
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
]
_REFUSAL = b"This is not Sheetminer's address any more. Paste the one that is shown in its window."


class Guard:
    """WSGI middleware. The secret starts the path, since a cookie would go to every port of the host."""

    def __init__(self, app: Callable[..., Iterable[bytes]], secret: str) -> None:
        self._app, self._secret = app, secret

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            return start_response(status, [*headers, *_HEADERS], *rest)

        given, _, path = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        host, origin = environ.get("HTTP_HOST"), environ.get("HTTP_ORIGIN")
        if not (
            hmac.compare_digest(given.encode(), self._secret.encode())
            and host in [f"{name}:{environ['SERVER_PORT']}" for name in ("127.0.0.1", "localhost")]
            and origin in (None, f"http://{host}")
        ):
            start("403 Forbidden", [("Content-Type", "text/plain")])
            return [_REFUSAL]
        return self._app(environ | {"SCRIPT_NAME": f"/{self._secret}", "PATH_INFO": f"/{path}"}, start)
