"""Describe each kind of system in plain words, from a run's record alone."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rationale.errors import RationaleError
from rationale.models.encoders.reading import Reading, encoder_title
from rationale.models.recipe import option_groups
from rationale.models.settings import Mode
from rationale.models.variants import VARIANTS, known_variant
from rationale.options import Value
from rationale.systems import wording
from rationale.systems.explainer_methods import EXPLAINERS, options_for
from rationale.systems.trained import preset_of
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import Explainer, Fresh, Hub, Plugin, Prompted, Trained

Options = Mapping[str, Value]


@dataclass(frozen=True)
class Description:
    title: str  # the system's plain name, such as "Compositional"
    summary: str  # one sentence on what it does
    details: tuple[str, ...] = ()  # what sets this run apart from the defaults, in plain words
    setup: str = "no encoder"  # the pretrained model that it used, and how
    trivial: bool = False  # a baseline that reads nothing


_OTHER_SYSTEMS = {
    Fresh.variant: Description(
        "Full FRESH",
        "A second classifier that is trained and tested on another run's rationale alone.",
    ),
    "rtp": Description(
        "Rationalized Transformer Predictor",
        "One transformer that labels a document and scores its words, from labels alone.",
    ),
}


def by_name(name: str) -> Description:
    if name in VARIANTS:
        return Description(VARIANTS[name].title, VARIANTS[name].description)
    if name in EXPLAINERS:
        return Description(EXPLAINERS[name].title, EXPLAINERS[name].summary)
    return _OTHER_SYSTEMS.get(name, Description(name, ""))


def of_plugin(plugin: Plugin) -> Description:
    return Description(plugin.title, plugin.summary, tuple(plugin.changed))


def of_trained(spec: Trained, record: RunRecord, options: Options) -> Description:
    variant = None if spec.plugin else known_variant(spec.variant)
    mode = wording.MODE_TITLES.get(spec.mode, spec.mode)
    source, details = wording.short_title(spec.encoder), []
    if variant and variant.scores == "attention" and spec.mode == "frozen":
        details.append("pretrained attention")
    if spec.encoder != (variant and variant.encoders.get("frozen")):
        details.append(source)
    if spec.mode != "frozen":
        details.append(mode)
    if spec.plugin:
        named = of_plugin(spec.plugin)
    elif variant is None:
        named = Description(spec.variant, "A system that this release does not know.")
    else:
        named = Description(variant.title, variant.description)
        tuning: Mode = "finetune" if spec.mode == "finetune" else "frozen"
        with suppress(RationaleError):  # a loss that this release does not know
            groups = option_groups(variant, tuning, options.get("loss"), preset_of(record))
            details += [each for own in groups.values() for each in wording.changed(options, own)]
    vectors = " word vectors" if variant and variant.reading == Reading.VECTORS else ""
    origin = f", trained on {record.trained_on}" if record.trained_on else ""
    setup = f"{source}{vectors}, {mode}{origin}"
    return replace(named, details=(*details, *named.details), setup=setup)


def of_hub(spec: Hub, record: RunRecord) -> Description:
    pairs = zip(spec.labels, record.own_task.classes[-len(spec.labels) :], strict=False)
    renamed = [f"{a} as {b}" for a, b in pairs if a.casefold() != b.casefold()]
    reading = f" We read {', '.join(renamed)}." if renamed else ""
    return Description(
        title=spec.short_name,
        summary=f"A published classifier, whose last layer's attention scores the words.{reading}",
        details=("attention", *(renamed if len(spec.labels) == 1 else ())),
        setup=f"{encoder_title(spec.encoder)}, as published",
    )


def of_explainer(spec: Explainer, record: RunRecord, options: Options) -> Description:
    model, setup = by_name(spec.model.variant).title, Description.setup
    if isinstance(spec.model, Hub):
        model, setup = spec.model.short_name, of_hub(spec.model, record).setup
    elif isinstance(spec.model, Trained) and spec.model.encoder:
        setup = of_trained(spec.model, record, {}).setup
    known = options_for(spec.variant) if spec.variant in EXPLAINERS else []
    details = (f"of {model}", *wording.changed(options, known))
    return replace(by_name(spec.variant), details=details, setup=setup)


def of_fresh(spec: Fresh, record: RunRecord, options: Options) -> Description:
    second = of_trained(spec.model, record, options)
    shape = "one stretch of" if spec.contiguous else "top"
    extracted = f"{shape} {spec.share:.0%} of {by_name(spec.explains.variant).title}"
    details = (extracted, f"read by {second.title}", *second.details)
    return replace(by_name(spec.variant), details=details, setup=second.setup)


def of_prompted(spec: Prompted) -> Description:
    setup = f"{' and '.join(spec.answered_by or [spec.model_name])}, prompted"
    if spec.annotated_documents:
        setup += f" with {len(spec.annotated_documents)} examples"
    if spec.own_temperature:
        setup += ", at its own temperature"
    samples = spec.options.get("samples", 1)
    return Description(
        title=Path(spec.model_name).name or spec.model_name,
        summary="A language model, asked for the class and for quotes that support it.",
        details=("quotes" if samples == 1 else f"quotes, {samples} samples",),
        setup=setup,
    )
