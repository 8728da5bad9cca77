"""Count, for each run, the tags that the user gave to the spans where it disagrees."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rationale.evaluation.glossary import Metric
from rationale.evaluation.significance import interval_of_terms
from rationale.workspace.edits import EvidenceEdit

_SHARE = Metric("Share", "Of a run's reviewed spans.", lambda each: (each["tag"], each["all"]))


@dataclass(frozen=True, kw_only=True)
class TagCount:
    run: str
    tag: str
    spans: int
    reviewed: int  # all the decided spans on which the run disagrees with the annotator
    share: float
    low: float | None  # the 95% interval of the share, if the spans lie in two documents or more
    high: float | None


def count(decisions: Sequence[EvidenceEdit]) -> Iterator[TagCount]:
    """Yield every tag's count for every run. The spans of one document are not independent."""
    tags = Counter(each.tag for each in decisions if each.tag)
    for run in sorted({id for each in decisions for id in each.runs}):
        own = [each for each in decisions if run in each.runs]
        totals = Counter((each.split, each.id) for each in own)
        for tag, _ in tags.most_common():
            tagged = Counter((each.split, each.id) for each in own if each.tag == tag)
            columns = {"tag": [tagged[each] for each in totals], "all": list(totals.values())}
            terms = _SHARE.terms(columns)[:, np.newaxis]  # (documents, one seed, one ratio, 2)
            low, high = interval_of_terms(terms, _SHARE) or (None, None)
            spans, share = tagged.total(), tagged.total() / len(own)
            yield TagCount(
                run=run, tag=tag, spans=spans, reviewed=len(own), share=share, low=low, high=high
            )
