"""20 Newsgroups: baseball against hockey."""

from dataclasses import replace
from pathlib import Path

from rationale.data import words
from rationale.data.corpora.corpus import Corpus, Splits
from rationale.data.corpora.files import members
from rationale.data.dataset import About
from rationale.data.document import Document
from rationale.data.sampling import shuffled

_ARCHIVE = "20news-bydate.tar.gz"
_POST = r"20news-bydate-(train|test)/rec\.sport\.(baseball|hockey)/(\d+)"
_DEV = 197


def _read(folder: Path) -> Splits:
    posts: dict[str, list[Document]] = {"train": [], "test": []}
    for match, content in members(folder / _ARCHIVE, _POST):
        split, sport, number = match.groups()
        # The headers name the newsgroup's team or sport, which gives the answer away.
        body = content.decode("latin-1").replace("\r\n", "\n").partition("\n\n")[2]
        document = words.from_text(f"{sport}-{number}", body.strip() or "(empty)")
        posts[split].append(replace(document, label=int(sport == "hockey")))
    train = shuffled(posts["train"])
    return {"train": train[_DEV:], "dev": train[:_DEV], "test": shuffled(posts["test"])}


NEWSGROUPS = Corpus(
    name="20ng",
    about=About(
        title="20 Newsgroups",
        description="Posts on baseball and hockey, without headers. Nobody marked evidence.",
        classes=("baseball", "hockey"),
        preset="topics",
        credit="Lang 1995; Rennie's split by date",
        licence="Published for research. The posts remain their authors'.",
    ),
    # The publisher has no https address. This is the copy that scikit-learn downloads.
    files={_ARCHIVE: "https://ndownloader.figshare.com/files/5975967"},
    read=_read,
    counts={"train": 1000, "dev": _DEV, "test": 796},
    comparability="Our dev split is a fixed 197 of the publisher's 1,197 training posts.",
)
