"""FCE: exam scripts, weak against strong, with the examiners' edits as evidence."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rationale.data.corpora import essays
from rationale.data.corpora.corpus import Corpus, Splits
from rationale.data.dataset import About
from rationale.data.document import SPLITS, Document
from rationale.errors import RationaleError

_ARCHIVE = "fce_v2.1.bea19.tar.gz"
# The thesis writes these bounds as inclusive, but only strict ones give its counts.
_BEGINNER_BELOW = 26
_ADVANCED_ABOVE = 30
_TASK = "Exam scripts by learners of English. The evidence is their language errors."


def _read(folder: Path) -> Splits:
    return {split: list(_scripts(folder / _ARCHIVE, split)) for split in SPLITS}


def _scripts(archive: Path, split: str) -> Iterator[Document]:
    scripts = defaultdict(list)
    for answer in essays.read_answers(archive, f"fce/json/fce.{split}.json"):
        scripts[answer.id].append(answer)
    for answers in scripts.values():
        fields = answers[0].fields
        if not str(fields.get("script-s")).isdecimal():
            raise RationaleError(
                f"{answers[0].place}: script-s is not a whole number. Fetch the archive again."
            )
        score = int(fields["script-s"])
        if score < _BEGINNER_BELOW or score > _ADVANCED_ABOVE:
            known = {key: fields[key] for key in ("l1", "age") if fields.get(key)}
            yield essays.join(answers, int(score < _BEGINNER_BELOW), {**known, "score": score})


FCE = Corpus(
    name="fce",
    about=About(
        title="FCE",
        description=_TASK,
        prompt=_TASK,
        classes=("advanced", "beginner"),
        evidence_classes=(0, 1),
        preset="errors",
        credit="Yannakoudakis, Briscoe and Medlock 2011",
        licence=essays.LICENCE,
        restricted=True,
    ),
    files={_ARCHIVE: essays.PUBLISHER + _ARCHIVE},
    read=_read,
    counts={"train": 722, "dev": 51, "test": 66},
)
