"""BibTeX for the datasets, methods and metrics of a comparison."""

import re
from pathlib import Path

import pandas as pd

from rationale.data.corpora import CORPORA
from rationale.evaluation.glossary import ERASER_METRICS, FAITHFULNESS_METRICS, QUERY_PREFIX
from rationale.models.variants import known_variant
from rationale.reports import results

# Each entry's key, and how the name of an explainer, an encoder or a source begins that needs it.
_CITED_FOR = {
    "bujel2022needle": "bujel",
    "choi2020less": "choi",
    "jain2020learning": "fresh",
    "brinner2024rationalizing": "brinner",
    "achtibat2024attnlrp": "relevance",
    "sundararajan2017axiomatic": "integrated-gradients",
    "shrikumar2017learning": "gradient-x-input",
    "zeiler2014visualizing": "occlusion",
    "ribeiro2016why": "lime",
    "lundberg2017unified": "shap",
    "liu2019roberta": "facebookai/roberta-",
    "devlin2019bert": "google-bert/",
    "sanh2019distilbert": "distilbert",
    "beltagy2020longformer": "longformer",
    "zaheer2020bigbird": "bigbird",
}


def bibtex(found: pd.DataFrame) -> str:
    """Return an entry for each corpus, method, encoder and family of metrics of a paper's table."""
    records = [group.record for group in results.ours(found)["group"].unique()]
    variants = [each.variant for each in records]
    variants += [each.explains.variant for each in records if each.explains]
    keys = [key for each in map(known_variant, variants) if each for key in each.citations]
    sources = [
        each.partition(":")[0] for each in found[found["kind"] == results.PUBLISHED]["setup"]
    ]
    names = " ".join([*variants, *sources, *(each.encoder or "" for each in records)]).lower()
    keys += [key for key, start in _CITED_FOR.items() if re.search(rf"\b{start}", names)]
    of_eraser = ERASER_METRICS | FAITHFULNESS_METRICS
    if any(name.removeprefix(QUERY_PREFIX) in of_eraser for name in found["metric"]):
        keys.append("deyoung2020eraser")
    if found["p"].notna().any():
        keys.append("holm1979simple")
    methods = _entries(Path(__file__).with_name("methods.bib").read_text(encoding="utf-8"))
    corpora = (CORPORA[id] for id in found["dataset"].unique() if id in CORPORA)
    data = _entries("\n".join(each.bibtex for each in corpora))
    return "\n".join(f"{each}\n" for each in (data | {key: methods[key] for key in keys}).values())


def _entries(text: str) -> dict[str, str]:
    entries = (each.strip() for each in re.split(r"(?m)^\s*(?=@)", text) if each.strip())
    return {each.partition("{")[2].partition(",")[0]: each for each in entries}
