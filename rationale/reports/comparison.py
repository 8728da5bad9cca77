"""Which systems stand together, how sure their differences are, and what a caption must say."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from rationale.data.corpora import CORPORA
from rationale.data.published import THESIS_SOURCE, published
from rationale.evaluation import significance
from rationale.evaluation.glossary import FAITHFULNESS_METRICS, METRICS
from rationale.evaluation.significance import Difference
from rationale.models.variants import DEFAULT_VARIANT, VARIANTS
from rationale.reports import groups, results
from rationale.reports.groups import Group
from rationale.systems.wording import MODE_TITLES
from rationale.wording import plural
from rationale.workspace.workspace import Workspace

USUAL_BASELINE = "compositional"  # the thesis' own system
_MOST_AT_FIRST = 12


def groups_of(workspace: Workspace, dataset: str, split: str) -> list[Group]:
    """Return the dataset's groups that scored the split, following the dataset's corrections."""
    found = groups.in_workspace(workspace, workspace.runs.of(dataset))
    return [group for group in found if group.having(split)]


def without_epoch(group: Group) -> str:
    return str(replace(group.heading, epoch=None))


def latest(offered: Iterable[Group]) -> list[Group]:
    """Return the newest few, without the points of curves: sweeps, and earlier epochs."""
    last = {}
    for group in sorted(offered, key=lambda each: each.record.epoch or 0):
        if not all(run.record.sweep for run in group.runs):
            series = group if group.record.epoch is None else without_epoch(group)
            last[group.record.dataset_id, series] = group
    return sorted(last.values(), key=lambda each: each.record.created)[-_MOST_AT_FIRST:]


def shown_at_first(offered: Sequence[Group]) -> list[Group]:
    """Return the thesis' systems and our method, or the latest where a dataset lacks those."""
    reported = {each.variant for each in published() if each.source.startswith(THESIS_SOURCE)}
    shown = []
    for dataset in dict.fromkeys(each.record.dataset_id for each in offered):
        own = [each for each in offered if each.record.dataset_id == dataset]
        usual = groups.for_a_default_view(own)
        frozen = [each for each in usual if each.runs[0].shipped and each.record.mode == "frozen"]
        if any(each.record.variant == USUAL_BASELINE for each in frozen):
            shown += [g for g in frozen if g.record.variant in {*reported, DEFAULT_VARIANT}]
        else:
            shown += latest(usual) or own[-_MOST_AT_FIRST:]
    return [each for each in offered if each in shown]


def measure(
    workspace: Workspace, chosen: Sequence[Group], split: str, metrics: Collection[str]
) -> pd.DataFrame:
    """Return the results to set in columns: faithfulness is of each dataset's commonest sample."""
    found = results.measure(chosen, split, metrics, workspace)
    for _, own in found.dropna(subset="faithfulness").groupby("dataset"):
        sizes = own["faithfulness"].map(lambda stored: stored.figures.documents)
        usual = max(Counter(sizes).items(), key=lambda pair: pair[::-1])[0]
        others = own[sizes != usual]
        count = plural(usual, "document")
        notice = f"Its faithfulness is left out, since that of the others is on {count}."
        found.loc[others.index, "notes"] = pd.Series(
            [[*each, notice] for each in others["notes"]], others.index, object
        )
        found.loc[others.index, "faithfulness"] = None
        found.loc[others.index[others["metric"].isin(FAITHFULNESS_METRICS)], "value"] = None
    return results.with_values(found)


def with_cited(found: pd.DataFrame) -> pd.DataFrame:
    """Drop the published values of variants that we have, but that are not in view."""
    absent = VARIANTS.keys() - set(results.ours(found)["variant"])
    return found[(found["kind"] != results.PUBLISHED) | ~found["variant"].isin(absent)]


@lru_cache(maxsize=512)
def interval(group: Group, split: str, metric: str) -> tuple[float, float] | None:
    """Return the 95% interval of the group's mean over documents and seeds, in percent."""
    known = METRICS[metric].ratio and group.outcomes(split, metric)
    ends = significance.interval(known, metric) if known else None
    return ends and (100 * ends[0], 100 * ends[1])


