"""A warm process that does the work, so that a crash or a cancellation ends only that process."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from sheetminer.core.errors import NO_MEMORY, SheetminerError
from sheetminer.core.progress import Listener, listener

_POLL_SECONDS = 0.02
_SECONDS_BETWEEN_REPORTS = 0.1


class Worker:
    """Runs one function at a time. `prepare` runs in each new process, to import what the work will need."""

    def __init__(self, prepare: Callable[[], None]) -> None:
        self._prepare, self._turn = prepare, threading.Lock()
        self._process: Any = None

    def start(self) -> None:
        with self._turn:
            self._start()

    def _start(self) -> None:
        if self._process is None or not self._process.is_alive():
            # A fork would copy the locks that other threads hold.
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            self._process = context.Process(target=_serve, args=(theirs, self._prepare))
            self._process.start()
            theirs.close()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            if sys.platform != "win32":
                # Not SIGKILL, since joblib leaves one process that outlives this signal, to tidy up.
                with suppress(OSError):  # It may not have made its group yet.
                    os.killpg(process.pid, signal.SIGTERM)
            process.kill()
            process.join()

    def call(
        self,
        work: Callable[..., Any],
        *arguments: Any,
        progress: Listener | None = None,
        cancel: threading.Event | None = None,
    ) -> Any:
        """What `work` returns, or None once `cancel` is set. Any failure is raised as a SheetminerError."""
        with self._turn:
            self._start()
            try:
                self._pipe.send((work, arguments))
                while not (cancel and cancel.is_set()):
                    if not self._pipe.poll(_POLL_SECONDS):
                        continue
                    kind, *content = self._pipe.recv()
                    if kind == "done":
                        return content[0]
                    if kind == "failed":
                        raise content[0]
                    if progress:
                        progress(*content)
            except (EOFError, OSError):
                self.stop()
                raise SheetminerError(
                    "The work stopped without warning, most likely for lack of memory. Your earlier results "
                    "are safe."
                ) from None
            # Not every library can be interrupted, so the process is replaced.
            self.stop()
            self._start()
            return None


def _serve(pipe: Connection, prepare: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to deal with.
    _gather_children()
    last = 0.0

    def tell(label: str, done: int, total: int | None) -> None:
        nonlocal last
        if not done or time.monotonic() - last > _SECONDS_BETWEEN_REPORTS:
            last = time.monotonic()
            pipe.send(("progress", label, done, total))

    listener.set(tell)
    prepare()
    while True:
        try:
            work, arguments = pipe.recv()
            pipe.send(_outcome(work, arguments))
        except (EOFError, OSError):
            return


def _gather_children() -> None:
    """Makes the processes that share an analysis end with this one, or they would keep every core busy."""
    if sys.platform == "win32":
        import win32api
        import win32job

        job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
        limits = win32job.QueryInformationJobObject(job, kind)
        limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(job, kind, limits)
        win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())
        job.Detach()  # Left open, for Windows to close when this process ends.
    else:
        os.setsid()


def _outcome(work: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    try:
        return "done", work(*arguments)
    except SheetminerError as error:
        return "failed", SheetminerError(str(error), **vars(error))
    except MemoryError:
        return "failed", SheetminerError(NO_MEMORY)
    except Exception as error:
        traceback.print_exc()
        message = f"Sheetminer met a fault of its own ({type(error).__name__}). Its terminal has the details."
        return "failed", SheetminerError(message)
