"""Any analysis reads a query's result. The query cannot write, and the address is never repeated."""

import datetime as dt
import os
import sqlite3
import sys
import traceback
import zipfile
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pandas as pd
import pytest

import sheetminer as sm
from sheetminer.cli import main
from sheetminer.io import database
from tests.support import databases, sql_server
from tests.support.databases import PASSWORD
from tests.support.office import needs

BANK = sm.sample("bank", 80)
needs_postgresql, needs_mariadb = (
    needs(databases.POSTGRESQL, "PostgreSQL"),
    needs(databases.MARIADB, "MariaDB"),
)


@pytest.fixture(scope="module")
def postgresql():
    with databases.postgresql(BANK) as url:
        yield url


@pytest.fixture(scope="module")
def mysql():
    with databases.mariadb(BANK) as url:
        yield url


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "private name.db")) as connection:
        BANK.to_sql("bank", connection, index=False)
    return f"sqlite:///{tmp_path / 'private name.db'}"


@pytest.fixture(
    params=[
        "sqlite",
        pytest.param("postgresql", marks=needs_postgresql),
        pytest.param("mysql", marks=needs_mariadb),
    ]
)
def url(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return request.getfixturevalue(request.param)


def assert_discreet(text):
    assert not [
        word for word in (PASSWORD, "127.0.0.1", "analyst", "private name", "sqlite:") if word in text
    ]


def test_a_query_gives_the_table_and_a_report_that_keeps_no_address(url, capsys):
    query = """SELECT * FROM bank WHERE "Education" LIKE '%e' AND 'a:b' <> 'update';"""
    query = query.replace('"', "`") if url.startswith("mysql") else query
    pd.testing.assert_frame_equal(
        sm.read(url, query=query), BANK[BANK["Education"].str.endswith("e")].reset_index(drop=True)
    )
    assert main(["describe", url, "--query", query]) == 0
    assert main(["rerun", "query_describe.xlsx", url, "-o", "again.xlsx"]) == 0
    assert_discreet(capsys.readouterr().out)
    for report in ("query_describe.xlsx", "again.xlsx"):
        with zipfile.ZipFile(report) as package:
            assert_discreet(b"".join(map(package.read, package.namelist())).decode())


def test_nothing_can_be_written(url):
    for query in (
        "DELETE FROM bank",
        "SELECT 1; COMMIT; DELETE FROM bank",
        "WITH gone AS (DELETE FROM bank RETURNING *) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM bank",
        "SELECT * INTO other FROM bank",
        "SELECT 1INTO OUTFILE 'copy.db'",
        "VACUUM INTO 'copy.db'",
        "/* SELECT */ DROP TABLE bank",
    ):
        with pytest.raises(sm.SheetminerError) as caught:
            sm.read(url, query=query)
        assert caught.value.option == "query"
    assert sm.read(url, query="-- all\nSELECT COUNT(*) AS n FROM bank")["n"][0] == len(BANK)
    assert not Path("copy.db").exists()


def test_a_failure_names_its_cause_and_not_the_address(url):
    wrong = url.replace(PASSWORD, PASSWORD + "x").replace(".db", "2.db")
    for source, query, words in (
        (url, "SELECT * FROM banks", "banks"),
        (url, None, "give a SELECT"),
        (wrong, "SELECT 1", "could not be opened"),
        (f"nosuch://analyst:{PASSWORD}@127.0.0.1/a", "SELECT 1", "kind of database"),
    ):
        with pytest.raises(sm.SheetminerError, match=words) as caught:
            sm.describe(source, query=query)
        assert_discreet("".join(traceback.format_exception(caught.value, limit=0)))


@needs_postgresql
def test_a_databases_own_types_become_ours(postgresql):
    query = """SELECT * FROM (VALUES (1.50::numeric, DATE '2026-03-31', TRUE, 9007199254740993, '007'),
        (NULL, NULL, NULL, NULL, '12')) AS t (price, day, paid, account, code)"""
    first = sm.read(postgresql, query=query).iloc[0].tolist()
    assert first == [1.5, pd.Timestamp("2026-03-31"), True, "9007199254740993", "007"]


def test_an_sqlite_file_needs_no_address(sqlite):
    path = Path(sqlite.removeprefix("sqlite:///"))
    assert len(sm.read(path, query="SELECT * FROM bank")) == len(BANK)
    with pytest.raises(sm.SheetminerError, match="is a database"):
        sm.read(path)
    (other := path.with_suffix(".csv")).write_text("a\n1\n")
    with pytest.raises(sm.SheetminerError, match="is not a database, so leave out `query`"):
        sm.read(other, query="SELECT 1")


@pytest.mark.skipif(os.name != "posix", reason="//folder is a local path only here")
def test_an_sqlite_file_opens_from_a_network_drive(sqlite):
    path = Path(sqlite.removeprefix("sqlite:///"))
    shared = PureWindowsPath(f"/{path.rename(path.with_name('50% off #1?.db'))}")
    assert shared.drive.startswith("\\\\")
    with closing(sqlite3.connect(database.read_only_address(shared), uri=True)) as connection:
        assert connection.execute("SELECT COUNT(*) FROM bank").fetchall() == [(len(BANK),)]
    assert database.read_only_address(PureWindowsPath(r"C:\a b.db")) == "file:///C:/a%20b.db?mode=ro"


@needs_mariadb
def test_mysqls_own_types_become_ours(mysql):
    table = sm.read(mysql.replace("mysql", "mariadb", 1), query="SELECT * FROM kinds")
    assert table.iloc[0].tolist() == [
        1.5,
        pd.Timestamp("2026-03-31"),
        1,
        "9007199254740993",
        "007",
        "Zoë 😀",
        1,
    ]
    assert table.iloc[1].tolist()[-3:] == ["12", "x", 0]
    assert table.iloc[1, :4].isna().all()


@needs_mariadb
def test_a_function_cannot_write_to_mysql(mysql):
    with pytest.raises(sm.SheetminerError, match="READ ONLY"):
        sm.read(mysql, query="SELECT forget()")


def test_sql_servers_driver_reads_from_an_imitation_of_it():
    rows = [(7, 1.5, "Zoë", dt.datetime(2026, 3, 31)), (None, None, None, None)]
    query = "SELECT n, [Update], name, day FROM t WHERE name LIKE '%s' AND kind <> 'copy'"
    with sql_server.serving({query: (["n", "Update", "name", "day"], rows)}) as (port, heard):
        url = f"mssql://analyst:{PASSWORD}@127.0.0.1:{port}/shop"
        table = sm.read(url, query=query)
        assert (table.iloc[0].tolist(), table.iloc[1].isna().all()) == (list(rows[0]), True)
        with pytest.raises(sm.SheetminerError, match=r"`query`: Invalid object name '….banks'\.$"):
            sm.read(url.replace("mssql", "sqlserver"), query="SELECT * FROM shop.banks")
    assert "ROLLBACK" in " ".join(heard[heard.index(query) :])
    assert "COMMIT TRAN" not in " ".join(heard)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 1 DELETE FROM bank",
        "SELECT 1DELETE FROM bank",
        "SELECT 0xINSERT bank DEFAULT VALUES",
        "SELECT 1 AS [a]]'] SHUTDOWN SELECT ''",
        "SELECT 1 /* ' */ KILL 52 /* ' */",
        "SELECT * FROM OPENQUERY(other, 'DELETE FROM bank')",
    ],
)
def test_sql_server_is_sent_no_second_statement(query):
    with sql_server.serving({}) as (port, heard), pytest.raises(sm.SheetminerError, match="may only read"):
        sm.read(f"mssql://analyst:{PASSWORD}@127.0.0.1:{port}/shop", query=query)
    assert heard == []