@lru_cache(maxsize=512)
def difference(
    group: Group, other: Group, split: str, metric: str, resamples: int = significance.RESAMPLES
) -> Difference | None:
    """Return `group` minus `other`, if they share the documents and the metric."""
    if METRICS[metric].ratio is None:
        return None
    first, second = group.outcomes(split, metric), other.outcomes(split, metric)
    return significance.compare(first, second, metric, resamples) if first and second else None


def stands_for_system(group: Group, split: str) -> bool:
    """Return whether a test of the group says anything of its system: one trained seed does not."""
    return len(group.outcomes(split)) > 1 or group.record.mode not in ("frozen", "finetune")


def tested(found: pd.DataFrame, baseline: str | None) -> pd.DataFrame:
    """Add each system's `gap` from the one of this title, and its `p` after Holm's correction."""
    gaps: dict[Hashable, Difference] = {}
    corrected: dict[Hashable, float] = {}
    for (_, split, metric), column in results.ours(found).groupby(["dataset", "split", "metric"]):
        others = {n: g for n, g in column["group"].items() if stands_for_system(g, str(split))}
        if (own := next((n for n, g in others.items() if g.title == baseline), None)) is None:
            continue
        reference, resamples = others.pop(own), significance.resamples_for(len(others))
        tried = {n: difference(g, reference, split, metric, resamples) for n, g in others.items()}
        made = {n: gap for n, gap in tried.items() if gap}
        corrected |= dict(zip(made, significance.holm([g.p for g in made.values()]), strict=True))
        gaps |= made
    return found.assign(
        gap=pd.Series(gaps, found.index, object),
        p=pd.Series(corrected, found.index, float),
        is_baseline=(found["kind"] == results.OURS) & (found["system"] == baseline),
    )


def listed(items: Iterable[str]) -> str:
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} and {last}" if others else last


def usual_and_exceptions(described: Iterable[tuple[str, str]]) -> str:
    """Say what most systems share, and then name the others. Each pair is a fact and a system."""
    users: dict[str, dict[str, None]] = defaultdict(dict)
    for fact, name in described:
        if fact:
            users[fact][name] = None
    usual, *others = sorted(users, key=lambda each: -len(users[each])) or [""]
    return "; ".join([usual, *(f"{each} for {listed(users[each])}" for each in others)])


def setup_note(found: pd.DataFrame) -> str:
    own = results.ours(found)
    return f"Set-up: {usual_and_exceptions(zip(own['setup'], own['name'], strict=True))}."


def cut_off_note(found: pd.DataFrame) -> str:
    """Name the systems' cut-offs, if any of the metrics follows them."""
    own = results.ours(found)
    rules = usual_and_exceptions(zip(map(groups.rule_of, own["group"]), own["name"], strict=True))
    follows = any(METRICS[name].follows_rule for name in own["metric"])
    return f"Words are marked by: {rules}." if rules and follows else ""


def published_note(found: pd.DataFrame) -> str:
    """Say where the published values come from, and how their data differs from ours."""
    if (cited := found[found["kind"] == results.PUBLISHED]).empty:
        return ""
    sources = dict.fromkeys(setup.split(",")[0] for setup in cited["setup"])
    sentences = [f"Published values: {'; '.join(sources)}."]
    if cited["setup"].str.endswith("fine-tuned").any():
        sentences.append("The thesis fine-tunes Longformer or RoBERTa.")
    for id, title in dict(zip(cited["dataset"], cited["corpus"], strict=True)).items():
        if CORPORA[id].comparability:
            sentences.append(f"{title}: {CORPORA[id].comparability}")
    return " ".join(sentences)


def mixture(chosen: Iterable[Group]) -> str:
    """Return a sentence that says so if these groups were not all trained in the same mode."""
    modes = {MODE_TITLES.get(g.record.mode, g.record.mode) for g in chosen if g.record.encoder}
    return f"This comparison mixes modes ({'; '.join(sorted(modes))})." if len(modes) > 1 else ""
