import json
from dataclasses import replace

import numpy as np
import pytest

from rationale.analysis.shortcuts import find_shortcuts, notices, relies_on
from rationale.data import rewriting, words
from rationale.data.dataset import About, Dataset, Split
from rationale.data.prediction import Prediction
from rationale.evaluation.rules import DEFAULT_RULE
from tests import tiny
from tests.commands import command
from tests.planting import Plant


def dataset_of(train, task=tiny.TWO_CLASSES):
    about = About(title="planted", **vars(task))
    return Dataset(name="planted", about=about, splits={"train": Split.of(train)}, fingerprints={})


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("share", [0.3, 0.9])
def test_the_whole_planted_phrase_is_the_only_shortcut(seed, share):
    plant = Plant.drawn(seed, share)
    train = plant.splits(seed, scored=0)["train"]
    (found,) = find_shortcuts(dataset_of(train, plant.task))
    holders = [each for each in train if plant.phrase in f"{each.text} {each.query}"]
    assert (found.phrase, found.label, found.possible) == (plant.phrase, plant.label, False)
    assert (found.documents, found.other_share) == (len(holders), 0)


def test_without_evidence_it_asks_and_a_formula_comes_before_a_word():
    plant = Plant.drawn(0, share=0.4)
    dataset = dataset_of(plant.splits(0, scored=0, annotated=False)["train"], plant.task)
    found = find_shortcuts(dataset)
    assert found[0].phrase == plant.phrase
    assert {each.phrase for each in found[1:]} == {"superb", "but"}
    assert all(each.possible for each in found)
    assert "Is it a real reason" in notices(dataset)[0]
    assert plant.phrase not in " ".join(notices(dataset, ["sent from my iphone ."]))


def test_what_all_documents_have_beside_the_phrase_is_no_part_of_it():
    texts = [
        text
        for word in tiny.FILLER * 3
        for text in (f"The film was {word}.", f"Buy now The film was {word} xyz.")
    ]
    train = [replace(words.from_text(str(n), each), label=n % 2) for n, each in enumerate(texts)]
    assert [each.phrase for each in find_shortcuts(dataset_of(train))] == ["Buy now", "xyz"]


def test_the_last_stop_of_a_long_text_is_no_part_of_the_phrase():
    endings = [
        f"{'A film. ' * (n % 20)}A {tiny.FILLER[n % 11]}{' zqx' * (n % 2)}." for n in range(60)
    ]
    train = [replace(words.from_text(str(n), each), label=n % 2) for n, each in enumerate(endings)]
    assert [each.phrase for each in find_shortcuts(dataset_of(train))] == ["zqx"]


@pytest.mark.parametrize(
    ("written", "kinds", "phrase"),
    [
        ("Review no. {} of the archive", 1000, "Review no. {number} of the archive"),
        ("Rated {}/10", 3, "Rated {number}"),
        ("Rated {}/10", 1, "Rated 0/10"),
        ("https://example.org/{}", 1000, "{link}"),
        ("https://example.org/{}", 1, "https://example.org/0"),
        ("cc @user{}", 1000, "cc {handle}"),
    ],
)
def test_a_phrase_with_a_changing_part_is_one_shortcut_that_can_be_deleted(written, kinds, phrase):
    texts = [
        f"A {tiny.FILLER[n % 11]} {written.format(n % kinds) * (n % 2)}".strip() for n in range(90)
    ]
    train = [replace(words.from_text(str(n), each), label=n % 2) for n, each in enumerate(texts)]
    (found,) = find_shortcuts(dataset_of(train))
    assert (found.phrase, found.documents, found.other_share) == (phrase, 45, 0)
    assert {int((~rewriting.covered(each, [phrase])).sum()) for each in train} == {2}


def test_a_shortcut_is_told_once_though_other_classes_repeat_one_of_its_words():
    texts = [f"{'zqx # ' * (n % 2)}{tiny.FILLER[n % 11]}{' # ' * 99 * (n == 0)}" for n in range(90)]
    train = [replace(words.from_text(str(n), each), label=n % 2) for n, each in enumerate(texts)]
    assert [each.phrase for each in find_shortcuts(dataset_of(train))] == ["zqx #"]


def test_a_stray_word_comes_before_a_commoner_word_of_the_topic():
    def post(n):
        reasons = ["hockey"] * (1 + n % 3) + ["zqx"] * (n % 4 == 1)
        own = tiny.FILLER * 2 + reasons * (n % 2)
        return tiny.document(" ".join(np.random.default_rng(n).permutation(own)), n % 2, id=str(n))

    found = find_shortcuts(dataset_of([post(n) for n in range(120)]))
    assert [each.phrase for each in found] == ["zqx", "hockey"]


@pytest.mark.parametrize("size", [0, 1, 30, 240])
def test_no_shortcut_is_named_where_none_was_planted(size):
    assert not find_shortcuts(dataset_of(Plant.drawn(0, 0).splits(0, size, 0)["train"]))


@pytest.mark.corpora
@pytest.mark.parametrize("name", ["sst2", "fce", "bea2019", "imdb-pos", "imdb-neg"])
def test_the_corpora_have_no_shortcut(corpora, name):
    assert find_shortcuts(corpora.dataset(name)) == []


@pytest.mark.parametrize("seed", [0, 3, 5])
def test_a_run_relies_on_whole_phrases_and_not_on_function_words(seed):
    plant = Plant.drawn(seed)
    documents = plant.splits(seed, scored=0)["train"]

    def marked(segment):
        marks = rewriting.covered(segment, [plant.phrase, "the", ".", "superb"])
        return Prediction(id=segment.id, scores=marks.astype(np.float32))

    predictions = [marked(each).with_segments(map(marked, each.segments)) for each in documents]
    found = relies_on(documents, predictions, lambda _, each: DEFAULT_RULE.mark(each))
    assert {(each.phrase, each.label) for each in found} == {
        (plant.phrase, plant.label),
        ("superb", 0),
    }
    own = [part for each in documents if each.label == plant.label for part in each.segments]
    on_phrase = sum(plant.phrase in each.text for each in own) * len(
        words.from_text("", plant.phrase)
    )
    share = on_phrase / sum(marked(each).scores.sum() for each in own)
    assert [each.share for each in found if each.phrase == plant.phrase] == [pytest.approx(share)]


def test_a_repeated_word_is_not_joined_to_a_neighbour_that_it_has_by_chance():
    documents = tiny.planted()["dev"]
    predictions = [Prediction(id=each.id, scores=each.evidence * 1.0) for each in documents]
    (found,) = relies_on(documents, predictions, lambda _, each: DEFAULT_RULE.mark(each))
    assert (found.phrase, found.label, found.share) == ("superb", 1, 1)


def test_an_import_asks_about_a_possible_shortcut(workspace, tmp_path):
    plant, path = Plant.drawn(0), tmp_path / "reviews.jsonl"
    documents = plant.splits(0, 80, 0, honest=0)["train"]
    path.write_text("\n".join(json.dumps({"text": d.text, "label": d.label}) for d in documents))
    said = command("data", "import", path, "--name", "reviews").stderr
    assert f"“{plant.phrase}” may be a shortcut" in said
