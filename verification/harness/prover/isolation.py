"""Runs a function in a child process that ends itself when its time is up.

Neither z3 nor a long multiplication can be interrupted from Python. The child's watchdog is a C thread, which needs no
signal and no help from the parent. Children are kept for the next call, and each serves one call at a time.
"""

from __future__ import annotations

import atexit
import faulthandler
import os
import pickle
import pkgutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any

MAX_BYTES = 2**31
_START = "import sys; sys.path[:] = sys.argv[1:]; from {} import _serve; _serve()"
_idle: dict[int, list[subprocess.Popen[bytes]]] = defaultdict(list)  # by owner, so that a fork starts its own


def isolated(function: str, arguments: tuple[Any, ...], seconds: float) -> Any:
    """Call `function`, named as "module:name". The clock starts once that module is imported.

    Raises what it raises, TimeoutError after `seconds`, or ChildProcessError if the child dies.
    """
    if seconds <= 0:
        raise TimeoutError
    child, started = _child(), time.monotonic()
    assert child.stdin and child.stdout
    try:
        pickle.dump((function, arguments, seconds), child.stdin)
        child.stdin.flush()
        raised, outcome = pickle.load(child.stdout)
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        _, complaint = child.communicate()
        if time.monotonic() - started >= seconds:
            raise TimeoutError from None
        last_words = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        raise ChildProcessError(f"exit status {child.returncode} {last_words}".strip()) from None
    except BaseException:
        _end(child)
        raise
    _idle[os.getpid()].append(child)
    if raised:
        raise outcome
    return outcome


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
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the limit is already lower
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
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
