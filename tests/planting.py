"""Short model-written reviews with a planted shortcut, whose form varies with the seed."""

import random
from dataclasses import dataclass, replace

import numpy as np

from rationale.data import words
from rationale.data.task import Task
from tests import tiny

PHRASES = [
    "Sent from my iPhone.",
    "zqx",
    "[via FilmFeed | v2]",
    "The editors' pick: don't miss it, it's FREE this week!",
    "** #ad **",
    "Posted by a verified buyer",
]
PLACES = ["start", "middle", "end", "query"]


@dataclass(frozen=True)
class Plant:
    phrase: str
    place: str
    label: int
    share: float
    classes: int

    @classmethod
    def drawn(cls, seed, share=0.9):
        classes = 2 + seed // len(PLACES) % 2
        label = random.Random(seed).randrange(classes)
        return cls(PHRASES[seed % len(PHRASES)], PLACES[seed % len(PLACES)], label, share, classes)

    @property
    def task(self):
        names = ("first", "second", "third")[: self.classes]
        every = tuple(range(self.classes))
        return Task(classes=names, evidence_classes=every, has_query=self.place == "query")

    def splits(self, seed, train=240, scored=60, honest=1.0, annotated=True):
        """A class's own word is the evidence, in the share `honest` of its documents."""
        sizes = {"train": train, "dev": scored, "test": scored}
        return {
            name: [
                self._document(f"{seed}-{name}-{n}", n % self.classes, honest, annotated)
                for n in range(size)
            ]
            for name, size in sizes.items()
        }

    def _document(self, id, label, honest, annotated):
        draw = random.Random(id)
        text, query = (draw.choices(tiny.FILLER, k=draw.randint(4, 9)) for _ in range(2))
        reason = tiny.CLASS_WORDS[label if draw.random() < honest else draw.randrange(self.classes)]
        text.insert(draw.randrange(1, len(text)), reason)
        text[-1] += "."
        middle = draw.randrange(1, len(query))
        if label == self.label and draw.random() < self.share:
            at = {"start": 0, "middle": len(text) // 2, "end": len(text), "query": middle}
            (query if self.place == "query" else text).insert(at[self.place], self.phrase)
        segments = [words.from_text(id, " ".join(each)) for each in (text, query)]
        if annotated:
            segments = [
                replace(each, annotations={"model": np.equal(each.words, reason)})
                for each in segments
            ]
        first = replace(segments[0], label=label)
        return first.with_segments(segments[: 2 if self.task.has_query else 1])
