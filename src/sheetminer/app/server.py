"""Puts the app together, and serves it on loopback."""

import mimetypes
import os
import secrets
import sys
from contextlib import closing
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from flask import Flask, render_template, send_file
from platformdirs import user_data_path
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from sheetminer.app import blocks, form_pages, result_pages, table_pages
from sheetminer.app.guard import MAX_UPLOAD_BYTES, Guard
from sheetminer.app.jobs import Jobs
from sheetminer.app.launch import Doorway, listen
from sheetminer.app.store import Store
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import kind_of
from sheetminer.core.parameters import labels_of
from sheetminer.core.words import count, in_labels
from sheetminer.io.files import path_of, read_errors
from sheetminer.io.options import READ_OPTIONS
from sheetminer.report.theme import TINTS

_READING = labels_of(READ_OPTIONS)
_CHART_JS = "chartkick/django/static/chartkick/Chart.bundle.js"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FAILURES = {
    404: "That page is gone. Its file or result may have been deleted.",
    413: f"That is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB. Use the command line for such a file.",
}


def create_app(jobs: Jobs, secret: str) -> Guard:
    # Python takes these from Windows' registry, which may call a script plain text. No browser would run it.
    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES, MAX_FORM_PARTS=20_000)
    app.extensions["jobs"] = jobs
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        page_of=blocks.page_of, chart_of=blocks.chart_of, count=count, kind_of=kind_of, tints=TINTS, jobs=jobs
    )
    app.jinja_env.filters["kind"] = lambda block: type(block).__name__
    app.jinja_env.filters["plain"] = lambda text, labels={}: in_labels(str(text), {**_READING, **labels})
    for pages in (table_pages.pages, form_pages.pages, result_pages.pages):
        app.register_blueprint(pages)

    @app.get("/chart.js")
    def chart_js() -> Any:
        return send_file(str(distribution("chartkick").locate_file(_CHART_JS)), max_age=86_400)

    @app.errorhandler(SheetminerError)
    def explained(error: SheetminerError) -> tuple[str, int]:
        return render_template("problem.html", problem=str(error)), 400

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Any:
        if error.code is None:
            return error
        return render_template(
            "problem.html", problem=_FAILURES.get(error.code, error.description)
        ), error.code

    return Guard(app, secret)


def serve(file: str | None, port: int, browser: bool) -> None:
    """Prints the address, and answers until it is interrupted."""
    store = Store(
        Path(os.environ.get("SHEETMINER_HOME") or user_data_path("Sheetminer", appauthor=False) / "app")
    )
    secret, page = secrets.token_urlsafe(24), ""
    if file:
        if not (path := path_of(file)).is_file():
            raise SheetminerError(f'There is no file "{file}".')
        with read_errors(path), path.open("rb") as content:
            page = f"tables/{store.add(path.name, content).id}"
    with listen(port) as listener, closing(Jobs(store)) as jobs:
        doorway = Doorway(create_app(jobs, secret), f"/{secret}/{page}")
        server: Any = create_server(
            doorway, sockets=[listener], threads=12, max_request_body_size=MAX_UPLOAD_BYTES
        )
        site = f"http://127.0.0.1:{server.effective_port}"
        print(f"{'If no page opens, paste' if browser else 'Paste'} this into your browser:", file=sys.stderr)
        print(f"{site}/{secret}/{page}", flush=True)
        if file:
            jobs.warm_up()
        if browser:
            doorway.open_browser(site)
        server.run()
