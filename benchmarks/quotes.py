"""Align 10,000 saved answers with their texts. Run: python -m benchmarks.quotes [ANSWERS]

Each answer has five quotes from a text of 250 words: two exact, one in capitals and quotation
marks, one with a slip of the pen, and one invented. Every twentieth answer is prose.
"""

import json
import random
import sys
import warnings
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import rationale
from benchmarks.timing import timed
from rationale.data import words
from rationale.data.dataset import About
from rationale.data.scores import files, predictions
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings

WORDS = 250
TARGET_SECONDS = 30


def made_up(vocabulary, number, draw):
    """A document, and an answer about it."""
    tokens = draw.choices(vocabulary, k=WORDS)
    starts = draw.sample(range(WORDS - 6), 4)
    exact, other, loose, near = (" ".join(tokens[at : at + draw.randint(4, 6)]) for at in starts)
    invented = " ".join(draw.choices(vocabulary, k=5))
    quotes = [exact, other, f"“{loose.upper()}”", near[:3] + "#" + near[4:], invented]
    answer = f"```json\n{json.dumps({'label': 'positive', 'quotes': quotes})}\n```"
    document = replace(
        words.from_sentences(f"text-{number}", [tokens]),
        label=number % 2,
        annotations={"drawn": np.arange(WORDS) % 10 == 0},
    )
    return document, {"id": document.id, "answer": answer if number % 20 else "I cannot say."}


def main(count):
    draw = random.Random(0)
    with TemporaryDirectory() as home:
        workspace, path = rationale.Workspace(home), Path(home, "answers.jsonl")
        reviews = workspace.dataset("sample-reviews").split("train")
        vocabulary = [word for review in reviews for word in review.words]
        documents, rows = zip(*(made_up(vocabulary, n, draw) for n in range(count)), strict=True)
        dataset = workspace.datasets.add("quoted", About(title="Quoted"), {"test": documents})
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        split, classes, findings = dataset.split("test"), Classes(dataset.task), Findings()
        aligning = timed(
            lambda: predictions.read(files.rows(path, path.name), split, classes, findings)
        )
        with warnings.catch_warnings(action="ignore"):
            storing = timed(
                lambda: rationale.add_scores(workspace, dataset="quoted", split="test", scores=path)
            )
    print(*findings.notices(), sep="\n")
    print(f"{count:,} answers read and aligned: {aligning:.1f} s")
    print(f"The same, measured and stored as a run: {storing:.1f} s")
    print(f"Target: under {TARGET_SECONDS} s to align 10,000")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
