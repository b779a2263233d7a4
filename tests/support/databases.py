"""Database servers of the tests' own, on loopback, each holding a table called bank."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy

PASSWORD = "s3cret-Grün€"
POSTGRESQL = next(iter(sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), None)
POSTGRESQL = POSTGRESQL if os.name == "posix" else None  # Wine sees that folder, but cannot run it.
MARIADB = shutil.which("mariadbd") or shutil.which("mariadbd", path="/usr/sbin")
_MARIADB_SETUP = f"""SET NAMES utf8mb4;
CREATE DATABASE shop CHARACTER SET utf8mb4;
CREATE USER analyst@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';
GRANT ALL ON *.* TO analyst@'127.0.0.1';
CREATE TABLE shop.kinds
    (price DECIMAL(5, 2), day DATE, paid BOOL, account BIGINT, code CHAR(3), name TEXT, bit BIT);
INSERT INTO shop.kinds VALUES (1.5, '2026-03-31', TRUE, 9007199254740993, '007', _utf8mb4 'Zoë 😀', 1);
INSERT INTO shop.kinds VALUES (NULL, '0000-00-00', NULL, NULL, '12', 'x', 0);
"""


@contextmanager
def _place(user):
    """A folder, a free port, and whom to run as, since a server refuses to be root."""
    user = user if os.geteuid() == 0 else None
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        yield Path(folder), port, user


def _engine(url, driver, **how):
    return sqlalchemy.create_engine(
        url.replace("://", f"+{driver}://"), poolclass=sqlalchemy.NullPool, connect_args=how
    )


@contextmanager
def postgresql(table):
    with _place("postgres") as (folder, port, user):

        def run(program, *arguments):
            command = [POSTGRESQL / program, "-D", folder / "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        (folder / "password").write_text(PASSWORD)
        run("initdb", "--no-sync", "-U", "analyst", "-A", "scram-sha-256", "--pwfile", folder / "password")
        run("pg_ctl", "-w", "-l", folder / "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
        try:
            url = f"postgresql://analyst:{PASSWORD}@127.0.0.1:{port}/postgres"
            table.to_sql("bank", _engine(url, "psycopg"), index=False)
            yield url
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def mariadb(table):
    with _place("mysql") as (folder, port, user):
        how = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        settings = [
            "--no-defaults",
            f"--datadir={folder}/data",
            "--skip-name-resolve",
            "--innodb-log-file-size=8M",
        ]
        subprocess.run(["mariadb-install-db", *settings, "--skip-test-db"], check=True, **how)
        (folder / "setup.sql").write_text(_MARIADB_SETUP, "utf-8")
        settings += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        with subprocess.Popen([MARIADB, *settings, f"--init-file={folder}/setup.sql"], **how) as server:
            try:
                deadline = time.monotonic() + 60
                while not (folder / "socket").exists():
                    assert server.poll() is None and time.monotonic() < deadline
                    time.sleep(0.05)
                url = f"mysql://analyst:{PASSWORD}@127.0.0.1:{port}/shop"
                with _engine(url, "pymysql", password=PASSWORD.encode()).begin() as connection:
                    table.to_sql("bank", connection, index=False)
                    connection.exec_driver_sql(
                        "CREATE FUNCTION forget() RETURNS INT BEGIN DELETE FROM bank; RETURN 1; END"
                    )
                yield url
            finally:
                server.kill()
