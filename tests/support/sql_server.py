"""Just enough of SQL Server's protocol, TDS 7.4, for its real driver to log in and get a table."""

import datetime as dt
import socketserver
import struct
import threading
from contextlib import contextmanager

_BATCH, _REPLY, _LOGIN, _PRELOGIN = 1, 4, 16, 18
_NO_ENCRYPTION = bytes([0, 0, 11, 0, 6, 1, 0, 17, 0, 1, 255, 16, 0, 0, 0, 0, 0, 2])
_LOGGED_IN = b"\xad\x0a\x00\x01\x74\x00\x00\x04\x00\x10\x00\x03\xe8"
_COLLATION = b"\x09\x04\xd0\x00\x34"
_TYPES = {int: b"\x26\x08", float: b"\x6d\x08", dt.datetime: b"\x6f\x08", str: b"\xe7\x40\x1f" + _COLLATION}
# What SQLAlchemy asks as it connects.
_OPENING = {
    "@@version": "Microsoft SQL Server 2022 (RTM) - 16.0.1000.6 (X64)",
    "ProductVersion": "16.0.1000.6",
    "schema_name": "dbo",
    "sys.system_views": "dm_exec_sessions",
    "transaction_isolation_level": "READ COMMITTED",
    "test max support": "test max support",
    "fn_listextendedproperty": "",
}


def _done(status=0, rows=0):
    return struct.pack("<BHHQ", 0xFD, status, 0, rows)


def _cell(value, kind):
    if value is None:
        return b"\xff\xff" if kind is str else b"\0"
    if kind is str:
        return struct.pack("<H", 2 * len(value)) + value.encode("utf-16-le")
    if kind is dt.datetime:
        return struct.pack("<BiI", 8, (value - dt.datetime(1900, 1, 1)).days, 0)
    return struct.pack("<Bq" if kind is int else "<Bd", 8, value)


def _table(names, rows):
    kinds = list(map(type, rows[0]))
    columns = (
        struct.pack("<IH", 0, 1) + _TYPES[kind] + bytes([len(name)]) + name.encode("utf-16-le")
        for name, kind in zip(names, kinds, strict=True)
    )
    body = b"".join(b"\xd1" + b"".join(map(_cell, row, kinds)) for row in rows)
    return struct.pack("<BH", 0x81, len(names)) + b"".join(columns) + body + _done(0x10, len(rows))


def _answer(query, tables):
    if query in tables:
        return _table(*tables[query])
    for words, answer in _OPENING.items():
        if words.lower() in query.lower():
            return _table([""], [(answer,)])
    if not query.startswith("SELECT"):
        return _done()
    text = f"Invalid object name '{query.split()[-1]}'."
    error = struct.pack("<IBBH", 208, 1, 16, len(text)) + text.encode("utf-16-le") + bytes(6)
    return struct.pack("<BH", 0xAA, len(error)) + error + _done(2)


@contextmanager
def serving(tables):
    """Yields its port on loopback, and a list of the statements that it is sent. `tables` answers them."""
    heard = []

    class Session(socketserver.StreamRequestHandler):
        def handle(self):
            while head := self.rfile.read(8):
                kind, _, size = struct.unpack_from(">BBH", head)
                body = self.rfile.read(size - 8)
                reply = {_PRELOGIN: _NO_ENCRYPTION, _LOGIN: _LOGGED_IN + _done()}.get(kind) or _done(0x20)
                if kind == _BATCH:
                    heard.append(body[struct.unpack_from("<I", body)[0] :].decode("utf-16-le").strip())
                    reply = _answer(heard[-1], tables)
                self.wfile.write(struct.pack(">BBHHBB", _REPLY, 1, len(reply) + 8, 0, 1, 0) + reply)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Session) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.server_address[1], heard
        finally:
            server.shutdown()
