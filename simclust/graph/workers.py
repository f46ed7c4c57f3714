"""Runs tasks on threads or on Dask, with progress and checkpoints."""

import os
import pickle
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from functools import lru_cache
from itertools import islice
from queue import SimpleQueue
from typing import Any

from simclust.checks import check_count
from simclust.graph.checkpoint import Journal
from simclust.graph.resources import allowed_cpus, parse_size, usable_memory


@dataclass
class Workers:
    """The resources of one call. Results never depend on them."""

    n_jobs: int | None = None
    progress: bool | None = None
    client: Any = None
    memory_limit: int | str | None = None
    checkpoint: str | os.PathLike[str] | None = None
    _journals: list[Journal] = field(default_factory=list)
    _sent: tuple[Any, Any] = (None, None)

    def __post_init__(self) -> None:
        self.threads = cpus = allowed_cpus()
        if isinstance(self.n_jobs, int) and self.n_jobs < 0:  # as in scikit-learn: -1 is all
            self.threads = max(1, cpus + 1 + self.n_jobs)
        elif self.n_jobs is not None:
            self.threads = min(cpus, check_count("n_jobs", self.n_jobs))
        self.memory = (
            usable_memory() if self.memory_limit is None else parse_size(self.memory_limit)
        )
        if self.progress is None:
            self.progress = (bool(sys.stderr) and sys.stderr.isatty()) or "ipykernel" in sys.modules

    @classmethod
    def options(cls) -> list[str]:
        return [each.name for each in fields(cls) if not each.name.startswith("_")]

    @classmethod
    def of(cls, resources: dict[str, Any]) -> "Workers":
        """From the keyword arguments that a call has no other use for."""
        for unknown in resources.keys() - cls.options():
            raise TypeError(f"there is no option {unknown!r}")
        return cls(**resources)

    def local(self) -> "Workers":
        """The same threads without Dask, progress or checkpoints, for many short steps."""
        return Workers(self.threads, False, None, self.memory)

    def require(self, size: float, purpose: str, way_out: str) -> None:
        """Refuse a step that needs more than the allowed bytes of memory."""
        if size > self.memory:
            raise TooLargeError(
                f"{purpose} needs {_readable(size)} of memory, and {_readable(self.memory)} "
                f"is allowed; {way_out}"
            )

    def run(
        self, function: Callable[[Any], Any], tasks: Iterable[Any], title: str = ""
    ) -> list[Any]:
        """``[function(task) for task in tasks]`` on local threads, with BLAS on one thread each."""
        listed = list(tasks)
        results: list[Any] = [None] * len(listed)
        with self.bar(title, len(listed)) as advance:
            for number, result in self._on_threads(function, enumerate(listed), len(listed)):
                results[number] = result
                advance(1)
        return results

    def stream(
        self,
        function: Callable[[Any, Any], Any],
        shared: Any,
        task: Callable[[int], Any],
        costs: Sequence[float],
        title: str,
        identity: Callable[[], Any],
    ) -> Iterator[tuple[int, Any]]:
        """Yield ``number, function(shared, task(number))`` as tasks finish, wherever they run.

        Tasks are made as late as possible, so they may use earlier results. A result is a tuple
        of arrays. ``identity()`` is everything that the results depend on.
        """
        journal = Journal(self.checkpoint, identity)
        self._journals.append(journal)
        done = set()
        with self.bar(title, sum(costs)) as advance:
            for number, result in journal.replay():
                if number not in done:
                    done.add(number)
                    advance(costs[number])
                    yield number, result
            tasks = ((number, task(number)) for number in range(len(costs)) if number not in done)
            if self.client is None:
                results = self._on_threads(lambda job: function(shared, job), tasks, len(costs))
            else:
                results = self._on_dask(function, shared, tasks)
            try:
                for number, result in results:
                    journal.add(number, result)
                    advance(costs[number])
                    yield number, result
            finally:
                journal.close()

    def finish(self) -> None:
        """The run succeeded: its checkpoints are no longer needed."""
        for journal in self._journals:
            journal.delete()
        self._journals, self._sent = [], (None, None)

    @contextmanager
    def bar(self, title: str, total: float) -> Iterator[Callable[[float], Any]]:
        """A progress bar with time remaining; yields the function that advances it."""
        if not (self.progress and title):
            yield lambda _amount: None
            return
        from tqdm import tqdm

        layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
        with tqdm(total=total * (1 + 1e-9), desc=title, bar_format=layout, leave=False) as shown:
            yield shown.update

    def _on_threads(
        self, function: Callable[[Any], Any], tasks: Iterator[tuple[int, Any]], count: int
    ) -> Iterator[tuple[int, Any]]:
        with one_blas_thread():
            if count <= 1:
                yield from ((number, function(task)) for number, task in tasks)
                return
            # Even one job runs on a pool, which leaves this thread free to notice Ctrl-C.
            pool = ThreadPoolExecutor(self.threads)
            try:
                yield from _drain(lambda task: pool.submit(function, task), tasks, self.threads + 1)
            except Exception:  # unlike Ctrl-C, a failure leaves no plugin running behind it
                pool.shutdown(cancel_futures=True)
                raise
            finally:
                pool.shutdown(wait=False, cancel_futures=True)

    def _on_dask(
        self, function: Callable[[Any, Any], Any], shared: Any, tasks: Iterator[tuple[int, Any]]
    ) -> Iterator[tuple[int, Any]]:
        import cloudpickle

        if self._sent[0] is not shared:
            # Unlike scattered data, a task's result is rebuilt if its workers die.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                sent = self.client.submit(pickle.loads, cloudpickle.dumps(shared), pure=False)
            self._sent = shared, sent
        yield from _drain(
            lambda task: self.client.submit(_remote, function, self._sent[1], task, pure=False),
            tasks,
            2 * sum(self.client.nthreads().values()) + 2,
        )


class TooLargeError(MemoryError, ValueError):
    """The job was refused before it started."""


def _drain(
    submit: Callable[[Any], Any], tasks: Iterator[tuple[int, Any]], width: int
) -> Iterator[tuple[int, Any]]:
    """Keep ``width`` tasks in flight and yield each as it ends."""
    running: dict[int, Any] = {}
    finished: SimpleQueue[int] = SimpleQueue()
    while True:
        for number, task in islice(tasks, width - len(running)):
            running[number] = submit(task)
            running[number].add_done_callback(lambda _, number=number: finished.put(number))
        if not running:
            return
        number = finished.get()
        yield number, running.pop(number).result()


def _remote(function: Callable[[Any, Any], Any], shared: Any, task: Any) -> Any:
    with one_blas_thread():
        return function(shared, task)


def _readable(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"


@lru_cache(maxsize=1)
def _thread_pools(_module_count: int) -> Any:
    """Looked up again after any import, which may have loaded another BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


_lock = threading.Lock()
_limits: list[Any] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread until the last of any overlapping callers has left."""
    with _lock:
        _limits.append(_thread_pools(len(sys.modules)).limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()
