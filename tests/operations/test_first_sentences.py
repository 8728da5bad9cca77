"""What a class types first. The sentences are model-written and model-labelled."""

from pathlib import Path

import pytest

from rationale.operations.text_scoring import Scorer, first_runs, typed_document, with_other_ending
from rationale.ui.try_text import verdicts
from rationale.ui.try_text.examples import examples_for
from rationale.ui.try_text.typed_text import Draft

SENTENCES = Path(__file__).parents[1] / "plain-sentences.tsv"


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("It was good.", "It was good"),
        ("It was good ", "It was good."),
        ("Dull. Was it good ?!\n", "Dull. Was it good"),
        ("很好。", "很好"),
        ("...", "...."),
    ],
)
def test_the_other_ending_takes_off_or_puts_on_the_last_stop_alone(text, other):
    changed = with_other_ending(typed_document(text, "A claim."))
    assert (changed.text, changed.query) == (other, "A claim.")


def test_each_sample_opens_on_a_run_for_short_texts_and_has_examples(workspace):
    for name, wanted in (
        ("sample-reviews", "evidence-rate-auto"),
        ("sample-essays", "evidence-rate-auto"),
        ("sample-claims", "bart-large-mnli"),
    ):
        (run,) = first_runs(workspace, name)
        assert wanted in run.id and examples_for(name)
    assert not first_runs(workspace, "planted") and not examples_for("planted")


@pytest.mark.weights
def test_forty_plain_sentences_are_judged_rightly_and_marked_with_and_without_their_stop(
    workspace, roberta
):
    rows = [line.split("\t") for line in SENTENCES.read_text(encoding="utf-8").splitlines()]
    (run,), about = first_runs(workspace, "sample-reviews"), workspace.about("sample-reviews")
    right, withheld = 0, []
    for label, text in rows:
        said = set()
        for document in map(typed_document, (text, text[:-1])):
            answers = Scorer(workspace).answer_some([run], document)
            draft = Draft(document=document, about=about)
            (column,) = verdicts.scene_of(draft, answers, None).columns
            said.add(column.predicted)
            if column.predicted is not None:
                assert column.scores_for == about.classes[column.predicted]
                assert column.rule.mark(column.prediction()).any()
        assert len(said) == 1, text  # the page never gives one sentence two verdicts
        right += said == {about.classes.index(label)}
        withheld += [text] if said == {None} else []
    assert len(rows) == 40 and right >= 38
    # The stop decides this near tie, so the page says that and gives no verdict.
    assert set(withheld) <= {"I would never watch it again."}
