"""The app starts on desktops that are not like the one it was written on."""

import mimetypes
import os
import queue
import socket
import sys
import webbrowser
from urllib.parse import urlsplit

import pytest
from werkzeug.test import Client

import sheetminer as sm
from sheetminer.app import launch
from sheetminer.app.server import create_app
from tests.app.test_safety import ask

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def test_files_keep_their_types_whatever_the_registry_says():
    for suffix in (".js", ".css", ".svg"):
        mimetypes.add_type("text/plain", suffix)
    client = Client(create_app(None, "secret"))
    kinds = {"static/app.js": "text/javascript", "chart.js": "text/javascript"}
    for path, kind in (kinds | {"static/app.css": "text/css", "static/icon.svg": "image/svg+xml"}).items():
        with client.get(f"/secret/{path}", base_url="http://127.0.0.1:5000") as reply:
            assert (reply.status_code, reply.mimetype) == (200, kind)


@linux_only
def test_a_port_is_not_shared_where_reusing_an_address_would_share_it(monkeypatch):
    # Linux's SO_REUSEPORT does what Windows' SO_REUSEADDR does.
    monkeypatch.setattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR, raising=False)
    monkeypatch.setattr(socket, "SO_REUSEADDR", socket.SO_REUSEPORT)
    with socket.socket() as other:
        other.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        other.bind(("127.0.0.1", 0))
        other.listen()
        for port in (other.getsockname()[1], 70_000):
            with pytest.raises(sm.SheetminerError, match=f"Port {port} cannot be used"):
                launch.listen(port)


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
def test_the_browser_gets_an_address_with_no_secret_that_works_once(start_app, tmp_path, monkeypatch, capfd):
    os.mkfifo(told := tmp_path / "told")
    monkeypatch.setenv("BROWSER", f"sh -c 'echo %s >{told}'")
    app = start_app(browser=True)
    given = urlsplit(told.read_text().strip())
    assert (given.scheme, given.netloc) == ("http", urlsplit(app.address).netloc)
    assert urlsplit(app.address).path not in f"{given.path}/"
    assert "Start with your data" in ask(app, given.path)[1]
    assert ask(app, given.path)[0] == 403
    assert "If no page opens, paste" in capfd.readouterr().err


@linux_only
def test_another_user_who_saw_that_address_does_not_get_in_or_use_it_up(monkeypatch):
    monkeypatch.setattr(webbrowser, "open", (opened := queue.Queue()).put)
    (doorway := launch.Doorway(create_app(None, "secret"), "/secret/")).open_browser("")
    path, own = opened.get(timeout=10), os.getuid()
    with launch.listen(0) as listener:
        listener.listen()
        with socket.create_connection(listener.getsockname()) as caller:
            ports = {
                "REMOTE_PORT": str(caller.getsockname()[1]),
                "SERVER_PORT": str(listener.getsockname()[1]),
            }
            for user, status in ((own + 1, 403), (own, 303)):
                monkeypatch.setattr(os, "getuid", lambda user=user: user)
                assert Client(doorway).get(path, environ_overrides=ports).status_code == status
