"""Only the launch's own pages are answered, and they can reach only what the user gave."""

import http.client
import json
import re
import sys
import time
from urllib.parse import urlencode, urlsplit

import pandas as pd
import psutil
import pytest

import sheetminer as sm
from sheetminer.app.guard import MAX_UPLOAD_BYTES
from tests.models.test_pmml import LINEAR, document
from tests.schema.test_questions import trial

BANK = sm.sample("bank", 120)
TARGET = {"target": "Personal Loan"}


def ask(app, path="", form=None, headers=None, body=None):
    """The status, the text and the last path, after any redirects. Only a relative path gets the secret."""
    url = urlsplit(app.address)
    path = path if path.startswith("/") else f"/{url.path.split('/')[1]}/{path}"
    if form is not None:
        body, headers = (
            urlencode(form, doseq=True),
            {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})},
        )
    connection = http.client.HTTPConnection(url.netloc, timeout=60)
    connection.request("GET" if body is None else "POST", path, body, headers or {})
    reply = connection.getresponse()
    text = reply.read().decode(errors="replace")
    connection.close()
    return ask(app, reply.headers["Location"]) if reply.status in (302, 303) else (reply.status, text, path)


def upload(app, name, content):
    body = (
        f'--b\r\nContent-Disposition: form-data; name="files"; filename="{name}"\r\n\r\n'.encode()
        + content
        + b"\r\n--b--\r\n"
    )
    return ask(app, "files", body=body, headers={"Content-Type": "multipart/form-data; boundary=b"})


def finished(app, reply):
    while "/jobs/" in reply[2]:
        onward = json.loads(ask(app, f"{reply[2]}/state")[1]).get("next")
        reply = ask(app, onward) if onward else reply
    return reply


@pytest.fixture(scope="module")
def bank(app):
    return upload(app, "bank.csv", BANK.to_csv(index=False).encode())[2]


