"""Each claim, with the test that decides it on one corpus. All values are in percent."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from rationale.data.published import CLAIMED

Key = tuple[str, str]  # a variant and a metric
Values = Mapping[Key, float]

TIME_SAVED = ("compositional", "time_saved")
_MARGIN = 1.0  # points; seeds often differ by as much, in the thesis too
_MOST = 50.0
_NEAR_CHANCE = 1.5  # times the precision of random marks
_LEAST_SAVING = 25.0  # the thesis' text says 30, and its Table 6.12 gives 26
_LEAST_SANA_GAIN = 0.5  # the slides' smallest is 0.6
_TRIAL_LIMITS = (
    "The verdict is that of the first set-up, the nearest to the thesis'. It is a small trial: six "
    "layers, windows of 512 subwords in place of Longformer, one seed, two or three epochs on "
    "FCE, and one of 800 reviews on IMDB-Pos. From PyTorch's start, Weighted and Mean did not "
    "learn to classify. Values are of the test split, and no run used word labels."
)


@dataclass(frozen=True, kw_only=True)
class Claim:
    tab: str
    title: str
    idea: str
    test: str  # `holds`, in words
    holds: Callable[..., bool]  # of the values of `shown`, in their order
    shown: tuple[Key, ...]
    axis: str
    distributions: tuple[str, ...] = ()  # the variants whose word scores are charted too
    source: str = "Bujel 2022, Tables 6.8 to 6.11"
    limits: str = _TRIAL_LIMITS
    page: str = "compare"  # where its example opens
    view: Mapping[str, str] = field(default_factory=dict)  # and with which parameters

    def holds_for(self, values: Values) -> bool:
        return self.holds(*(values[key] for key in self.shown))


def _each(metric: str, *variants: str) -> tuple[Key, ...]:
    return tuple((variant, metric) for variant in variants)


def _marks_blindly(recall: float, precision: float, chance: float) -> bool:
    return recall > _MOST and precision < _NEAR_CHANCE * chance


def _others_beat_first(first: float, *others: float) -> bool:
    return min(others) >= first + _MARGIN


def _last_leads(*values: float) -> bool:
    return values[-1] >= max(values[:-1]) + _MARGIN


def _each_gains(*values: float, least: float) -> bool:
    """Take the values in pairs: a system's base, and then the system."""
    pairs = zip(values[::2], values[1::2], strict=True)
    return all(system >= base + least for base, system in pairs)


CLAIMS = {
    "weighted": Claim(
        tab="Weighted fails",
        title="Weighted fails on long documents",
        idea="Weighted trains only the lowest and the highest word score of a document. Among "
        "hundreds of words the rest get no signal, so nearly all of them end up marked.",
        test=f"its recall is above {_MOST:g}%, at under {_NEAR_CHANCE:g} times the precision of "
        "random marks",
        holds=_marks_blindly,
        shown=(
            ("weighted", "token_recall"),
            ("weighted", "token_precision"),
            ("random", "token_precision"),
        ),
        axis="Recall and precision (%)",
        distributions=("weighted",),
    ),
    "mended": Claim(
        tab="Two losses mend it",
        title="Mean and Top-k Rest-0 mend that",
        idea="Both losses give every word a signal. Mean pulls the average score to the label; "
        "Top-k Rest-0 pulls the top scores there, and the rest to 0.",
        test="both are a point or more above Weighted in token F1",
        holds=_others_beat_first,
        shown=_each("token_f1", "weighted", "mean", "topk-rest0"),
        axis="Token F1 (%)",
        distributions=("weighted", "mean", "topk-rest0"),
    ),
    "ranks": Claim(
        tab="Compositional ranks best",
        title="Compositional ranks the words best",
        idea="Its encoder reads one sentence at a time, so a word's vector says what is near it. "
        "The head then weighs all the document's words together.",
        test="its MAP is a point or more above each of the other three",
        holds=_last_leads,
        shown=_each("map", *CLAIMED),
        axis="MAP (%)",
    ),
    "faster": Claim(
        tab="It is faster",
        title="Compositional trains 30 to 65% faster",
        idea="Longformer sets each word against 512 others, and pads to a multiple of 512. "
        "Compositional sets a word only against its own sentence.",
        test=f"it saves {_LEAST_SAVING:g}% or more of the time of soft attention on Longformer",
        holds=lambda saved: saved >= _LEAST_SAVING,
        shown=(TIME_SAVED,),
        axis="Training time saved (%)",
        source="Bujel 2022, Table 6.12, on a Tesla T4",
        limits="Ours are a few steps on a CPU, at the thesis' model size, against transformers' "
        "own Longformer. Results also has one without padding. No GPU was measured.",
        page="results",
        view={"tab": "runtime"},
    ),
    "classifies": Claim(
        tab="It classifies worse",
        title="Compositional classifies worse",
        idea="No sentence sees another, so only the small head can relate them. "
        "That costs most where a text's parts disagree, as in a review.",
        test="its document F1 is a point or more below that of Top-k Rest-0, whose loss it shares",
        holds=_last_leads,
        shown=_each("document_f1", "compositional", "topk-rest0"),
        axis="Document F1 (%)",
        view={"show": "wrong"},
    ),
    "sana": Claim(
        tab="SANA helps",
        title="SANA makes supervised attention classify better",
        idea="A word list, or a teacher's attention, also points at words that do not matter. "
        "SANA drops from the target each word whose removal leaves the prediction as it was.",
        test="it adds half a point of accuracy or more, with the list and with the teacher",
        holds=partial(_each_gains, least=_LEAST_SANA_GAIN),
        shown=_each(
            "document_accuracy",
            *("bigru-task", "bigru-task-sana", "bigru-distil", "bigru-distil-sana"),
        ),
        axis="Accuracy (%)",
        source="Choi et al. 2020, slides",
        limits="Values are of the test split. The slides give no set-up, so ours may differ.",
        page="sana",
    ),
}
