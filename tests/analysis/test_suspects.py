"""Runs that know the truth point to the annotator's slips."""

from dataclasses import replace

import numpy as np
import pytest

from rationale.analysis import suspects
from rationale.evaluation.rules import AS_MANY
from rationale.evaluation.spans import runs as stretches
from tests import tiny
from tests.analysis import noisy


def flipped(draw, truth):
    return [each.evidence ^ (draw.random(len(each)) < 0.1) for each in truth]


@pytest.mark.parametrize("copy", [noisy.blurred, flipped])
@pytest.mark.parametrize("seed", range(3))
def test_deleted_evidence_comes_first(workspace, copy, seed):
    draw = np.random.default_rng(seed)
    truth, thinned, deleted = noisy.documents(draw, 80), [], set()
    for document in truth:
        kept = document.evidence.copy()
        for start, end in stretches(document.evidence):
            if draw.random() < 0.3:
                kept[start:end] = False
                deleted |= {(document.id, position) for position in range(start, end)}
        thinned.append(replace(document, annotations={"model": kept}))
    tiny.add_planted(workspace, "noisy", {"test": thinned})
    runs = [noisy.add(workspace, copy(draw, truth), name) for name in "ABC"]
    found = noisy.analysed(workspace, *runs).suspected
    assert sum((e.document, (e.start + e.end) // 2) in deleted for e in found[:20]) >= 18
    assert noisy.analysed(workspace, *runs, rule=AS_MANY).suspected == found


def test_both_directions_name_their_words_and_runs(workspace):
    tiny.add_planted(workspace, "noisy", {"test": [tiny.document("a b c d e f g h", 1, [0, 2, 4])]})
    first = noisy.add(workspace, [[0.4, 0, 0.1, 0, 0.9, 0, 0.9, 0.9]], "A")
    second = noisy.add(workspace, [[0.4, 0.9, 0.1, 0, 0.2, 0, 0.9, 0.1]], "B")
    scored = noisy.analysed(workspace, first, second).scored
    (gap,) = suspects.unmarked(scored)
    assert (gap.start, gap.end, gap.text, gap.runs) == (6, 7, "g", (first.id, second.id))
    assert [each.text for each in suspects.unfound(scored)] == ["c", "a"]
