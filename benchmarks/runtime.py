"""Time whole fine-tuning steps, and write data/runtime.json.

Run: python -m benchmarks.runtime [DOCUMENTS]

It needs the thesis' four corpora in the workspace. DOCUMENTS of each are timed, six by default,
which takes about twenty minutes on one core without bf16.
"""

import os
import sys
from contextlib import nullcontext
from dataclasses import replace
from importlib.metadata import version
from itertools import product
from unittest.mock import patch

import torch

from benchmarks.timing import alone
from rationale.data import words
from rationale.data.corpora import THESIS_CORPORA
from rationale.models.encoders import longformer
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import LONGFORMER_FROM_ROBERTA, ROBERTA
from rationale.models.recipe import Recipe
from rationale.reports import runtime
from rationale.training.batching import passes
from rationale.training.device import Device, Stopwatch
from rationale.training.encoder_runner import EncoderRunner
from rationale.workspace.workspace import Workspace

DOCUMENTS = int(sys.argv[1]) if sys.argv[1:] else 6
LENGTHS = (128, 256, 512, 1024, 2048, 4096)
SETUP = (
    "whole fine-tuning steps of RoBERTa-base and of a Longformer made from it: forward, backward, "
    f"and AdamW's update shared among a batch of 32. An epoch is scaled up from {DOCUMENTS} "
    "training documents that span the corpus' lengths. Longformer soft attention has the Top-k "
    "Rest-0 loss, and transformers' own attention, which pads to a multiple of 512. Unpadded is "
    "the same model as Rationale trains it."
)


def spanning(documents):
    """Return the middle document of each of DOCUMENTS equal bands of length."""
    ordered = sorted(documents, key=len)
    return [ordered[(2 * n + 1) * len(ordered) // (2 * DOCUMENTS)] for n in range(DOCUMENTS)]


def batches():
    """Return what is timed: each batch, with the fields that describe it."""
    workspace, count, found = Workspace(), load_encoder(ROBERTA).split.count, []
    for name in THESIS_CORPORA:
        train = workspace.dataset(name).split("train").documents
        found.append((spanning(train), {"dataset": name, "training_documents": len(train)}))
    essays = workspace.dataset("fce").split("train").documents[:20]
    sentences, taken = [each.words[part] for each in essays for part in each.sentences], 1
    for limit in LENGTHS:
        while count(words.from_sentences("a", sentences[: taken + 1])) <= limit - 2:
            taken += 1
        found.append(([replace(words.from_sentences("a", sentences[:taken]), label=1)], {}))
    return [
        (batch, facts | {"documents": len(batch), "subwords": sum(map(count, batch))})
        for batch, facts in found
    ]


class System:
    """A network in training, with its optimiser."""

    def __init__(self, variant):
        trained = runtime.LONGFORMER if variant == runtime.UNPADDED else variant
        encoder = LONGFORMER_FROM_ROBERTA if trained == runtime.LONGFORMER else ROBERTA
        recipe = Recipe.make(dataset="fce", variant=trained, encoder=encoder, mode="finetune")
        is_padded = variant == runtime.LONGFORMER
        with patch.object(longformer, "stop_padding") if is_padded else nullcontext():
            self.runner = EncoderRunner(recipe, Device.choose(), Workspace().features)
        self.network, self.settings = self.runner.network.train(), self.runner.recipe.settings
        rate = self.settings.learning_rate
        self.optimiser = torch.optim.AdamW(self.network.parameters(), lr=rate, fused=True)

    def seconds(self, documents):
        examples = [self.runner.example(each, None) for each in documents]
        watch = Stopwatch(self.runner.device)
        for indices in passes(examples, self.settings.words_per_pass):
            some = [examples[index] for index in indices]
            self.network.loss(some, self.network(some)).backward()
        passed = watch.seconds()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1)
        self.optimiser.step()
        self.optimiser.zero_grad(set_to_none=False)  # as in a batch, gradients keep their memory
        return passed + (watch.seconds() - passed) * len(documents) / self.settings.batch_size


def steps():
    """Time the systems in turn on each batch, so that a busy machine slows them alike."""
    timed, systems = batches(), {variant: System(variant) for variant in runtime.SYSTEMS}
    for system in systems.values():
        system.seconds(timed[0][0][:1])  # the first step takes its memory
    found = []
    for (batch, facts), (variant, system) in product(timed, systems.items()):
        found.append(
            runtime.Step(variant=variant, seconds=round(system.seconds(batch), 3), **facts)
        )
        print(found[-1], flush=True)
    return found


if __name__ == "__main__":
    os.environ["THP_MEM_ALLOC_ENABLE"] = "1"  # else page faults blur a CPU's times
    device = Device.choose()
    runtime.Measurements(
        hardware=device.hardware,
        precision=device.precision,
        versions={name: version(name) for name in ("torch", "transformers")},
        setup=SETUP,
        steps=alone(steps)[0],
    ).write(runtime.FILE)
    for row in runtime.table().texts():
        print(*row.values(), sep=" | ")
