"""Time and memory of demanding inputs, at one and at ten times their size.

Run: python -m benchmarks.growth
"""

import tracemalloc
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from benchmarks.timing import timed
from rationale.data import words
from rationale.data.importers.building import build
from rationale.data.importers.choices import Choices
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.metrics import judge
from rationale.evaluation.rules import DEFAULT_RULE
from tests.data.importers import demanding


def importing(make, folder, scale):
    path = make(folder, scale)

    def work():
        with suppress(*[RationaleError] * (make in demanding.REFUSED)):
            build(path, Choices(split="dev"))

    return work


def span_matching(folder, scale):
    size = 15_000 * scale
    document = words.from_sentences("long", [["word"] * size])
    document = replace(document, label=1, annotations={"a": np.arange(size) % 5 < 2})
    scores = np.random.default_rng(0).random(size, np.float32)
    return partial(judge, document, Prediction(id="long", scores=scores), DEFAULT_RULE)


def measured(prepare, folder, scale):
    """Seconds, and the peak of Python's and NumPy's memory in MB. Tracing would blur the time."""
    seconds = timed(prepare(folder, scale))
    work = prepare(folder, scale)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:.3f} s, {peak / 1e6:.1f} MB"


def main():
    makers = [*demanding.READ, *demanding.REFUSED]
    cases = {make.__name__: partial(importing, make) for make in makers}
    words.from_text("first", "This loads the word splitter.")
    with TemporaryDirectory() as folder:
        for name, prepare in (cases | {"span_matching": span_matching}).items():
            once, tenfold = (measured(prepare, Path(folder), scale) for scale in (1, 10))
            print(f"{name.replace('_', ' ')}: {once}; ten times the size: {tenfold}", flush=True)
    print(f"Arrow's own peak, over them all: {pa.default_memory_pool().max_memory() / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
