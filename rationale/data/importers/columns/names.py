"""What a column's name suggests that it holds. The content has the last word."""

import re
from functools import lru_cache

# Whole names that settle a role, by rank: the first that a table has is taken.
_WHOLE = {
    "text": "tokens words text review document sentence content essay body comment post data",
    "evidence": "tokenlabels evidence evidences rationale rationales highlights highlight spans "
    "phrases wordlabels nertags tags entities annotations",
    "label": "documentlabel label labels class classification sentiment category cats target y "
    "choice",
    "query": "query question claim premise hypothesis textpair modelinput",
    "id": "id docid documentid annotationid reviewid uid idx index",
    "annotator": "annotator annotatorid rater worker workerid coder",
    "split": "split set partition",
}
# Words that hint at a role from within a longer name, as "label" does in "gold_label".
_WORDS = {
    "text": "text token word review document sentence content essay body comment post tweet "
    "message passage article context paragraph utterance abstract fact story hypothesis",
    "evidence": "evidence rationale highlight highlighted span phrase selected selection marked "
    "mark annotated annotation quote snippet excerpt cue offset char indice position "
    "reason keyphrase bio iob mask answer support supporting",
    "query": "query question claim premise hypothesis",
    "label": "label class classification sentiment polarity stance verdict emotion mood decision "
    "judgement judgment outcome intent gold truth",
    "annotator": "annotator rater worker coder judge labeler labeller turker",
    "person": "annotator rater worker coder judge labeler labeller turker participant expert "
    "vote response annotation ann",
    "reference": "gold hard human true truth final majority consensus adjudicated",
    "machine": "silver soft weak pred predicted prediction suggestion suggested model auto llm gpt "
    "machine system",
    "remark": "explanation note justification remark description request instruction",
    "detail": "id uid uuid url link path file filename date time timestamp created updated year "
    "month day source domain genre lang language locale country city location author user "
    "username name age gender sex l batch round fold version status model agent platform site "
    "channel subreddit dataset corpus title headline subject summary keyword hashtag aspect entity "
    "product brand length count score confidence meta metadata comments pos lemma attention",
}
_RANKS = {role: {name: n for n, name in enumerate(each.split())} for role, each in _WHOLE.items()}
_HINTS = {role: frozenset(each.split()) for role, each in _WORDS.items()}
_PART = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_LONGEST = 100


def plain(name: object) -> str:
    """Return a name without letter case, spaces and signs, which make no difference."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


@lru_cache(maxsize=4096)
def parts(name: str) -> tuple[str, ...]:
    """Return a name's words and numbers: "Sentence1_marked" has "sentence", "1" and "marked"."""
    return tuple(part.lower() for part in _PART.findall(name[:_LONGEST]))


@lru_cache(maxsize=4096)
def rank(name: str, role: str) -> int | None:
    """Return the name's place among the usual names for a role, or None if it is not one."""
    return _RANKS[role].get(plain(name))


def hints_at(name: str, role: str) -> bool:
    return any({part, part.removesuffix("s")} & _HINTS[role] for part in parts(name))


def is_named(name: str, role: str) -> bool:
    return rank(name, role) is not None or hints_at(name, role)


def names_a_text(cell: str, chosen: str | None) -> bool:
    """Tell whether a cell is the header of the text column."""
    if len(cell) >= _LONGEST:
        return False
    return plain(cell) == plain(chosen) if chosen else rank(cell, "text") is not None


def promises_word_labels(name: str) -> bool:
    return plain(name) in ("tokenlabels", "wordlabels", "nertags")


def names_an_annotator(name: str) -> bool:
    """Tell "rater_id" and "Judge" from "rater_age" and "rater_1"."""
    return _subject(name) in _HINTS["annotator"]


def names_a_person(name: str) -> bool:
    """Tell whether the name may be an annotator's, as "user" and "completed_by" may."""
    return _subject(name) in {*_HINTS["annotator"], "user", "who", "by", "participant", "reviewer"}


def _subject(name: str) -> str:
    return next((part for part in reversed(parts(name)) if part not in ("id", "name", "email")), "")


def differences(columns: list[str]) -> list[str] | None:
    """Return what tells apart names such as "spans_anna" and "spans_ben", or None if unrelated.

    Names are related if they share a word, and differ in one place.
    """
    split = [parts(column) for column in columns]
    shortest = min(map(len, split))
    head = next((n for n in range(shortest) if len({each[n] for each in split}) > 1), shortest)
    left = shortest - head
    tail = next((n for n in range(left) if len({each[-1 - n] for each in split}) > 1), left)
    own = [" ".join(each[head : len(each) - tail]) for each in split]
    if head + tail == 0 or len(set(own)) < len(own):
        return None
    return own