def test_what_cannot_be_read_gets_advice_that_can_be_followed(tmp_path, monkeypatch):
    (access := tmp_path / "shop.accdb").write_bytes(b"\0\1\0\0Standard ACE DB\0".ljust(4096, b"\0"))
    for driver in ("MySQLdb", "pyodbc", "oracledb", "cx_Oracle", "pymssql"):
        monkeypatch.setitem(sys.modules, driver, None)
    for source, query, words in (
        (access, None, "an Access database.*Get Data"),
        (access, "SELECT 1", "an Access database.*Get Data"),
        ("oracle://127.0.0.1/a", "SELECT 1", "no driver for this kind.*Get Data"),
        ("mysql+mysqldb://127.0.0.1/a", "SELECT 1", "Start the address with mysql://"),
        ("mssql://127.0.0.1/a", "SELECT 1", r"\.\[databases\].*Get Data"),
    ):
        with pytest.raises(sm.SheetminerError, match=words):
            sm.read(source, query=query)


def test_times_that_come_with_a_zone_have_it_named():
    times = pd.Series([dt.datetime(2024, 1, day, tzinfo=dt.UTC) for day in range(1, 9)], dtype=object)
    assert any("showed them in UTC" in one for one in sm.describe(pd.DataFrame({"Sold": times})).notes)
