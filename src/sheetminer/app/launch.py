"""Takes a port on this computer, and leads the user's browser to it."""

import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from sheetminer.core.errors import SheetminerError

_SOCKETS = Path("/proc/net/tcp")


def listen(port: int) -> socket.socket:
    """A socket on loopback that no other program shares."""
    listener = socket.socket()
    # On Windows, SO_REUSEADDR would take a port that is in use. Elsewhere it takes one that was just closed.
    listener.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
    try:
        listener.bind(("127.0.0.1", port))
    except (OSError, OverflowError):
        listener.close()
        raise SheetminerError(
            f"Port {port} cannot be used. Choose another, or leave `port` out.", option="port"
        ) from None
    return listener


class Doorway:
    """WSGI middleware, with an address that leads to the app's secret one and works only once.

    Other users may see a browser's arguments, so it cannot be given the secret. Nor can it be given a private
    file, since a .html file may open in an editor, and a confined browser may not read it.
    """

    def __init__(self, app: Callable[..., Iterable[bytes]], page: str) -> None:
        self._app, self._page, self._unused = app, page, dict[str, bool]()

    def open_browser(self, site: str) -> None:
        self._unused[path := f"/open-{secrets.token_urlsafe(16)}"] = True
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[site + path], daemon=True).start()

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if path in self._unused and _is_this_user(environ) and self._unused.pop(path, False):
            start_response("303 See Other", [("Location", self._page), ("Cache-Control", "no-store")])
            return []
        return self._app(environ, start_response)


def _is_this_user(environ: dict[str, Any]) -> bool:
    """False if Linux, where every user can read a browser's arguments, says that another is calling."""
    if not _SOCKETS.exists():
        return True
    wanted = [*(f"{int(environ[name]):04X}" for name in ("REMOTE_PORT", "SERVER_PORT")), str(os.getuid())]
    lines = map(str.split, _SOCKETS.read_text().splitlines())
    return wanted in ([own[-4:], other[-4:], user] for _, own, other, _, _, _, _, user, *_ in lines)
