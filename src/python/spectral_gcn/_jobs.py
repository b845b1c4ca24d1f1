"""Calls into Rust: their limits, Ctrl-C, and their errors and notes in Python's terms."""

import contextlib
import inspect
import logging
import operator
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextvars import ContextVar
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from ._native import Job

P = ParamSpec("P")
R = TypeVar("R")
#: Whether it is a warning, and its text.
Note = tuple[bool, str]

#: More threads than any machine has cores would only exhaust the system.
MAX_THREADS = 1024
#: The seconds between two looks for Ctrl-C, which is too short for a person to notice.
_POLL_SECONDS = 0.1
#: So many multiplications take a tenth of a second at most, so Ctrl-C can wait for them.
_BRIEF_COST = 10_000_000
#: How PyO3 begins its error for a field of a dict or a named tuple. "Struct.field" follows.
_BAD_FIELD = "failed to extract field "


class _Limits(NamedTuple):
    #: 0 leaves the number to Rust.
    threads: int = 0
    max_memory: int | None = None


_logger = logging.getLogger("spectral_gcn")
_NO_LIMITS = _Limits()
_limits: ContextVar[_Limits] = ContextVar("limits", default=_NO_LIMITS)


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
    token = _limits.set(_Limits(threads or outer.threads, max_memory or outer.max_memory))
    try:
        yield
    finally:
        _limits.reset(token)


def memory_limit() -> int | None:
    return _limits.get().max_memory


def new_job(usual_threads: int = 0) -> Job:
    """A job within the current limits. It has the `usual_threads` unless those say otherwise."""
    threads, max_memory = _limits.get()
    return Job(threads or usual_threads, max_memory)


def call_costing(
    cost: int, work: Callable[Concatenate[Job, P], R], *args: P.args, **kwargs: P.kwargs
) -> R:
    """`call` for work of so many multiplications. If it is brief, it is spared a thread's start."""
    if not 0 <= cost <= _BRIEF_COST:
        return call(work, *args, **kwargs)
    job = new_job()
    result = work(job, *args, **kwargs)
    tell(job.notes())
    return result


def call(work: Callable[Concatenate[Job, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Calls a native function with a new job as its first argument, and shows the job's notes."""
    result, notes = noted(work, *args, **kwargs)
    tell(notes)
    return result


def noted(
    work: Callable[Concatenate[Job, P], R], *args: P.args, **kwargs: P.kwargs
) -> tuple[R, list[Note]]:
    """As `call`, but the notes are returned and not shown."""
    job = new_job()

    def run() -> R:
        # PyO3 raises these two when it cannot convert an argument, in words that are Rust's.
        try:
            return work(job, *args, **kwargs)
        except OverflowError as error:
            # An error with a frame of its own comes from the user's function.
            if error.__traceback__ and error.__traceback__.tb_next:
                raise
            raise ValueError(f"a number is out of range: {error}") from None
        except TypeError as error:
            if not str(error).startswith(_BAD_FIELD):
                raise
            keyword = str(error).rpartition(".")[2]
            kind = ValueError if isinstance(error.__cause__, OverflowError) else TypeError
            raise kind(f"`{keyword}` cannot be this: {error.__cause__}") from None

    return _interruptibly(job, run), job.notes()


def _interruptibly(job: Job, work: Callable[[], R]) -> R:
    """Does the work so that Ctrl-C stops it.

    Only the main thread gets signals, and only while it is not in Rust. So another thread does the
    work, and the main one waits.
    """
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
        while not wait([future], timeout=_POLL_SECONDS).done:
            pass
    except BaseException:
        job.stop()
        raise
    return future.result()


def tell(notes: Iterable[Note]) -> None:
    """Issues the warnings, and logs the other notes."""
    for is_warning, text in notes:
        if is_warning:
            warnings.warn(text, SpectralWarning, stacklevel=_caller_level())
        else:
            _logger.info("%s", text)


def _caller_level() -> int:
    """The `stacklevel` at which a warning points at the code that called this package."""
    frame = inspect.currentframe()
    level = 0
    while frame and (frame.f_globals.get("__package__") or "").split(".")[0] == __package__:
        frame = frame.f_back
        level += 1
    return level
