"""Runs one command: messages, exit status, Ctrl-C and closed pipes."""

import errno
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any, NoReturn

from simclust.cli.parser import build_parser

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141
SECONDS_TO_TIDY_UP = 0.5


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    parser = build_parser()
    args = parser.parse_args(arguments)
    if args.command is None:
        parser.print_help(sys.stderr)
        return 2
    # Arrow's own allocator keeps a gigabyte of address space, which `ulimit -v` counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        with _watching_for_interrupts(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            resolve_name(f"simclust.cli.{args.command}")(args)
            sys.stdout.flush()
    except KeyboardInterrupt:
        _leave_at_once()
    except BrokenPipeError:
        _drop_output()
        return PIPE_CLOSED
    except Exception as error:
        if args.debug:
            raise
        if isinstance(error, OSError) and error.filename is None and error.errno == errno.ENOSPC:
            _drop_output()
        tell(f"error: {_explain(error)}")
        return FAILED
    return 0


def tell(message: str) -> None:
    """One line on standard error. Control characters from a file never reach the terminal."""
    line = " ".join(filter(None, map(str.strip, message.splitlines())))
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)
    print(f"simclust: {shown}", file=sys.stderr, flush=True)


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, ValueError | TypeError | ImportError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"out of memory. {error}"
    return f"{type(error).__name__}: {error} (--debug shows where)"


def _show_warning(message: Warning | str, *_place: Any, **_named: Any) -> None:
    tell(f"warning: {message}")


def _drop_output() -> None:
    """Keep Python from failing again when it flushes standard output at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _leave_at_once() -> NoReturn:
    # An ordinary exit would wait for worker threads to finish their kernels.
    os.write(2, b"\nsimclust: interrupted\n")
    os._exit(INTERRUPTED)


@contextmanager
def _watching_for_interrupts() -> Iterator[None]:
    """End the process after Ctrl-C even if the main thread is deep in native code."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    reading, writing = os.pipe()
    os.set_blocking(writing, False)

    def watch() -> None:
        with open(reading, "rb", buffering=0) as signals:
            while number := signals.read(1):
                if number[0] == signal.SIGINT:
                    time.sleep(SECONDS_TO_TIDY_UP)
                    _leave_at_once()

    threading.Thread(target=watch, daemon=True).start()
    earlier = signal.set_wakeup_fd(writing)
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        os.close(writing)
