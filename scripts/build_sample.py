"""Store the named samples from their marked-up sources, so that the app need not split their text.

python scripts/build_sample.py sample-claims
"""

import shutil
import sys
import tempfile
from pathlib import Path

from rationale.data.corpora import CORPORA
from rationale.data.corpora.fetch import fetch
from rationale.locations import SHIPPED_DATA
from rationale.workspace.datasets import DatasetStore

for name in sys.argv[1:]:
    splits = fetch(CORPORA[name], SHIPPED_DATA)
    shutil.rmtree(SHIPPED_DATA / name, ignore_errors=True)
    with tempfile.TemporaryDirectory() as home:
        store = DatasetStore(Path(home, "datasets"), SHIPPED_DATA)
        store.add(name, CORPORA[name].about, splits)
        shutil.move(store.entry(name).folder, SHIPPED_DATA / name)
