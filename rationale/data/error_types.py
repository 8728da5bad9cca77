"""The error codes of the Cambridge Learner Corpus, in words."""

_WHOLE = {
    "S": "spelling",
    "SA": "American spelling",
    "SX": "confused spelling",
    "TV": "verb tense",
    "W": "word order",
    "X": "negation",
    "ID": "idiom",
    "L": "register",
    "CN": "noun countability",
    "R": "wrong word",
    "M": "missing word",
    "U": "needless word",
}
# The other codes are a kind of error, then a word class.
_KINDS = {
    "R": "wrong {}",
    "M": "missing {}",
    "U": "needless {}",
    "F": "{} form",
    "D": "{} derivation",
    "I": "{} inflection",
    "AG": "{} agreement",
}
_CLASSES = {
    "A": "pronoun",
    "C": "conjunction",
    "D": "determiner",
    "J": "adjective",
    "N": "noun",
    "P": "punctuation",
    "Q": "quantifier",
    "T": "preposition",
    "V": "verb",
    "Y": "adverb",
}


def describe(code: str) -> str:
    """Such as "verb tense (TV)". Any other code stands as it is."""
    if code in _WHOLE:
        return f"{_WHOLE[code]} ({code})"
    if code[:-1] in _KINDS and code[-1] in _CLASSES:
        return f"{_KINDS[code[:-1]].format(_CLASSES[code[-1]])} ({code})"
    return code
