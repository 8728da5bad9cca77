"""BEA 2019 (Write & Improve): level A against level C essays, with edits as evidence."""

from pathlib import Path

from rationale.data.corpora import essays
from rationale.data.corpora.corpus import Corpus, Splits
from rationale.data.dataset import About
from rationale.data.document import Document
from rationale.data.sampling import shuffled

_ARCHIVE = "wi+locness_v2.1.bea19.tar.gz"
_LABELS = {"A": 1, "C": 0}
_TASK = "Essays by learners at levels A and C. The evidence is their language errors."


def _read(folder: Path) -> Splits:
    splits: dict[str, list[Document]] = {"train": [], "dev": [], "test": []}
    for level in _LABELS:
        official = shuffled(_essays(folder, level, "train"))
        fifth = len(official) // 5
        splits["dev"] += official[:fifth]
        splits["train"] += official[fifth:]
        splits["test"] += _essays(folder, level, "dev")
    return {name: sorted(split, key=lambda essay: essay.id) for name, split in splits.items()}


def _essays(folder: Path, level: str, part: str) -> list[Document]:
    answers = essays.read_answers(folder / _ARCHIVE, f"wi+locness/json/{level}.{part}.json")
    return [
        essays.join([answer], _LABELS[level], {"level": answer.fields.get("cefr", level)})
        for answer in answers
    ]


BEA_2019 = Corpus(
    name="bea2019",
    about=About(
        title="BEA 2019",
        description=_TASK,
        prompt=_TASK,
        classes=("advanced", "beginner"),
        evidence_classes=(0, 1),
        preset="errors",
        credit="Bryant, Felice, Andersen and Briscoe 2019",
        licence=essays.LICENCE,
        restricted=True,
    ),
    files={_ARCHIVE: essays.PUBLISHER + _ARCHIVE},
    read=_read,
    counts={"train": 1600, "dev": 400, "test": 200},
    comparability=(
        "We train on 1,600 essays, the thesis on an undescribed subset of 1,120. Its dev split "
        "is 46% beginners and ours 65%, so only the test figures compare."
    ),
)
