"""Calls into Rust: their limits, Ctrl-C, and their errors and notes in Python's terms."""

import contextlib
import inspect
import logging
import operator
import re
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextvars import ContextVar
from typing import Concatenate, ParamSpec, TypeVar

from ._native import Job

P = ParamSpec("P")
R = TypeVar("R")
Note = tuple[bool, str]

MAX_THREADS = 1024

_limits: ContextVar[tuple[int, int | None]] = ContextVar("limits", default=(0, None))
_KEYWORDS = {
    "from": "format",
    "to": "format",
    "save-basis": "Spectrum.save",
    "no-header": "header=False",
    "density": "spectral fourier --density",
    "signal-columns": "table[columns]",
}


class SpectralWarning(UserWarning):
    """The answer may not be what was meant."""


@contextlib.contextmanager
def limits(*, threads: int | None = None, max_memory: int | None = None) -> Iterator[None]:
    """Inside this block, use so many threads, and refuse work that needs more bytes.

    The defaults are all cores, or RAYON_NUM_THREADS, and the memory that is free.

    >>> with limits(threads=1, max_memory=2 << 30):
    ...     pass
    """
    if threads is not None and not 1 <= operator.index(threads) <= MAX_THREADS:
        raise ValueError(f"`threads` is {threads}, and must be from 1 to {MAX_THREADS}")
    if max_memory is not None and operator.index(max_memory) < 1:
        raise ValueError(f"`max_memory` is {max_memory}, and must be a number of bytes")
    outer = _limits.get()
    token = _limits.set((threads or outer[0], max_memory or outer[1]))
    try:
        yield
    finally:
        _limits.reset(token)


def call(work: Callable[Concatenate[Job, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Does the work, and passes its notes on."""
    result, notes = noted(work, *args, **kwargs)
    tell(notes)
    return result


def noted(
    work: Callable[Concatenate[Job, P], R], *args: P.args, **kwargs: P.kwargs
) -> tuple[R, list[Note]]:
    job = Job(*_limits.get())

    def run() -> R:
        try:
            return work(job, *args, **kwargs)
        except (OverflowError, ValueError, MemoryError) as error:
            # An error with a frame of its own comes from the user's function.
            if error.__traceback__ and error.__traceback__.tb_next:
                raise
            if isinstance(error, OverflowError):
                raise ValueError(f"a number is out of range: {error}") from None  # noqa: TRY004
            kind = MemoryError if isinstance(error, MemoryError) else ValueError
            raise kind(_keywords(str(error))) from None
        except TypeError as error:
            field, cause = (
                re.fullmatch(r"failed to extract field \w+\.(\w+)", str(error)),
                error.__cause__,
            )
            if not field:
                raise
            wrong = ValueError if isinstance(cause, OverflowError) else TypeError
            raise wrong(f"`{field[1]}` cannot be this: {cause}") from None

    return _interruptibly(job, run), job.notes()


def _interruptibly(job: Job, work: Callable[[], R]) -> R:
    """Only the main thread gets signals, and only while it is not in Rust. So it waits."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    future: Future[R] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001
            future.set_exception(error)

    try:
        threading.Thread(target=run, daemon=True).start()
        # On Windows a wait without a timeout cannot be interrupted.
        while not wait([future], timeout=0.1).done:
            pass
    except BaseException:
        job.stop()
        raise
    return future.result()


def tell(notes: Iterable[Note]) -> None:
    for is_warning, text in notes:
        if is_warning:
            warnings.warn(_keywords(text), SpectralWarning, stacklevel=_outside())
        else:
            logging.getLogger("spectral_gcn").info("%s", _keywords(text))


def _outside() -> int:
    """How many frames up the caller of this package is."""
    frame, level = inspect.currentframe(), 0
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    return level


def _keywords(message: str) -> str:
    """The message with keywords in place of the command's flags. Quoted text is the user's own."""

    def keyword(match: re.Match[str]) -> str:
        flag = match[1] or match[2]
        return f"`{_KEYWORDS.get(flag, flag.replace('-', '_'))}`" if flag else match[0]

    return re.sub(r'"[^"]*"|(?<![^ (])(?:--([a-z][a-z-]*)|-(k)\b)', keyword, message)
