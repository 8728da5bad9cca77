"""Put a claim to the published values, and to each set-up of the shipped runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

from rationale.data.corpora import CORPORA, PUBLISHED_AS, SANA_CORPORA, THESIS_CORPORA
from rationale.data.published import published
from rationale.reports import runtime
from rationale.reports.comparison import listed
from rationale.reports.thesis.claims import TIME_SAVED, Claim, Key
from rationale.wording import plural
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

# Our set-ups. Of those that have a claim's values, the first is the nearest to the paper's.
SET_UPS = {
    "normal": "MiniLM, fine-tuned from the author's start",
    "default": "MiniLM, fine-tuned from PyTorch's start",
    "frozen": "RoBERTa, frozen",
    "sana": "BiGRUs, tuned on dev",
    "steps": "Timed fine-tuning steps on a CPU",
}
PUBLISHED = "Published"


@dataclass(frozen=True, kw_only=True)
class Trial:
    """How a claim fares in one set-up, on the corpora that have all its values."""

    claim: Claim
    set_up: str
    values: Mapping[str, Mapping[Key, float]]  # by dataset
    runs: tuple[Run, ...] = ()  # those behind the values, in the order of the claim's systems

    @classmethod
    def of(
        cls,
        claim: Claim,
        set_up: str,
        values: Mapping[str, Mapping[Key, float]],
        runs: Iterable[Run] = (),
    ) -> "Trial":
        order = [*THESIS_CORPORA, *SANA_CORPORA]
        whole = [name for name, own in values.items() if own.keys() >= set(claim.shown)]
        whole.sort(key=lambda name: order.index(PUBLISHED_AS.get(name) or name))
        variants, by_seed = dict(claim.shown), sorted(runs, key=lambda run: run.record.seed)
        used = (run for name in variants for run in by_seed if run.record.variant == name)
        return cls(claim=claim, set_up=set_up, values={n: values[n] for n in whole}, runs=(*used,))

    @property
    def holds_on(self) -> list[str]:
        return [name for name, own in self.values.items() if self.claim.holds_for(own)]

    @property
    def verdict(self) -> str:
        if not self.holds_on:
            return "not reproduced"
        return "reproduced" if len(self.holds_on) == len(self.values) else "partly reproduced"

    @property
    def headline(self) -> str:
        """The verdict, with its corpus if it rests on only one."""
        first, *others = self.values
        return self.verdict if others else f"{self.verdict} on {corpus_title(first)}"

    def __str__(self) -> str:
        """Name the set-up, the corpora on which the claim holds, and those on which it fails."""
        fails_on = [name for name in self.values if name not in self.holds_on]
        places = {"holds on": self.holds_on, "does not hold on": fails_on}
        where = [f"{how} {listed(map(corpus_title, on))}" for how, on in places.items() if on]
        seeds = len({run.record.seed for run in self.runs if run.record.encoder})
        set_up = f"{self.set_up}, {plural(seeds, 'seed')}" if seeds else self.set_up
        return f"{set_up}: {'; '.join(where)}."


def corpus_title(name: str) -> str:
    return CORPORA[name].about.title


def as_published(claim: Claim) -> Trial:
    """Return how the claim fares on its paper's own values."""
    values: dict[str, dict[Key, float]] = defaultdict(dict)
    for each in published():
        if each.dataset in (*THESIS_CORPORA, *SANA_CORPORA):
            values[each.dataset][each.variant, each.metric] = 100 * each.value
    for dataset, share in runtime.time_saved(cited=True).items():
        values[dataset][TIME_SAVED] = 100 * share
    return Trial.of(claim, PUBLISHED, values)


def ours(workspace: Workspace, claim: Claim) -> dict[str, Trial]:
    """Return how the claim fares in each set-up that can test it. The first gives the verdict."""
    runs = defaultdict(list)
    for run in workspace.runs.scan().runs:
        for name in _set_ups_of(run):
            runs[name].append(run)
    values = {name: _means(runs[name], claim) for name in SET_UPS}
    values["steps"] = {name: {TIME_SAVED: 100 * e} for name, e in runtime.time_saved().items()}
    found = {n: Trial.of(claim, title, values[n], runs[n]) for n, title in SET_UPS.items()}
    return {name: trial for name, trial in found.items() if trial.values}


def _set_ups_of(run: Run) -> Iterator[str]:
    record = run.record
    if record.dataset not in THESIS_CORPORA:
        is_whole = not record.options.get("train_size") and not record.trained_on
        is_sana = PUBLISHED_AS.get(record.dataset, record.dataset) in SANA_CORPORA
        if run.shipped and is_sana and is_whole:
            yield "sana"
    elif run.section == "trial":
        yield str(record.options["initialisation"])
    elif run.section == "thesis" and record.variant == "random":  # it needs no training
        yield from ("normal", "default", "frozen")
    elif run.section == "thesis" and record.mode == "frozen":
        yield "frozen"


def _means(runs: Iterable[Run], claim: Claim) -> dict[str, dict[Key, float]]:
    """Return by dataset the claim's test values, as the mean over seeds, without corrections."""
    seeds: dict[str, dict[Key, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for variant, metric in (key for key in claim.shown if key[0] == run.record.variant):
            if (value := run.stored_metrics("test").get(metric)) is not None:
                seeds[run.record.dataset][variant, metric].append(100 * value)
    return {name: {key: fmean(each) for key, each in own.items()} for name, own in seeds.items()}
