"""What the benchmarks share."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _measured(work, arguments):
    result = work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return result, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def alone(work, *arguments):
    """The result of the work in a process of its own, and that process' peak memory in GB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measured, work, arguments).result()


def run_chosen(benchmarks):
    """Run those named on the command line, or all."""
    for name in sys.argv[1:] or benchmarks:
        print(f"# {name}", flush=True)
        benchmarks[name]()
