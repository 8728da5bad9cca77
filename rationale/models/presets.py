"""Named defaults that suit a kind of data. A dataset may name its preset, and a user any other.

Each variant says in `Variant.presets` which of its options a preset changes.
"""

from rationale.options import Option

NONE, ERRORS, WORDS, PHRASES, PHRASES_BOTH = "none", "errors", "words", "phrases", "phrases-both"
SENTENCES, LONG_REVIEWS, TOPICS = "sentences", "long-reviews", "topics"
FROM_LABELS = "from-labels"

PRESETS = {
    FROM_LABELS: "Evidence rate takes the preset that the training texts and their labels suggest.",
    NONE: "Each variant's own defaults.",
    ERRORS: "The evidence is single words that do not fit, such as grammatical errors.",
    WORDS: "The evidence is single ordinary words, such as insults.",
    PHRASES: "The evidence is phrases in long texts, in the positive class only.",
    PHRASES_BOTH: "The evidence is phrases in long texts, in every class.",
    SENTENCES: "Single sentences. BiGRU and BERT read the first 30 words, as in SANA.",
    LONG_REVIEWS: "Long reviews. BiGRU and BERT read the first 180 words, as in SANA.",
    TOPICS: "Posts on topics. BiGRU and BERT read the first 300 words, and attend to names.",
}
PRESET = Option(
    name="preset",
    default=FROM_LABELS,
    help="The defaults that suit a kind of data. Unless you choose, the dataset's own.",
    choices=tuple(PRESETS),
)
