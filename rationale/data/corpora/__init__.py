"""The corpora that Rationale can build by name."""

from rationale.data.corpora import (
    bea2019,
    eraser_movies,
    esnli,
    fce,
    hatexplain,
    imdb,
    imdb_rationales,
    multiged,
    newsgroups,
    sample,
    sst2,
    toxic_spans,
)

CORPORA = {
    corpus.name: corpus
    for corpus in (
        sample.REVIEWS,
        sample.ESSAYS,
        sample.CLAIMS,
        fce.FCE,
        bea2019.BEA_2019,
        imdb_rationales.IMDB_POS,
        imdb_rationales.IMDB_NEG,
        eraser_movies.ERASER_MOVIES,
        sst2.SST2,
        imdb.IMDB,
        imdb.SHORT,
        imdb.EDITED,
        newsgroups.NEWSGROUPS,
        newsgroups.UNQUOTED,
        hatexplain.HATEXPLAIN,
        toxic_spans.TOXIC_SPANS,
        toxic_spans.WITH_HARMLESS,
        multiged.GERMAN,
        multiged.ITALIAN,
        esnli.E_SNLI,
    )
}
THESIS_CORPORA = ("fce", "bea2019", "imdb-pos", "imdb-neg")
SANA_CORPORA = ("sst2", "imdb", "20ng")
# Our closer copies of two of them, which stand beside the same published figures.
PUBLISHED_AS = {"imdb-short": "imdb", "20ng-unquoted": "20ng"}
