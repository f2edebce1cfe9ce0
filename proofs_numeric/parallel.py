"""Independent tasks, on this machine's cores through joblib or on a cluster through dask.distributed."""

import signal
import threading
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from reference.errors import InvalidInput, LsuobError

T = TypeVar("T")
Item = TypeVar("Item")

# A Dask worker may have several threads, but z3's context and flint's precision belong to the whole process.
_ONE_TASK_AT_A_TIME = threading.RLock()


class WorkersLost(LsuobError):
    """The workers or their scheduler went away, and the work could not be made up for."""


class Pool(ABC):
    """Runs tasks that can be pickled. Each must take its randomness from its own arguments."""

    @abstractmethod
    def completed(self, tasks: Sequence[Callable[[], T]]) -> Generator[tuple[int, T], None, None]:
        """Each task's index and result, as soon as it ends. Closing the generator cancels the rest."""

    def map(self, function: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
        """`function(item)` for each item, in order."""
        early: dict[int, T] = {}
        due = 0
        with closing(self.completed([partial(function, item) for item in items])) as results:
            for index, result in results:
                early[index] = result
                while due in early:
                    yield early.pop(due)
                    due += 1


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Pool]:
    """The Dask cluster at `scheduler` or, without one, `jobs` processes: by default one for each core."""
    if jobs is not None and jobs < 1:
        raise InvalidInput(f"the number of jobs must be at least 1, not {jobs}")
    if scheduler is None:
        yield _Cores(jobs or joblib.cpu_count())
    else:
        with _connect(scheduler) as client:
            yield _Cluster(client)


@dataclass(frozen=True)
class _Cores(Pool):
    jobs: int

    def completed(self, tasks: Sequence[Callable[[], T]]) -> Generator[tuple[int, T], None, None]:
        # Ctrl-C reaches the whole process group. Only the parent should act on it.
        deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
        with joblib.parallel_config("loky", inner_max_num_threads=1, **deaf):
            parallel = joblib.Parallel(
                self.jobs if len(tasks) > 1 else 1, return_as="generator_unordered", batch_size=1, max_nbytes=None
            )
        results = parallel(joblib.delayed(_on_one_thread)(index, task) for index, task in enumerate(tasks))
        try:
            for result in results:  # noqa: UP028 (`yield from` would close `results` before its warning is silenced)
                yield result
        except joblib.externals.loky.BrokenProcessPool as error:
            raise WorkersLost(f"a worker process failed. {error}") from error
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns that tasks are cancelled
                results.close()


@dataclass(frozen=True)
class _Cluster(Pool):
    client: Any

    def completed(self, tasks: Sequence[Callable[[], T]]) -> Generator[tuple[int, T], None, None]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker, as_completed

        # A task carries its own inputs, unlike scattered data, so Dask can run it again when a worker dies.
        futures = [self.client.submit(partial(_on_one_thread, *task), pure=False) for task in enumerate(tasks)]
        try:
            for future in as_completed(futures, loop=self.client.loop):  # type: ignore[no-untyped-call]
                yield future.result()
        except (KilledWorker, CancelledError) as error:
            raise WorkersLost(f"the cluster gave up on a task: {error}") from error
        finally:
            for future in futures:
                future.release()


def _connect(address: str) -> Any:
    """Waits for the scheduler, and then for a worker, as long as Dask's connect timeout says: 30 s by default."""
    try:
        from dask import config, utils
        from distributed import Client
    except ImportError:
        raise InvalidInput("a scheduler needs dask.distributed: install lsuob[cluster]") from None
    try:
        client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=utils.parse_timedelta(config.get("distributed.comm.timeouts.connect")))
    except TimeoutError:
        client.close()
        raise InvalidInput(f"the Dask scheduler at {address!r} has no worker") from None
    return client


def _on_one_thread(index: int, task: Callable[[], T]) -> tuple[int, T]:
    """The tasks fill the cores already, and BLAS rounds differently on different numbers of threads."""
    with _ONE_TASK_AT_A_TIME, threadpool_limits(1):
        return index, task()
