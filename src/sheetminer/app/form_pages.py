"""The pages for asking for an analysis, and for waiting on it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
from flask import Blueprint, abort, redirect, render_template, request, url_for

from sheetminer.app.context import item_or_404, jobs, store_uploads
from sheetminer.app.forms import Offer, control, options_from
from sheetminer.app.jobs import Job
from sheetminer.app.store import Item
from sheetminer.app.tasks import Order, Sheet, as_argument
from sheetminer.core.errors import SheetminerError
from sheetminer.core.parameters import Option, labels_of
from sheetminer.data.dataset import Dataset
from sheetminer.engine.changes import roles, takes_several
from sheetminer.io.workbooks.reports import manifests
from sheetminer.service.forms import asking, form
from sheetminer.service.prefill import PREFILLED, can_prefill, changed, prefilled, require_an_input
from sheetminer.service.tools import Tool

pages = Blueprint("forms", __name__)
_WAIT_SECONDS = 0.25
DATA = "data"
"""The field that names the files, where a form asks for them."""


@pages.route("/tables/<key>/run/<tool>", methods=["GET", "POST"])
def run(key: str, tool: str) -> Any:
    item, chosen = item_or_404(key), Tool.named(tool)
    opened, declaration = jobs().opened(item), chosen.declaration
    if opened.table is None and not declaration.several:
        return redirect(url_for("tables.table", key=key), 303)
    table = pd.DataFrame() if opened.table is None else opened.table
    offer = Offer.of(
        jobs().store.items(), item, _own_sheets(item), jobs().store.get(request.args.get("after", ""))
    )
    order = Order(declaration.name, [item], chosen.settled)
    about = {"title": chosen.title, "doc": declaration.doc, "table": item}
    return _form(order, chosen.options, table, offer, "list" if declaration.several else "", about, chosen)


def _own_sheets(item: Item | None) -> list[Sheet]:
    """The sheets of the user's workbook: this one, or the one from which this result comes."""
    while item and item.title:
        item = jobs().store.get(item.source)
    return [Sheet(item, name) for name in jobs().opened(item).sheets] if item else []


@pages.route("/results/<key>/again", methods=["GET", "POST"])
def again(key: str) -> Any:
    jobs().wait_for_file(item := item_or_404(key))
    if not (records := manifests(item.path)):
        abort(404)
    links = records[0].chain.links
    needed = {one.name: one for record in records for one in roles(record.chain.links).values()}
    offer = Offer.of(jobs().store.items(), item, (), None)
    about = {
        "title": f"Run again: {item.title}",
        "doc": "Repeat every step behind this report on a new file.",
        "report": item,
    }
    order = Order(item.analysis if item.analysis.isidentifier() else "again", [], report=item)
    return _form(
        order, list(needed.values()), pd.DataFrame(), offer, "list" if takes_several(links) else "one", about
    )


def _form(
    order: Order,
    options: Sequence[Option],
    table: pd.DataFrame,
    offer: Offer,
    files: str,
    about: Mapping[str, Any],
    tool: Tool | None = None,
) -> Any:
    """Shows the form or, on a sound POST, starts its job. `files` says whether it asks for one or a list.

    A POST with `redraw` only shows the form again, prefilled to suit its answers.
    """
    job = jobs().all.get(request.args.get("job", ""))
    answers, error = (job.answers, job.error) if job else (None, None)
    cutoff = request.args.get("cutoff", type=float)
    fields = form(options, table, offer.workspace, {} if cutoff is None else {"cutoff": cutoff})
    if request.method == "POST":
        answers = request.form.to_dict(flat=False)
    receipts = " ".join((answers or {}).get(PREFILLED, []))
    if answers is not None and request.method == "POST" and "redraw" not in request.args:
        try:
            data = _chosen_files(answers) if files else order.data
            require_an_input(values := options_from(fields, answers, offer), receipts)
            order = replace(order, data=data, options={**changed(values, receipts), **order.options})
        except SheetminerError as found:
            error = found
        else:
            job = jobs().submit(order, about["title"], request.script_root + request.path, answers)
            return redirect(url_for(".job_page", key=job.item.id), 303)
    if follows := tool and can_prefill(tool):
        given = {one.option.name: one.value for one in fields}
        if answers is not None:
            with suppress(SheetminerError):
                given = changed(options_from(fields, answers, offer), receipts)
        if isinstance(model := given.get("model"), Item):
            jobs().wait_for_file(model)
        given["model"] = as_argument(model, is_model=True)
        fields = prefilled(fields, tool, Dataset.of(table), given)
    controls = [control(field, answers, error) for field in asking(fields, error)]
    return render_template(
        "form.html",
        **about,
        controls=controls,
        files=files,
        follows=follows,
        offered=[one for one in jobs().store.items()[::-1] if not one.title] if files else [],
        chosen=answers.get(DATA, []) if answers else [one.id for one in order.data],
        problem=str(error or ""),
        at_fault=error.option if error and error.option in (DATA, *(one.name for one in options)) else None,
        labels=labels_of(one.option for one in fields),
    )


def _chosen_files(answers: Mapping[str, list[str]]) -> list[Item]:
    """Those that were ticked, oldest first, or else those that came with the form."""
    added = store_uploads()
    if not (files := added or [one for one in jobs().store.items() if one.id in answers.get(DATA, [])]):
        raise SheetminerError("Choose the data.", option=DATA)
    return files


def _job(key: str) -> Job:
    return jobs().all.get(key) or abort(redirect(url_for("results.result", key=key), 303))


def _onward(job: Job) -> str:
    if job.cancel.is_set() or not jobs().store.get(job.item.id):
        return f"{job.form}?job={job.item.id}"
    return url_for("results.result", key=job.item.id)


@pages.get("/jobs/<key>")
def job_page(key: str) -> Any:
    job = _job(key)
    # Quick work goes straight to its result, which also keeps this page out of the way of Back.
    return (
        redirect(_onward(job), 303)
        if job.shown.wait(2 * _WAIT_SECONDS)
        else render_template("job.html", job=job)
    )


@pages.get("/jobs/<key>/state")
def state(key: str) -> Any:
    job = _job(key)
    return {"next": _onward(job)} if job.shown.wait(_WAIT_SECONDS) else {"step": job.step, "share": job.share}


@pages.post("/jobs/<key>/cancel")
def cancel(key: str) -> Any:
    jobs().stop(job := _job(key))
    return redirect(_onward(job), 303)
