"""ERASER Movies: film reviews with the evidence of both sentiments."""

from pathlib import Path

from rationale.data.corpora.corpus import Corpus, Splits
from rationale.data.dataset import About

_ARCHIVE = "movies.tar.gz"
_TASK = "Film reviews. The evidence is what makes each one positive or negative."


def _read(folder: Path) -> Splits:
    # Imported here, since the app's first screen lists the corpora and needs no importer.
    from rationale.data.importers.building import build
    from rationale.data.importers.choices import Choices

    return build(folder / _ARCHIVE, Choices(format="eraser", positive="POS", overlap="keep")).splits


ERASER_MOVIES = Corpus(
    name="eraser-movies",
    about=About(
        title="ERASER Movies",
        description=_TASK,
        prompt=_TASK,
        evidence_classes=(0, 1),
        preset="phrases-both",
        credit="Zaidan and Eisner 2008; DeYoung et al. 2020",
        licence="Published for research. The reviews remain their authors'.",
    ),
    files={_ARCHIVE: f"https://www.eraserbenchmark.com/zipped/{_ARCHIVE}"},
    read=_read,
    counts={"train": 1600, "dev": 200, "test": 199},
    class_codes=("NEG", "POS"),
    comparability=(
        "The test split was annotated exhaustively (30% evidence, against 6.5% on dev), so a "
        "threshold from dev is too strict for it."
    ),
)
