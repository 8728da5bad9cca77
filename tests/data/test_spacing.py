"""All texts here are model-written."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as some

from rationale.data import words
from rationale.data.corpora import THESIS_CORPORA
from rationale.data.spacing import Spacing, respace
from rationale.operations.text_scoring import Scorer, typed_document
from rationale.workspace.spec import Adaptation
from tests import tiny

TYPED = "I didn't like it (a well-made, tedious film)."
SPLIT = Spacing(punctuation=True, lower_case=True)
FINELY_SPLIT = Spacing(punctuation=True, contractions=True, hyphens=True, lower_case=True)
FORMS = [
    (Spacing(), TYPED),
    (SPLIT, "i didn't like it ( a well-made , tedious film ) ."),
    (FINELY_SPLIT, "i did n't like it ( a well - made , tedious film ) ."),
]


@pytest.mark.parametrize(("spacing", "text"), FORMS)
def test_typed_text_takes_the_spacing_that_was_measured(spacing, text):
    assert Spacing.of([words.from_text("a", text)]) == spacing
    assert respace([words.from_text("a", TYPED)], spacing)[0].text == text


def test_split_text_is_joined_for_a_run_that_learned_from_natural_text():
    split = tiny.document('She said " no " , and did n\'t stay ( sadly ) .')
    assert respace([split], Spacing())[0].text == 'She said "no", and didn\'t stay (sadly).'


def test_a_writers_stray_space_stays_since_it_may_be_the_marked_error():
    essay = words.from_text("a", "Dear Sir , I write to you. It rained, and I left. Thanks.")
    assert respace([essay], Spacing()) == [essay]


def test_the_query_is_respaced_too():
    (found,) = respace([typed_document("No.", "Is it good?")], SPLIT)
    assert (found.text, found.query) == ("no .", "is it good ?")


@given(
    some.text("abİß .,!?'\"()-\n日", min_size=1).filter(str.strip),
    some.builds(Spacing, **dict.fromkeys(vars(Spacing()), some.booleans())),
)
def test_respacing_keeps_every_word_in_its_place(text, spacing):
    document = words.from_text("a", text)
    (found,) = respace([document], spacing)
    expected = [word.lower() if spacing.lower_case else word for word in document.words]
    assert found.words == expected and found.sentences == document.sentences


@pytest.mark.parametrize("variant", ["compositional", "fresh-topk"])
def test_a_run_gives_one_verdict_however_new_text_is_spaced(workspace, encoders, variant):
    def with_stop(each):
        return tiny.document(f"{each.text} .", each.label, id=each.id)

    splits = {name: list(map(with_stop, split)) for name, split in tiny.planted().items()}
    tiny.add_planted(workspace, "split", splits)
    run = tiny.train(workspace, variant, encoders["roberta"], dataset="split", epochs=1)
    unadapted = replace(run, record=run.record.model_copy(update={"adaptation": Adaptation()}))
    typed, as_trained = typed_document("The film was long."), typed_document("the film was long .")
    found, expected = (Scorer(workspace).score([run], each)[0] for each in (typed, as_trained))
    assert run.record.adaptation.spacing == SPLIT
    assert found.probabilities == expected.probabilities and (found.scores == expected.scores).all()
    assert Scorer(workspace).score([unadapted], typed)[0].probabilities != found.probabilities


@pytest.mark.corpora
@pytest.mark.parametrize("name", [*THESIS_CORPORA, "sst2"])
def test_shipped_runs_read_their_own_corpus_unchanged(corpora, name):
    """So they reproduce the scores that they stored."""
    dataset = corpora.dataset(name)
    (spacing,) = {run.record.adaptation.spacing for run in corpora.runs.of(name)} - {None}
    assert spacing == Spacing.of(dataset.split("train").documents)
    for split in ("dev", "test"):
        documents = dataset.split(split).documents
        assert respace(documents, spacing) == list(documents)
