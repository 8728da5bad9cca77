"""BibTeX for the datasets, methods and metrics of a comparison."""

import re
from collections.abc import Iterable
from pathlib import Path

from rationale.data.corpora import CORPORA
from rationale.data.published import THESIS_VARIANTS
from rationale.evaluation.glossary import ERASER_METRICS, FAITHFULNESS_METRICS, QUERY_PREFIX
from rationale.reports.comparison import Comparison
from rationale.reports.results import Row

# Each entry's key, and the parts of a variant's, an encoder's or a source's name that call for it.
_CITED_FOR = {
    "bujel2022needle": ("bujel",),
    "rei2018zero": ("weighted", "soft-task"),
    "choi2020less": ("bigru", "-sana", "soft-task", "choi"),
    "jain2020learning": ("fresh",),
    "brinner2024rationalizing": ("brinner",),
    "sundararajan2017axiomatic": ("integrated-gradients",),
    "shrikumar2017learning": ("gradient-x-input",),
    "zeiler2014visualizing": ("occlusion",),
    "ribeiro2016why": ("lime",),
    "lundberg2017unified": ("shap",),
    "liu2019roberta": ("facebookai/roberta-",),
    "devlin2019bert": ("google-bert/",),
    "sanh2019distilbert": ("distilbert",),
    "beltagy2020longformer": ("longformer",),
    "zaheer2020bigbird": ("bigbird",),
}


def bibtex(comparison: Comparison, *, corrected_by_holm: bool = False) -> str:
    """Return an entry for each corpus, method, encoder and family of metrics, once."""
    rows = [*comparison.all_rows("ours"), *comparison.all_rows("published")]
    names = [name.lower() for row in rows for name in _names(row)]
    keys = [key for key, parts in _CITED_FOR.items() if any(_holds(names, each) for each in parts)]
    of_eraser = ERASER_METRICS | FAITHFULNESS_METRICS
    if any(name.removeprefix(QUERY_PREFIX) in of_eraser for name in comparison.metrics):
        keys.append("deyoung2020eraser")
    keys += ["holm1979simple"] * corrected_by_holm
    methods = _entries(Path(__file__).with_name("methods.bib").read_text(encoding="utf-8"))
    data = _entries("\n".join(CORPORA[id].bibtex for id in comparison.titles if id in CORPORA))
    return "\n".join(f"{each}\n" for each in (data | {key: methods[key] for key in keys}).values())


def _names(row: Row) -> list[str]:
    if row.group is None:
        return [row.setup.partition(":")[0]]  # the source of a published value
    record = row.group.record
    variants = [record.variant, *([record.explains.variant] if record.explains else [])]
    of_thesis = any(each in THESIS_VARIANTS and each != "random" for each in variants)
    return [*variants, record.encoder or "", *["bujel"] * of_thesis]


def _holds(names: Iterable[str], part: str) -> bool:
    """Return whether the part begins a word of any name, so that "sublime" cites no LIME."""
    return any(re.search(rf"\b{re.escape(part)}", name) for name in names)


def _entries(text: str) -> dict[str, str]:
    entries = (each.strip() for each in re.split(r"(?m)^\s*(?=@)", text) if each.strip())
    return {each.partition("{")[2].partition(",")[0]: each for each in entries}
