"""The corpora that Rationale can build by name."""

from rationale.data.corpora import bea2019, fce, imdb_rationales, sample

CORPORA = {
    corpus.name: corpus
    for corpus in (
        sample.REVIEWS,
        sample.ESSAYS,
        fce.FCE,
        bea2019.BEA_2019,
        imdb_rationales.IMDB_POS,
        imdb_rationales.IMDB_NEG,
    )
}
THESIS_CORPORA = ("fce", "bea2019", "imdb-pos", "imdb-neg")
