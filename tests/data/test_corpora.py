"""The small archives here are model-written, in the publishers' layouts."""

import io
import json
import os
import re
import tarfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from sklearn.datasets._twenty_newsgroups import strip_newsgroup_footer, strip_newsgroup_quoting

import rationale
from rationale.data.corpora import CORPORA, imdb, newsgroups
from rationale.data.corpora.fetch import fetch, folder_at_hand
from rationale.data.dataset import Split
from rationale.data.document import SPLITS
from rationale.data.statistics import Statistics
from rationale.errors import RationaleError
from rationale.models.presets import PRESETS
from rationale.workspace.workspace import Workspace

ARCHIVE = "fce_v2.1.bea19.tar.gz"


def answer(id, score, text="Fine.", edits=()):
    return json.dumps(
        {"id": id, "script-s": score, "l1": "pl", "text": text, "edits": [[0, edits]]}
    )


SCRIPTS = [
    answer("weak", "25", "I go shop.", [[5, 5, "to the", "MT"]]),
    answer("weak", "25", "It were fun.", [[3, 7, None, "AGV"]]),
    answer("lower bound", "26"),
    answer("upper bound", "30"),
    answer("strong", "31"),
]


def write_fce(folder, lines=SCRIPTS):
    folder.mkdir(exist_ok=True)
    with tarfile.open(folder / ARCHIVE, "w:gz") as archive:
        for name in ["fce/m2/extra.m2", *(f"fce/json/fce.{split}.json" for split in SPLITS)]:
            content, entry = "\n".join(lines).encode(), tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


@pytest.fixture
def published(tmp_path, monkeypatch):
    """FCE, as published by a server on this machine."""
    monkeypatch.delenv("RATIONALE_CORPORA", raising=False)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        files = {ARCHIVE: f"http://127.0.0.1:{server.server_port}/{ARCHIVE}"}
        yield replace(CORPORA["fce"], files=files, counts=dict.fromkeys(SPLITS, 2))
        server.shutdown()


def test_fce_is_downloaded_with_progress_and_built_as_the_thesis_builds_it(published, tmp_path):
    write_fce(tmp_path / "site")
    reports = []
    weak, strong = fetch(published, tmp_path / "downloads", lambda *r: reports.append(r))["dev"]
    size = (tmp_path / "site" / ARCHIVE).stat().st_size
    assert (f"Downloading {ARCHIVE}", size, size) in reports
    assert (weak.label, strong.label) == (1, 0)
    assert (weak.text, weak.metadata) == ("I go shop.\n\nIt were fun.", {"l1": "pl", "score": 25})
    assert np.array(weak.words)[weak.evidence].tolist() == ["shop", "were"]
    assert [(span.type, span.correction) for span in weak.spans] == [
        ("MT", "to the"),
        ("AGV", None),
    ]


def test_a_failed_download_says_which_file_to_put_where(published, tmp_path):
    with pytest.raises(RationaleError, match=f"save it as {tmp_path / 'downloads' / ARCHIVE}"):
        fetch(published, tmp_path / "downloads")
    assert not list((tmp_path / "downloads").iterdir())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([*SCRIPTS, '{"id": "cut'], "fce.train.json, line 6: not an answer"),
        ([answer("a", "20", "Hi", [[1, 9, "", "S"]])], "line 1: the edit at 1-9 lies outside"),
        ([answer("a", "high")], "line 1: script-s is not a whole number"),
        (SCRIPTS[:2], "should have 2 train documents, but the files in .* give 1"),
    ],
)
def test_a_faulty_archive_is_named_with_its_line(published, tmp_path, monkeypatch, lines, message):
    write_fce(tmp_path / "own", lines)
    monkeypatch.setenv("RATIONALE_CORPORA", str(tmp_path / "own"))
    with pytest.raises(RationaleError, match=message):
        fetch(published, tmp_path / "downloads")


def write_reviews(folder, blocks="0 1 1 0 0\n1 0\n-1\n", encoding="utf-8", newline="\n"):
    reviews = "1\ta <POS> fine film </POS> . yes\n0\t<NEG> dull </NEG> .\n1\tunmarked\n"
    (folder / "movie_reviews_only_rats").mkdir()
    for split in SPLITS:
        for suffix, text in (("txt", reviews), ("txt.block", blocks)):
            path = folder / "movie_reviews_only_rats" / f"{split}.{suffix}"
            path.write_text(text, encoding=encoding, newline=newline)


@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_each_imdb_dataset_keeps_one_sentiments_evidence(tmp_path, saved):
    write_reviews(tmp_path, **saved)
    found = {
        name: [
            (d.label, d.evidence.nonzero()[0].tolist()) for d in CORPORA[name].read(tmp_path)["dev"]
        ]
        for name in ("imdb-pos", "imdb-neg")
    }
    assert found == {"imdb-pos": [(1, [1, 2]), (0, [])], "imdb-neg": [(0, []), (1, [0])]}
    assert CORPORA["imdb-pos"].read(tmp_path)["dev"][0].sentence_starts.tolist() == [0, 4]


