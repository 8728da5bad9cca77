import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rationale
from rationale.data import words
from rationale.data.dataset import Split
from rationale.data.scores import answers, predictions
from rationale.data.scores.answers import Answer
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings
from rationale.data.task import Task
from tests import tiny

REVIEW = words.from_text(
    "a", "The party was a “wonderfully warm” affair. It isn't dull, and the cast is warm too."
)
DRAFT = '{"label": "negative", "quotes": ["dull"]}'
FINAL = '{"label": "positive", "quotes": ["warm", "the cast"]}'


def predict(*given, document=REVIEW):
    findings = Findings()
    return answers.predict(document, given, Classes(Task()), findings), findings.counts


def marked(*quotes, document=REVIEW):
    found, _ = predict(Answer(quotes=quotes), document=document)
    return " ".join(word for word, score in zip(document.words, found.scores, strict=True) if score)


@pytest.mark.parametrize(
    ("quote", "expected"),
    [
        ("the cast", "the cast"),
        ("THE  PARTY\nwas", "The party was"),
        ('a "wonderfully warm" affair', "a “ wonderfully warm ” affair"),
        ("is n’t dull", "is n't dull"),
        ("'the cast is warm.'", "the cast is warm"),
        ("The party ... affair", "The party affair"),
        ("a wonderfuly warm afair", "a “ wonderfully warm ” affair"),
        ("It isn't dull and the cast", "It is n't dull , and the cast"),
        ("art", ""),
        ("a cold and dreary affair", ""),
        ("The party ... was a flop", ""),
    ],
)
def test_a_quote_is_found_exactly_or_loosely_or_nearly_or_not_at_all(quote, expected):
    assert marked(quote) == expected


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("The results have not been published yet", "results have been published"),
        ("The results have been published yet", "results have not been published"),
        ("The bridge was opened to traffic in 1962", "bridge was opened to traffic in 1985"),
        ("The bridge carries 1200000 cars a year", "bridge carries 1200001 cars a year"),
        ("The temperature fell to -5 overnight", "temperature fell to 5 overnight"),
        ("The committee is unlikely to approve it", "The committee is likely to approve it"),
        ("This is an atypical case of the disease", "This is an typical case of the disease"),
        ("Prices will increase over the winter", "Prices will decrease over the winter"),
        ("The audience can't follow the story", "The audience can follow the story"),
        ("The sequel is not worth watching", "The sequel is now worth watching"),
        ("The film leaves a bitter taste behind", "The film leaves a better taste behind"),
        ("这部电影真的不是很好看的作品", "这部电影真的是很好看的作品"),
    ],
)
def test_a_quote_with_a_word_added_dropped_or_changed_marks_nothing(text, quote):
    assert marked(quote, document=words.from_text("a", text)) == ""


def test_another_spelling_is_forgiven():
    document = words.from_text("a", "I definately recieved the colour that the goverment realised")
    quote = "definitely received the color that the government realized"
    assert marked(quote, document=document) == document.text.removeprefix("I ")


def test_a_repeated_quote_takes_its_next_occurrence():
    assert (marked("warm"), marked("warm", "warm")) == ("warm", "warm warm")


def test_quotes_are_found_in_text_without_spaces_and_in_the_query():
    assert marked("很好看", document=words.from_text("a", "这部电影很好看。")) == "很 好 看"
    pair = replace(REVIEW, query_part=words.from_text("a", "Was it cold?"))
    found, _ = predict(Answer(quotes=["cold"]), document=pair)
    assert (found.query_scores.tolist(), found.scores.any()) == ([0, 0, 1, 0], False)


@given(st.sampled_from(sorted(tiny.AWKWARD)), st.data())
def test_any_run_of_words_is_found_where_it_stands(id, data):
    document = words.from_text(id, tiny.AWKWARD[id] if tiny.AWKWARD[id].strip() else "empty")
    first = data.draw(st.integers(0, len(document) - 1))
    last = data.draw(st.integers(first, min(first + 8, len(document) - 1)))
    quote = document.text[document.word_starts[first] : document.word_ends[last]]
    found, counts = predict(Answer(quotes=[quote]), document=document)
    assert not counts["quotes_not_found"] and not counts["quotes_approximate"]
    assert counts["quotes_ambiguous"] or found.scores[first : last + 1].all()


