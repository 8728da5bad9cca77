"""Everything that decides a training run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from rationale import locations
from rationale.data.document import Document
from rationale.errors import RationaleError
from rationale.models.encoders import sources
from rationale.models.encoders.reading import Reading
from rationale.models.presets import PRESET
from rationale.models.settings import DEFAULT_SETTINGS, MODES, Mode, Settings
from rationale.models.variants import find_variant
from rationale.models.variants.supervision import ENTITIES, SENTIWORDNET, Sana, Supervision, Tracing
from rationale.models.variants.variant import Architecture, Variant, WordLoss
from rationale.options import Option, Value, options_of

T = TypeVar("T")

SEED = Option(name="seed", default=1, high=2**31 - 1)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    dataset: str
    variant: str
    encoder: str | None
    mode: Mode
    seed: int
    options: dict[str, Value]  # every option, defaults included
    # The options that nobody set, and that wait for the preset which the training labels suggest.
    undecided: tuple[str, ...] = ()

    @classmethod
    def make(
        cls,
        *,
        dataset: str,
        variant: str,
        encoder: str | None = None,
        mode: str = "frozen",
        seed: object = 1,
        options: Mapping[str, object] | None = None,
        preset: str = "",
    ) -> "Recipe":
        """Return a recipe with its defaults filled in. Refuse what is unknown or out of range.

        `preset` is the dataset's. An option `preset` takes its place.
        """
        found, given = find_variant(variant), dict(options or {})
        if PRESET.name in given:
            preset = str(PRESET.parse(given.pop(PRESET.name)))
        if mode not in MODES:
            raise RationaleError(f"There is no mode {mode}. Choose frozen or finetune.")
        chosen: Mode = "finetune" if mode == "finetune" and found.head else "frozen"
        if found.head is None:  # it is not trained, so the settings of training do not apply
            encoder = None
            if given.get("ignore") and not hasattr(found.system, "ignore"):
                raise RationaleError(f"{variant} cannot ignore phrases. Choose a trained variant.")
            given = {
                name: value
                for name, value in given.items()
                if hasattr(found.system, name) or not hasattr(Settings, name)
            }
        else:
            encoder = sources.absolute((encoder or "").strip() or found.encoders[chosen])
        groups = option_groups(found, chosen, given.get("loss"), preset)
        known = {option.name: option for group in groups.values() for option in group}
        if unknown := sorted(given.keys() - known.keys()):
            raise RationaleError(
                f"{variant} has no option {unknown[0]}. Its options: {', '.join(known) or 'none'}."
            )
        word_list = str(given.get("word_list", ENTITIES)).strip()
        if found.supervision and word_list not in (ENTITIES, SENTIWORDNET):
            # A worker may have another working directory.
            given["word_list"] = locations.typed(word_list).absolute()
        waits = found.chooses_preset and preset not in found.presets
        by_preset = {name for each in found.presets.values() for name in each} if waits else set()
        return cls(
            dataset=dataset,
            variant=variant,
            encoder=encoder,
            mode=chosen,
            seed=int(SEED.parse(seed)),
            options={
                name: option.parse(given.get(name, option.default))
                for name, option in known.items()
            },
            undecided=tuple(sorted(by_preset - given.keys())),
        )

    @property
    def definition(self) -> Variant:
        return find_variant(self.variant)

    @property
    def settings(self) -> Settings:
        return self._filled(DEFAULT_SETTINGS[self.mode])

    @property
    def architecture(self) -> Architecture:
        assert self.definition.head is not None
        return self._filled(self.definition.head)

    @property
    def system(self) -> Any:
        return None if self.definition.system is None else self._filled(self.definition.system)

    @property
    def word_loss(self) -> WordLoss | None:
        loss = _loss(self.definition, self.options.get("loss"))
        return None if loss is None else self._filled(loss)

    @property
    def supervision(self) -> Supervision | None:
        return self.definition.supervision and self._filled(self.definition.supervision)

    @property
    def sana(self) -> Sana | None:
        return self.definition.sana and self._filled(self.definition.sana)

    @property
    def traced_documents(self) -> int:
        return self._filled(Tracing()).traced_documents if self.definition.traces else 0

    def layers(self, depth: int) -> list[int]:
        """Return the layers whose word vectors the head reads. A classifier reads none."""
        if self.definition.scores != "head" or self.definition.reading == Reading.VECTORS:
            return []
        return sources.layers(str(self.options.get("layer", "last")), depth)

    @property
    def reads_surprise(self) -> bool:
        return bool(self.options.get("surprise_weight"))

    def learns_from(self, document: Document) -> bool:
        """Return whether the document has the labels that the variant needs."""
        has_evidence = document.evidence is not None or not self.definition.needs_evidence
        return document.label is not None and has_evidence

    def left_out(self, documents: Sequence[Document]) -> str | None:
        """Return a sentence on the training documents that the variant cannot learn from."""
        unusable = [each for each in documents if not self.learns_from(each)]
        if not unusable or self.definition.head is None:
            return None
        unlabelled = sum(each.label is None for each in unusable)
        counts = {"no label": unlabelled, "no annotation of evidence": len(unusable) - unlabelled}
        causes = " and ".join(f"{count:,} with {what}" for what, count in counts.items() if count)
        return (
            f"{self.definition.title} leaves out {len(unusable):,} of the {len(documents):,} "
            f"training documents: {causes}."
        )

    def _filled(self, defaults: T) -> T:
        record: Any = defaults
        # A job that an earlier release queued lacks the newer options.
        given = {f.name: self.options[f.name] for f in fields(record) if f.name in self.options}
        filled: T = replace(record, **given)
        return filled


def option_groups(
    variant: Variant, mode: Mode, loss: object = None, preset: str = ""
) -> dict[str, list[Option]]:
    """Return a variant's options and defaults, grouped by loss, head, attention and training."""
    if variant.head is None:
        return {} if variant.system is None else {"system": options_of(variant.system)}
    chosen = _loss(variant, loss)
    of_attention = (variant.supervision, variant.sana, variant.traces and Tracing())
    groups = {
        "loss": _loss_choice(variant) + ([] if chosen is None else options_of(chosen)),
        "head": options_of(variant.head),
        "attention": [option for each in of_attention if each for option in options_of(each)],
        "training": options_of(DEFAULT_SETTINGS[mode]),
    }
    own = dict(variant.frozen_defaults if mode == "frozen" else variant.finetune_defaults)
    own |= variant.presets.get(preset, {})
    return {
        name: [replace(option, default=own.get(option.name, option.default)) for option in group]
        for name, group in groups.items()
    }


def _loss_choice(variant: Variant) -> list[Option]:
    names = tuple(variant.losses)
    if len(names) < 2:
        return []
    default = variant.default_loss or names[0]
    choices = (default, *(name for name in names if name != default))
    return [
        Option(
            name="loss",
            default=default,
            label="Word loss",
            help="The loss on the word scores.",
            choices=choices,
        )
    ]


def _loss(variant: Variant, name: object) -> WordLoss | None:
    if choice := _loss_choice(variant):
        return variant.losses[str(choice[0].default if name is None else choice[0].parse(name))]
    return next(iter(variant.losses.values()), None)