def test_labels_that_do_not_match_the_words_are_named(tmp_path):
    write_reviews(tmp_path, "0 1 1 0 0\n1\n-1\n")
    with pytest.raises(RationaleError, match=r"train.txt.block, line 2: 2 words need"):
        CORPORA["imdb-pos"].read(tmp_path)


@pytest.mark.parametrize("name", ["sample-reviews", "sample-essays", "sample-claims"])
def test_the_stored_sample_is_what_its_source_gives(tmp_path, name):
    stored = Workspace(tmp_path).datasets.open(name)
    assert stored.about == CORPORA[name].about and "model-labelled" in stored.about.description
    for split, documents in fetch(CORPORA[name], tmp_path).items():
        rows = [{"query": None} | row for row in stored.split(split).table.to_pylist()]
        assert rows == Split.of(documents).table.to_pylist()
        assert Statistics.of(documents).long_documents >= 2 or stored.about.has_query


@pytest.mark.corpora
@pytest.mark.parametrize(
    ("name", "documents", "positive", "evidence"),
    [
        ("fce", [722, 51, 66], [374, 25, 39], [0.135, 0.136, 0.159]),
        ("bea2019", [1600, 400, 200], [1040, 260, 130], [0.131, 0.133, 0.130]),
    ],
)
def test_the_essays_have_their_known_counts(corpora, name, documents, positive, evidence):
    found = [Statistics.of(corpora.dataset(name).split(split).documents) for split in SPLITS]
    assert [each.documents for each in found] == documents
    assert [each.positive for each in found] == positive
    assert [round(each.evidence_share, 3) for each in found] == evidence


@pytest.mark.corpora
def test_the_two_imdb_datasets_share_their_words_and_divide_the_evidence(corpora):
    positive, negative = (corpora.dataset(name) for name in ("imdb-pos", "imdb-neg"))
    for split, share in zip(SPLITS, (0.085, 0.084, 0.077), strict=True):
        assert positive.fingerprints[split].words == negative.fingerprints[split].words
        shares = [
            Statistics.of(each.split(split).documents).evidence_share
            for each in (positive, negative)
        ]
        assert round(sum(shares), 3) == share


@pytest.mark.corpora
def test_eraser_movies_has_evidence_in_both_classes(corpora):
    found = [Statistics.of(corpora.dataset("eraser-movies").split(split)) for split in SPLITS]
    assert [round(each.evidence_share, 2) for each in found] == [0.09, 0.07, 0.30]
    assert all(each.evidence_share_negative and each.evidence_share_positive for each in found)


@pytest.mark.corpora
def test_newsgroup_posts_have_lost_their_headers(corpora):
    dataset = corpora.dataset("20ng")
    assert not dataset.annotators
    with_header = [each for each in dataset.split("test") if "\nSubject: " in each.text[:200]]
    assert len(with_header) < 8  # a few posts quote one


def test_unquoted_posts_keep_what_scikit_learn_keeps():
    draw = np.random.default_rng(0)
    lines = ["", " ", "--", "- -", "We won.", "> Who won?", "| Who?", "Kim writes:", "In article 4"]
    for _ in range(500):
        post = "\n".join(draw.choice(lines, draw.integers(1, 9)))
        wanted = strip_newsgroup_quoting(strip_newsgroup_footer(post))
        assert newsgroups.own_words(post) == wanted


def test_imdb_leaves_out_the_edited_reviews_and_its_unlabelled_part(tmp_path):
    reviews = {
        "train/pos/1_9": 'A "fine"<br /><br />film.',
        "train/neg/2_1": "Dull.",
        "train/unsup/3_0": "Any.",
        "test/pos/1_8": "Warm<br />one.",
    }
    with tarfile.open(tmp_path / "aclImdb_v1.tar.gz", "w:gz") as archive:
        for name, text in reviews.items():
            entry = tarfile.TarInfo(f"aclImdb/{name}.txt")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    pair = 'Positive\t"A ""fine"" film."\t7\nNegative\tA poor film.\t7\n'
    (tmp_path / "test_paired.tsv").write_text(f"Sentiment\tText\tbatch_id\n{pair}")
    assert imdb.texts(tmp_path) == {
        "train": {"train-neg-2": (0, "Dull.")},
        "test": {"test-pos-1": (1, "Warm\none.")},
    }
    edited = CORPORA["imdb-edited"].read(tmp_path)["test"]
    assert [(each.id, each.label) for each in edited] == [("pair-7-a", 1), ("pair-7-b", 0)]


