"""Running independent jobs: in turn, on threads, or on the cluster that joblib has been given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ..errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[int, int], object]  # (done, total)


def run_jobs(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    n_jobs: int | None = 1,
    progress: Progress | None = None,
) -> list[Result]:
    """Results in the order of the tasks. `n_jobs` is read as joblib does: -1 is every core."""
    if n_jobs == 0:
        raise InputError("The number of jobs cannot be 0: give 1 or more, or -1 for every core.")
    listed, results = list(tasks), []
    for result in map(function, listed) if n_jobs == 1 else _in_parallel(function, listed, n_jobs):
        results.append(result)
        if progress is not None:
            progress(len(results), len(listed))
    return results


def _in_parallel(
    function: Callable[[Task], Result], tasks: Sequence[Task], n_jobs: int | None
) -> Iterator[Result]:
    from joblib.parallel import Parallel, ThreadingBackend, delayed, get_active_backend

    backend, configured = get_active_backend(prefer="threads")
    if not isinstance(backend, ThreadingBackend):
        yield from Parallel(n_jobs, return_as="generator")(map(delayed(function), tasks))
        return
    # joblib's own threads look for results every 10 ms, about what a small experiment takes.
    with ThreadPoolExecutor(backend.effective_n_jobs(n_jobs or configured)) as pool:
        yield from pool.map(function, tasks)
