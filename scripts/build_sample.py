"""Store the sample from its marked-up source, so that the app opens it without splitting text."""

import shutil

from rationale.data.corpora import sample
from rationale.data.corpora.fetch import fetch
from rationale.locations import SHIPPED_DATA
from rationale.workspace.datasets import DatasetStore

for corpus in (sample.REVIEWS, sample.ESSAYS):
    splits = fetch(corpus, SHIPPED_DATA)
    shutil.rmtree(SHIPPED_DATA / corpus.name, ignore_errors=True)
    DatasetStore(SHIPPED_DATA, SHIPPED_DATA).add(corpus.name, corpus.about, splits)