@pytest.mark.parametrize("name", [name for name in CORPORA if not name.startswith("sample-")])
def test_every_corpus_comes_over_https_with_its_credit_terms_and_bibtex(name):
    corpus = CORPORA[name]
    assert corpus.files and all(each.startswith("https://") for each in corpus.files.values())
    assert corpus.about.licence and corpus.about.preset in ("", *PRESETS)
    for author, year in re.findall(r"(?:^|; |by )([A-Z]\w+)[^;]*? (\d{4})", corpus.about.credit):
        assert re.search(rf"author = \{{{author},[^@]*year = \{{{year}\}}", corpus.bibtex)
    assert corpus.bibtex.startswith("@") and corpus.bibtex.count("{") == corpus.bibtex.count("}")


@pytest.fixture
def counted(corpora):
    """Gives a corpus' splits, with the words and the evidence words of each document."""

    def count(name):
        if folder_at_hand(CORPORA[name]) is None:
            pytest.skip(f"The files of {name} are not in RATIONALE_CORPORA.")
        splits = corpora.dataset(name).splits
        return [
            (split, [marked for _, marked in split.sizes()]) for split in splits.values() if split
        ]

    return count


@pytest.mark.corpora
def test_hatexplain_has_its_known_counts(counted):
    found = counted("hatexplain")[-2:]
    assert [np.bincount(split.labels).tolist() for split, _ in found] == [
        [781, 548, 593],
        [782, 548, 594],
    ]
    assert [np.count_nonzero(marked) for _, marked in found] == [1141, 1142]
    assert CORPORA["hatexplain"].about.content_warning


@pytest.mark.corpora
def test_toxic_spans_has_its_known_counts(counted):
    found = counted("toxic-spans")
    assert [len(split) for split, _ in found] == [7939, 690, 2000]
    assert [np.count_nonzero(marked) for _, marked in found] == [7454, 647, 1606]
    assert [sum(split.labels) for split, _ in found] == [7454, 647, 1606]


@pytest.mark.corpora
@pytest.mark.parametrize(
    ("name", "sentences", "marked"),
    [("multiged-de", [19_239, 2503], [46_220, 6063]), ("multiged-it", [6394, 758], [12_189, 1211])],
)
def test_multiged_has_its_known_counts(counted, name, sentences, marked):
    found = counted(name)
    assert [len(split) for split, _ in found] == sentences
    assert [sum(each) for _, each in found] == marked
    assert not any('\\"' in text for text in found[1][0].table["text"].to_pylist())


@pytest.mark.corpora
def test_the_esnli_excerpt_has_thirty_pairs_a_class_with_evidence_in_both_sentences(counted):
    pairs = [pair for split, _ in counted("e-snli") for pair in split]
    if len(pairs) > 90:
        pytest.skip("RATIONALE_CORPORA holds the whole of e-SNLI, which its own counts check.")
    assert np.bincount([pair.label for pair in pairs]).tolist() == [30, 30, 30]
    assert not any("*" in pair.text + pair.query for pair in pairs)
    assert sum(pair.evidence.any() for pair in pairs) == 89  # one hypothesis has no starred word
    assert all(pair.query_evidence.any() for pair in pairs if pair.label != 1)


@pytest.mark.corpora
def test_the_tweets_import_with_their_known_counts(corpora):
    path = Path(os.environ["RATIONALE_CORPORA"], "tweet-sentiment", "train.csv.gz")
    if not path.is_file():
        pytest.skip("The tweets are not in RATIONALE_CORPORA.")
    with pytest.warns(UserWarning) as warned:
        dataset = rationale.import_dataset(
            corpora, path, name="tweets", split="train", repeated="first"
        )
    split = dataset.split("train")
    counts = dict(zip(dataset.classes, np.bincount(split.labels).tolist(), strict=True))
    assert counts == {"neutral": 11_118 - 1, "positive": 8582, "negative": 7781}  # one is empty
    assert any("empty" in str(each.message) for each in warned)
    assert all(marked for _, marked in split.sizes())


def test_the_whole_of_esnli_is_read_with_each_annotators_stars(tmp_path):
    (tmp_path / "e-snli").mkdir()
    header = "pairID,gold_label,Sentence1,Sentence2,Sentence1_marked_1,Sentence2_marked_1"
    row = "7,contradiction,A dog naps.,A dog runs fast.,A dog *naps.*,A dog *runs* fast."
    for name in ("train_1", "train_2", "dev", "test"):
        more = ("", "") if "train" in name else (",Sentence2_marked_2", ",A dog *runs* *fast.*")
        (tmp_path / "e-snli" / f"esnli_{name}.csv").write_text(f"{header}{more[0]}\n{row}{more[1]}")
    splits = CORPORA["e-snli"].read(tmp_path)
    (pair,) = splits["dev"]
    assert splits["train"].ids == ["7", "7-2"] and (pair.label, pair.query) == (2, "A dog naps.")
    assert pair.query_evidence.tolist() == [0, 0, 1, 0]
    assert [each.nonzero()[0].tolist() for each in pair.annotations.values()] == [[2], [2, 3]]
