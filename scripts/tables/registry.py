"""The tables of the variants and their options."""

from collections import defaultdict

from rationale.data.corpora import CORPORA
from rationale.data.document import SPLITS
from rationale.models.recipe import option_groups
from rationale.models.variants import VARIANTS
from rationale.options import Value
from scripts.tables.markdown import table


def _corpora() -> str:
    rows = (
        {
            "Name": f"`{name}`",
            "Train / dev / test": " / ".join(f"{corpus.counts.get(each, 0):,}" for each in SPLITS),
            "What it is": f"{corpus.about.description} {corpus.comparability}".strip(),
            "Files": ", ".join(f"`{each}`" for each in corpus.files),
            "Credit": corpus.about.credit,
            "Terms": corpus.about.licence,
        }
        for name, corpus in CORPORA.items()
    )
    return table(rows, 6)


def tables() -> dict[str, str]:
    variants = (
        {
            "Variant": f"`{each.name}`",
            "In the app": each.title,
            "What it is": each.description,
            "Trains on word labels": "yes" if each.uses_word_labels else "no",
        }
        for each in VARIANTS.values()
    )
    return {"variants": table(variants, 4), "options": _options(), "corpora": _corpora()}


def _options() -> str:
    defaults: dict[tuple[str, str], dict[str, Value]] = defaultdict(dict)
    for variant in VARIANTS.values():
        for group in option_groups(variant, "frozen").values():
            for option in group:
                defaults[option.name, option.help].setdefault(variant.name, option.default)
    trained = {name for name, each in VARIANTS.items() if each.head}
    rows = (
        {
            "Option": f"`{name}`",
            "Meaning": meaning,
            "Default": " or ".join(dict.fromkeys(map(_shown, by_variant.values()))),
            "Of": _listed(set(by_variant), trained),
        }
        for (name, meaning), by_variant in sorted(defaults.items())
    )
    return table(rows, 4)


def _shown(value: Value) -> str:
    return (
        "none" if value == "" else f"`{str(value).lower() if isinstance(value, bool) else value}`"
    )


def _listed(having: set[str], trained: set[str]) -> str:
    """Name the variants that have an option, or those that lack it if they are fewer."""
    lacking = trained - having
    if not lacking:
        return "All that train"
    named, start = (lacking, "All that train but ") if len(lacking) < len(having) else (having, "")
    return start + ", ".join(f"`{name}`" for name in VARIANTS if name in named)
