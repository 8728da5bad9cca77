"""20 Newsgroups: baseball against hockey, whole or without quotations and signatures."""

import re
from collections.abc import Callable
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
_EMPTY = "(empty)"
# A quoted line, or one that introduces a quotation, by the signs that scikit-learn goes by.
_QUOTING = re.compile(r"^([>|]|In article|Quoted from)|writes in|(writes|wrote|says|said):")


def own_words(body: str) -> str:
    """Return a post without its last paragraph, which is mostly a signature, and its quotations."""
    lines = body.strip().split("\n")
    breaks = [number for number, line in enumerate(lines) if not line.strip().strip("-")]
    signed = lines[: breaks[-1]] if breaks and breaks[-1] else body.split("\n")
    return "\n".join(line for line in signed if not _QUOTING.search(line))


def _read(folder: Path, kept: Callable[[str], str] = str) -> Splits:
    posts: dict[str, list[Document]] = {"train": [], "test": []}
    for match, content in members(folder / _ARCHIVE, _POST):
        split, sport, number = match.groups()
        # The headers name the newsgroup's team or sport, which gives the answer away.
        body = content.decode("latin-1").replace("\r\n", "\n").partition("\n\n")[2]
        document = words.from_text(f"{sport}-{number}", kept(body).strip() or _EMPTY)
        posts[split].append(replace(document, label=int(sport == "hockey")))
    train = shuffled(posts["train"])
    return {"train": train[_DEV:], "dev": train[:_DEV], "test": shuffled(posts["test"])}


def _read_unquoted(folder: Path) -> Splits:
    splits = _read(folder, own_words)
    return {name: [post for post in posts if post.text != _EMPTY] for name, posts in splits.items()}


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
UNQUOTED = replace(
    NEWSGROUPS,
    name="20ng-unquoted",
    about=replace(
        NEWSGROUPS.about,
        title="20 Newsgroups, unquoted",
        description=(
            "Posts on baseball and hockey, without headers, signatures or quotations, which makes "
            "them harder. Nobody marked evidence."
        ),
    ),
    read=_read_unquoted,
    counts={"train": 966, "dev": 194, "test": 773},
    comparability=(
        "The posts are stripped as by Jain and Wallace 2019, and keep their splits of 20 "
        "Newsgroups. The 60 of which nothing remains are left out."
    ),
)