def test_it_listens_on_loopback_only(app):
    # On Windows, the python.exe of an environment starts the real one as its child.
    started = psutil.Process(app.process.pid)
    connections = [one for process in (started, *started.children()) for one in process.net_connections()]
    listening = [one.laddr.ip for one in connections if one.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


def test_a_request_needs_the_secret_the_host_and_the_origin(app, bank):
    url = urlsplit(app.address)
    assert ask(app)[0] == ask(app, "samples/costs", {}, {"Origin": f"http://{url.netloc}"})[0] == 200
    for path in ("/", "/static/app.css", "/wrong/", url.path[:-2] + "/", "/" + bank.split("/", 2)[2]):
        assert ask(app, path)[0] == 403
    for headers in (
        {"Host": f"example.test:{url.port}"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ):
        assert ask(app, "", headers=headers)[0] == ask(app, "samples/costs", {}, headers)[0] == 403


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps a user's folder private by itself")
def test_the_store_is_private(app):
    assert app.home.stat().st_mode & 0o077 == 0


def test_no_answer_can_name_a_path_or_an_address(app, bank, tmp_path):
    private = tmp_path / "private.csv"
    private.write_text("ID,Salary\n1,987654\n")
    model = sm.logistic(BANK, **TARGET).save(tmp_path / "model.xlsx")
    finished(app, ask(app, f"{bank}/run/naive_bayes:classify", TARGET))
    assert "from the list" in ask(app, f"{bank}/run/join:", {"table": str(private), "on": "ID"})[1]
    assert "to choose" in ask(app, f"{bank}/run/score:", {"model": str(model)})[1]
    extra = {"scheduler": "not an address", "query": "SELECT 1", "models": ["logistic"], **TARGET}
    assert "/results/" in finished(app, ask(app, f"{bank}/run/compare:classify", extra))[2]
    assert "120 rows" in ask(app, bank, {"query": "SELECT 1"})[1]
    assert ask(app, "tables/..%2F..%2Fprivate")[0] == ask(app, "static/../store.py")[0] == 404


def test_a_files_name_cannot_leave_its_folder_and_text_stays_text(app):
    _, page, _ = upload(app, "../../<img src=x>.csv", b"<b>Name</b>,n\n<script>alert(1)</script>,1\nb,2\n")
    assert "&lt;script&gt;" in page
    assert not re.search("<script>|<b>|<img src=x", page)
    assert [path.relative_to(app.home).parts[1] for path in app.home.parent.rglob("*img src*")] == ["file"]
    assert "cannot be used" in upload(app, "table-0.pickle", b"x")[1]


def test_a_huge_upload_is_refused_before_it_is_sent(app):
    assert ask(app, "files", body=b"", headers={"Content-Length": str(MAX_UPLOAD_BYTES + 1)})[0] == 413


def test_a_crash_or_a_cancellation_leaves_the_rest_alive_and_results_outlive_a_restart(start_app, tmp_path):
    sm.sample("bank", 20_000).to_csv(tmp_path / "big.csv", index=False)
    app = start_app(tmp_path / "big.csv")
    table = urlsplit(app.address).path
    first = finished(app, ask(app, f"{table}/run/describe:", {}))[2]
    slow = {**TARGET, "trees": "2000"}
    job = ask(app, f"{table}/run/forest:classify", slow)[2]
    deadline = time.monotonic() + 60
    while "Growing trees" not in ask(app, f"{job}/state")[1]:
        assert time.monotonic() < deadline
    assert "is running" in ask(app, first)[1]
    for child in psutil.Process(app.process.pid).children():
        if "spawn_main" in " ".join(child.cmdline()):
            child.kill()
    _, page, _ = finished(app, ask(app, job))
    assert "stopped without warning" in page
    assert 'value="2000"' in page
    assert 'value="2000"' in ask(app, ask(app, f"{table}/run/forest:classify", slow)[2] + "/cancel", {})[1]
    assert ask(app, f"{first}/download")[0] == 200
    app.stop()
    app, key = start_app(), first.rpartition("/")[2]
    assert re.findall(r"results/(\w+)", ask(app)[1]) == [key]
    assert "Findings" in ask(app, f"results/{key}")[1]
    ask(app, f"items/{key}/delete", {})
    assert (ask(app, f"results/{key}")[0], (app.home / key).exists()) == (404, False)


def test_a_cluster_report_is_offered_to_score(app, bank):
    finished(app, ask(app, f"{bank}/run/cluster:", {"k": "2"}))
    offered = re.search(r'value="(Cluster: [^"]+)"', ask(app, f"{bank}/run/score:")[1])[1]
    assert "Rows in each cluster" in finished(app, ask(app, f"{bank}/run/score:", {"model": offered}))[1]


def test_stacked_sheets_can_be_joined_to_another_sheet_of_their_workbook(app, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "months.xlsx") as out:
        for month, keys in (("May", ["a", "b"]), ("June", ["b", "c", "b"])):
            pd.DataFrame({"Key": keys, "Month": month, "Amount": 7}).to_excel(
                out, sheet_name=month, index=False
            )
        pd.DataFrame({"Who": ["a", "b"], "Born": [1970, 1981]}).to_excel(
            out, sheet_name="People", index=False
        )
    table = upload(app, book.name, book.read_bytes())[2]
    stacked = finished(app, ask(app, f"{table}/run/stack:", {"data": table.rpartition("/")[2]}))[2]
    answers = {"table": "Sheet People", "on": "Key", "right_on": "Who"}
    joined = finished(app, ask(app, f"{stacked.replace('/results/', '/tables/')}/run/join:", answers))
    assert "4 rows of 5 found a match" in joined[1]


def test_a_model_of_a_customer_table_goes_on_to_score_the_order_lines(app):
    lines = upload(app, "lines.csv", sm.sample("orders", 600).to_csv(index=False).encode())[2]
    table = finished(app, ask(app, f"{lines}/run/customers:", {}))[2].replace("/results/", "/tables/")
    page = finished(app, ask(app, f"{table}/run/naive_bayes:classify", {"target": "bought_again"}))[1]
    assert re.search(r'href="([^"]+)/run/score', page)[1] == lines
    assert re.search(r'href="([^"]+)/run/monitor', page)[1] == table


def test_an_uploaded_model_has_a_what_if_page(app):
    link = re.search(r'href="([^"]+/what-if)"', upload(app, "m.pmml", document(LINEAR).encode())[1])[1]
    assert "y is about 2" in ask(app, f"{link}?v0=4&v1=b")[1]


def test_a_question_comes_back_as_a_list_of_its_choices(app):
    table = upload(app, "trial.csv", trial("Blue", "Green").to_csv(index=False).encode())[2]
    answers = {"target": "Bought", "treatment": "Arm"}
    page = finished(app, ask(app, f"{table}/run/uplift:", answers))[1]
    offered = re.search(r'(?s)<select id="control"(.*?)</select>', page)[1]
    assert re.findall(r'value="([^"]*)"', offered) == ["(not set)", "Blue", "Green"]
    assert "= Blue, " in finished(app, ask(app, f"{table}/run/uplift:", answers | {"control": "Blue"}))[1]
