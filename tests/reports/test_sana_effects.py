import numpy as np
import pytest

from rationale.reports import groups, sana


def test_the_mean_effect_is_of_the_words_that_the_target_marks(workspace):
    runs = [workspace.runs.open(f"sample-reviews-bigru-{n}-s1") for n in ("task", "task-sana")]
    (row,) = sana.effects(groups.group(runs)).rows
    for run, column in zip(runs, ("Without SANA", "With SANA"), strict=True):
        effects = [
            abs(shift)
            for arrays in (each.arrays for each in run.predictions("test").values())
            for shift, share in zip(arrays["shift"], arrays["target"], strict=True)
            if share > arrays["target"].mean()
        ]
        assert float(str(row[column])) == pytest.approx(100 * np.mean(effects), abs=0.006)
