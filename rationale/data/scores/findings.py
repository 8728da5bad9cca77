"""Count what did not fit while another system's output was read, and put it in words."""

from collections import Counter
from dataclasses import dataclass, field

from rationale.data.tables.cells import shorten
from rationale.data.tables.questions import listed

_NOTICES = {
    "documents_missing": "{count} documents have no prediction{example}. The metrics leave them "
    "out, so they do not compare with those of a run that scored the whole split.",
    "documents_without_scores": "{count} documents have no scores{example}. The word metrics "
    "leave them out, and the run is partial.",
    "documents_without_class": "{count} documents were given no class{example}. Each counts as "
    "wrong.",
    "documents_in_order": "{count} rows have no id or text, so the file was read as a plain list: "
    "a row for each document of the split, in its order.",
    "tokens_not_found": "{count} tokens were not found in their text{example}.",
    "words_without_score": "{count} words got no score, and count as unread{example}.",
    "word_lists": "{count} documents have weights for words in no order, as LIME gives them. "
    "Each weight went to every occurrence of its word, and the other words got 0.",
    "signs_reversed": "{count} documents have scores for the other class than the one that is "
    "measured{example}. Their signs were reversed.",
    "answers_failed": "{count} of {answers} requests got no answer{example}. Ask again to repeat "
    "only those.",
    "answers_unreadable": "{count} of {answers} answers were refusals, missing or unreadable"
    "{example}.",
    "answers_cut_off": "{count} of {answers} answers were cut off at the limit of tokens"
    "{example}. Raise answer_tokens and ask again to repeat only those.",
    "samples_alike": "All samples of each document were the same. The server may not be sampling: "
    "transformers serve does so only if the model's generation_config.json sets do_sample.",
    "quotes_not_found": "{count} of {quotes} quotes are not in their text{example}. They mark no "
    "word.",
    "quotes_approximate": "{count} of {quotes} quotes differ from their text in spelling or "
    "punctuation{example}.",
    "quotes_ambiguous": "{count} of {quotes} quotes occur more than once in their text, and mark "
    "one occurrence each.",
}
_RECORDED = {
    *("documents_without_scores", "documents_without_class"),
    *("answers_failed", "answers_unreadable", "answers_cut_off", "quotes_not_found"),
}


@dataclass
class Findings:
    counts: Counter[str] = field(default_factory=Counter)
    left_out: list[str] = field(default_factory=list)  # the fields that were not used
    _examples: dict[str, tuple[str, str]] = field(default_factory=dict)

    def add(self, kind: str, id: str, count: int = 1, text: str = "") -> None:
        """Count cases in one document. `text` is a word or quote that shows one."""
        if count:
            self.counts[kind] += count
            self._examples.setdefault(kind, (id, text))

    @property
    def share_lost(self) -> float:
        """The share of the quotes, tokens and answers that marked nothing in their texts."""
        counts, unreadable = self.counts, self.counts["answers_unreadable"]
        lost = counts["quotes_not_found"] + counts["tokens_not_found"] + unreadable
        return lost / max(counts["quotes"] + counts["tokens"] + unreadable, 1)

    def notices(self, *, for_record: bool = False) -> list[str]:
        """Return a sentence for each kind of case.

        A run's record takes only those that bear on its metrics, and none of the corpus' text.
        """
        totals = {name: f"{self.counts[name]:,}" for name in ("answers", "quotes")}
        notices = []
        for kind, notice in _NOTICES.items():
            if kind in self._examples and (kind in _RECORDED or not for_record):
                id, text = self._examples[kind]
                example = f", such as {shorten(text)} in {id}" if text else f", as in {id}"
                count = f"{self.counts[kind]:,}"
                notices.append(
                    notice.format(count=count, example="" if for_record else example, **totals)
                )
        if self.left_out and not for_record:
            notices.append(f"Fields left out: {listed(self.left_out)}.")
        return notices
