"""The verdicts on the thesis' claims."""

import numpy as np
import pytest

import rationale
from rationale.reports.thesis import charts, verdicts
from rationale.reports.thesis.claims import CLAIMS, TIME_SAVED
from rationale.reports.thesis.verdicts import Trial


def trial(claim, **by_corpus):
    shown = CLAIMS[claim].shown
    values = {name: dict(zip(shown, own, strict=False)) for name, own in by_corpus.items()}
    return Trial.of(CLAIMS[claim], "Made up", values)


@pytest.mark.parametrize(
    ("claim", "passing", "failing"),
    [
        ("weighted", (51, 14, 10), [(49, 14, 10), (51, 16, 10)]),
        ("mended", (20, 21, 25), [(20, 20.5, 25), (20, 25, 19)]),
        ("ranks", (10, 19, 15, 20), [(10, 19.5, 15, 20), (21, 10, 10, 20)]),
        ("faster", (26,), [(24,), (-30,)]),
        ("classifies", (88, 89), [(88.5, 89), (90, 88)]),
        ("sana", (80, 81, 70, 71), [(80, 80.2, 70, 71), (80, 81, 71, 70)]),
    ],
)
def test_a_verdict_follows_from_how_many_corpora_pass(claim, passing, failing):
    assert trial(claim, fce=passing, bea2019=passing).verdict == "reproduced"
    assert trial(claim, fce=failing[0], bea2019=failing[1]).verdict == "not reproduced"
    mixed = trial(claim, bea2019=failing[0], fce=passing)
    assert mixed.verdict == mixed.headline == "partly reproduced"
    assert str(mixed) == "Made up: holds on FCE; does not hold on BEA 2019."


def test_a_corpus_that_lacks_a_system_counts_neither_way():
    found = trial("mended", fce=(20, 25, 25), bea2019=(20, 25))
    assert list(found.values) == ["fce"] and found.headline == "reproduced on FCE"


def test_the_published_values_are_those_of_the_thesis_tables():
    saved = verdicts.as_published(CLAIMS["faster"]).values["fce"]
    assert saved[TIME_SAVED] == pytest.approx(100 * (1 - 154 / 258))
    assert verdicts.as_published(CLAIMS["weighted"]).verdict == "reproduced"


def test_our_values_are_the_means_of_the_shipped_seeds(workspace):
    found = verdicts.ours(workspace, CLAIMS["ranks"])["frozen"]
    seeds = [workspace.runs.open(f"fce-mean-s{seed}").metrics("test")["map"] for seed in (1, 2, 3)]
    assert found.values["fce"]["mean", "map"] == pytest.approx(100 * np.mean(seeds))
    assert "3 seeds" in str(found)


def test_the_distribution_counts_the_stored_scores(workspace):
    found = verdicts.ours(workspace, CLAIMS["weighted"])["frozen"]
    predictions = workspace.runs.open("fce-weighted-s1").predictions("test").values()
    scores = np.concatenate([each.scores for each in predictions])
    counted = 100 * np.histogram(scores, np.linspace(0, 1, 11))[0] / len(scores)
    assert charts.distribution(found, "fce").data[0].y == pytest.approx(counted, abs=0.05)


def test_python_gives_each_claim_the_verdict_of_its_first_set_up(workspace):
    rows = rationale.judge_claims(workspace)
    assert [row["claim"] for row in rows] == [claim.title for claim in CLAIMS.values()]
    for row in rows:
        holds, fails = "holds on" in row["trials"][0], "does not hold on" in row["trials"][0]
        expected = "partly reproduced" if holds and fails else "reproduced"
        assert row["verdict"].startswith(expected if holds else "not reproduced")
        assert row["trials"][-1].startswith("Published: ")