@pytest.mark.parametrize(
    "text",
    [
        '{"label": "positive", "quotes": ["warm", "the cast"]}',
        'Sure!\n```json\n{"Label": "Positive.", "Quotes": ["warm", "the cast"]}\n```\nAny more?',
        "<think>Is it {negative}? [1]</think>{'label': 'pos', 'evidence': ['warm', 'the cast']}",
        'Label: positive\n[{"rationales": "warm"}, {"rationales": "the cast"}]',
        "**Label:** positive\n**Quotes:**\n1. warm\n2. the cast",
        'Label: positive\nQuotes:\n\n- warm\n\n- "the cast" (praise)\n\nThat is all.\n- Bye',
        'Label: positive\nQuotes:\n"warm"\n\n"the cast"\n\nI left out "dull".',
        "Rationale:\n- It is kind.\nQuotes:\n- warm\n- the cast\nLabel: positive",
        '{"label": "positive", "rationale": "It is kind.", "evidence": ["warm", "the cast"]}',
        f"At first: {DRAFT}\nBut no. {FINAL}",
        f"{DRAFT} {FINAL}".replace('"', "'"),
        f'{DRAFT[:-4]}\n{FINAL} I left out ["dull"].',
        f"{DRAFT}\nLabel: positive\nEvidence:\n- warm\n- the cast",
        f"Label: negative\nQuotes:\n- dull\n\nFinal answer: {FINAL}",
        f'{DRAFT} <answer>{{"result": {FINAL}}}</answer>',
        f"{FINAL}\nAnswer: POS",
        f"{FINAL}\nAnswer: The review is kind.",
        f"{FINAL}\nRationale:\n- It is kind.",
        f"{'[1] {a} ' * 30}{DRAFT} {FINAL}",
        f'[THINK]{DRAFT}[/THINK]Label: positive\n["warm", "the cast"]',
    ],
)
def test_answers_are_read_in_the_shapes_that_models_write(text):
    answer = answers.parse(text)
    assert (Classes(Task()).find(answer.label), answer.quotes) == (1, ["warm", "the cast"])


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("", None),
        ("I cannot help with that.", None),
        ('It is "warm", I think.', None),
        ('{"quotes": ["warm", "th', None),
        ('{"quotes": [{"quote": "warm"}, {"quote": "th', None),
        (f"{DRAFT} No: {FINAL[:-9]}", None),
        (f'{DRAFT} No: {{"label": "positive", "quotes": null}}', 1),
        (f"{DRAFT}\nOn reflection:\nLabel: positive", 1),
        (f"<thinking>{DRAFT}", None),
        (f"<|channel|>analysis<|message|>{DRAFT}", None),
        ('{"label": "positive", "rationale": "The writer liked the party."}', 1),
        ('Label: positive\nRationale: The writer calls it "warm", so it is praise.', 1),
    ],
)
def test_prose_drafts_and_broken_answers_give_no_scores(text, label):
    found, counts = predict(answers.parse(text))
    assert (found.scores, found.label) == (None, label)
    assert counts["answers_unreadable"] == len(found.remarks) == 1 and not counts["quotes"]


def test_a_rationale_that_is_in_the_text_is_a_quote_and_an_empty_list_is_an_answer():
    assert predict(answers.parse('{"rationale": "the cast"}'))[0].scores.sum() == 2
    assert predict(answers.parse('{"quotes": []}'))[0].scores.sum() == 0


@given(st.text("[]{}\",:'\\ \nabel quotes<think>/1", max_size=60))
def test_no_answer_raises(text):
    scores = predict(answers.parse(text))[0].scores
    assert scores is None or len(scores) == len(REVIEW)


def test_samples_grade_the_scores_and_the_classes():
    found, _ = predict(
        Answer(label="positive", quotes=["party", "cast"]),
        Answer(label="positive", quotes=["party"]),
        Answer(label="negative", quotes=[]),
        Answer(text="No."),
    )
    scores = dict(zip(REVIEW.words, found.scores.tolist(), strict=True))
    assert (scores["party"], scores["cast"], scores["dull"]) == pytest.approx((2 / 3, 1 / 3, 0))
    assert found.probabilities == pytest.approx((1 / 3, 2 / 3))


def test_one_made_up_label_is_reported_and_another_set_of_labels_is_refused():
    split = Split.of([replace(REVIEW, id=id) for id in "abc"])

    def read(*labels):
        rows = [("f", {"label": each, "quotes": ["warm"]}) for each in labels]
        return predictions.read(rows, split, Classes(Task()), findings)

    findings = Findings()
    assert [each.probability for each in read("positive", "unsure", "negative")] == [1, None, 0]
    assert findings.counts["documents_without_class"] == 1
    with pytest.raises(rationale.RationaleError, match="“bad” is none of the classes"):
        read("positive", "bad", "bad")


@pytest.mark.corpora
def test_llama_3s_answers_stand_beside_peoples_evidence_in_five_lines(corpora):
    found = sorted(Path(os.environ["RATIONALE_CORPORA"]).glob("sst-self-explanations/*.jsonl.gz"))
    if not found:
        pytest.skip("Llama 3's answers may not be passed on, and are not beside the corpora.")
    path, workspace = found[0], corpora
    with pytest.warns(UserWarning) as warned:
        columns = {"text_column": "content", "label_column": "true_label"}
        columns |= {"evidence_column": "gold_label_rationales"}
        dataset = rationale.import_dataset(workspace, path, name="sst", split="test", **columns)
        run = rationale.add_scores(workspace, dataset="sst", split="test", scores=path)
        shown = rationale.show(dataset, run, split="test")
    said = " ".join(str(each.message) for each in warned)
    assert "11 of 263 answers were refusals" in said and "Beautifully" in shown.html
    missing = [
        remark
        for each in run.predictions("test").values()
        for remark in each.remarks
        if "not in the text" in remark
    ]
    assert missing and " of 1,031 quotes are not in their text" in said
    assert len(run.outcomes("test")) == 263 and 0.4 < run.metrics("test")["token_recall"] < 0.9
