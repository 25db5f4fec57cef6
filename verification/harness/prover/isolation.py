"""Runs a function in a child process that ends itself when its time is up.

Neither z3 nor a long multiplication can be interrupted from Python. The child's watchdog is a C thread, which needs no
signal and no help from the parent, so a child does not outlive its time even if the parent is killed. The parent
watches the child's memory, which covers z3, FLINT and SymPy on every system. Children are kept for the next call, and
each serves one call at a time.

A pool such as pebble's would not do: its time limit dies with the parent, and starting its workers runs the user's
script again unless that has a `__main__` guard.
"""

from __future__ import annotations

import atexit
import faulthandler
import os
import pickle
import pkgutil
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress

import psutil

MAX_BYTES = 2**31
WATCH_SECONDS = 0.05  # between two looks at the memory
_START = "import sys; sys.path[:] = sys.argv[1:]; from {} import _serve; _serve()"
_idle: dict[int, list[subprocess.Popen[bytes]]] = defaultdict(list)  # by owner, so that a fork starts its own


def isolated(function: str, arguments: tuple[object, ...], seconds: float) -> object:
    """Call `function`, named as "module:name". The clock starts once that module is imported.

    Raises what it raises, TimeoutError after `seconds`, MemoryError past MAX_BYTES, or ChildProcessError if the
    child dies.
    """
    if seconds <= 0:
        raise TimeoutError
    child, started = _child(), time.monotonic()
    assert child.stdin and child.stdout
    finished, too_large = threading.Event(), threading.Event()
    watcher = threading.Thread(target=_watch_memory, args=(child, finished, too_large))
    watcher.start()
    try:
        pickle.dump((function, arguments, seconds), child.stdin)
        child.stdin.flush()
        raised, outcome = pickle.load(child.stdout)
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        _, complaint = child.communicate()
        if too_large.is_set():
            raise MemoryError from None
        if time.monotonic() - started >= seconds:
            raise TimeoutError from None
        last_words = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        raise ChildProcessError(f"exit status {child.returncode} {last_words}".strip()) from None
    except BaseException:
        _end(child)
        raise
    finally:
        finished.set()
        watcher.join()
    _idle[os.getpid()].append(child)
    if raised:
        raise outcome
    return outcome


def _watch_memory(child: subprocess.Popen[bytes], finished: threading.Event, too_large: threading.Event) -> None:
    with suppress(psutil.NoSuchProcess):
        while not finished.wait(WATCH_SECONDS):
            # On Windows, the interpreter of a virtual environment runs as a child of its launcher.
            launched = psutil.Process(child.pid)
            if sum(part.memory_info().rss for part in (launched, *launched.children())) > MAX_BYTES:
                too_large.set()
                child.kill()


def _child() -> subprocess.Popen[bytes]:
    try:
        while (child := _idle[os.getpid()].pop()).poll() is not None:
            _end(child)
    except IndexError:
        command = [sys.executable, "-c", _START.format(__name__), *sys.path]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return child


def _end(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    child.communicate()


@atexit.register
def _end_all() -> None:
    for child in _idle.pop(os.getpid(), []):
        _end(child)


def _serve() -> None:
    replies, silence = os.fdopen(os.dup(1), "wb"), os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)  # a library that prints must not garble a reply
    sys.set_int_max_str_digits(0)
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        name, arguments, seconds = pickle.load(requests)
        function = pkgutil.resolve_name(name)
        faulthandler.dump_traceback_later(seconds, exit=True, file=silence)
        try:
            reply = (False, function(*arguments))
        except Exception as error:
            reply = (True, error)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(reply, replies)
        replies.flush()
