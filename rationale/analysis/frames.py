"""A run's words and spans on a split, as data frames."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rationale.analysis import kinds, passages
from rationale.analysis.analysed import Analysed
from rationale.errors import RationaleError
from rationale.evaluation.rules import Rule
from rationale.evaluation.words import sums_over
from rationale.workspace.run import Run

SEGMENTS = ("text", "query")


def words(run: Run, split: str, rule: Rule | None) -> pd.DataFrame:
    return pd.concat(map(_words, _segments(run, split, rule)), ignore_index=True)


def spans(run: Run, split: str, rule: Rule | None) -> pd.DataFrame:
    return pd.concat(map(_spans, _segments(run, split, rule)), ignore_index=True)


def _segments(run: Run, split: str, rule: Rule | None) -> list[Analysed]:
    assert run.open_dataset is not None
    dataset = run.open_dataset(run.record.dataset_id)
    text = Analysed(dataset, split, rule, (run,), only_annotated=False)
    every = (replace(text, segment=number) for number in range(len(SEGMENTS)))
    if not (scored := [each for each in every if each.documents and each.scoring()]):
        raise RationaleError(f"The run {run.id} scores no words. Choose one that does.")
    return scored


def _words(scored: Analysed) -> pd.DataFrame:
    words, run = scored.words, scored.runs[0]
    marked, annotated = scored.marked(run), words.annotated
    errors = np.where(annotated, kinds.numbers(scored, run), kinds.RIGHT)
    columns = {
        "document": np.array([each.id for each in words.documents], object)[words.document],
        "segment": SEGMENTS[scored.segment],
        "position": words.position,
        "word": [word for each in words.documents for word in each.words],
        "score": np.where(marked.unread, np.nan, marked.scores),
        "marked": marked.marks,
        "evidence": pd.arrays.BooleanArray(words.evidence, mask=~annotated),
        "error": pd.Categorical.from_codes(errors, pd.Index(each.name for each in kinds.KINDS)),
    }
    return pd.DataFrame(columns)


def _spans(scored: Analysed) -> pd.DataFrame:
    words, marked, parts = scored.words, scored.marked(scored.runs[0]), []
    sides = [("run", marked.marks, words.evidence), ("people", words.evidence, marked.marks)]
    for by, own, other in sides:
        spans = words.spans(own)
        found = [vars(passages.at(words, *span)) for span in spans]
        shared = pd.Series(sums_over(spans, other), dtype="Int64")
        part = pd.DataFrame(found, columns=["document", "start", "end", "text"]).assign(
            segment=SEGMENTS[scored.segment],
            by=by,
            score=sums_over(spans, marked.scores) / (spans[:, 1] - spans[:, 0]),
            shared=shared.where(words.annotated[spans[:, 0]]),
        )
        parts.append(part.astype({"start": int, "end": int}))
    return pd.concat(parts)
