"""Encoding and training. Run: python -m benchmarks.models [encoding] [frozen] [compositional]

It uses BEA 2019 from the workspace, and encodes it first if need be.
"""

import os
from dataclasses import replace

import torch
import transformers
from transformers import AutoModel, AutoTokenizer

from benchmarks.timing import alone, run_chosen, timed
from rationale.data import words
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import LONGFORMER_FROM_ROBERTA, ROBERTA, Reading
from rationale.models.recipe import Recipe
from rationale.training import loop
from rationale.training.cache import DOCUMENTS_PER_PIECE, stored_layers
from rationale.training.device import Device
from rationale.training.encoder_runner import EncoderRunner
from rationale.training.features import encode, frozen_encoder
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

PLAIN_BATCH = 32


def essays(count):
    documents = Workspace().dataset("bea2019").split("train").documents
    return documents[:: len(documents) // count][:count]


def _ours(documents):
    device = Device.choose("cpu")
    encoder, layers = frozen_encoder(ROBERTA, None, device), stored_layers([], 12)
    encode(encoder, documents[:1], Reading.SENTENCES, layers, device)
    pieces = [
        documents[n : n + DOCUMENTS_PER_PIECE]
        for n in range(0, len(documents), DOCUMENTS_PER_PIECE)
    ]
    return timed(
        lambda: [encode(encoder, each, Reading.SENTENCES, layers, device) for each in pieces]
    )


def _plain(documents, batch):
    transformers.logging.set_verbosity_error()
    model, tokenizer = AutoModel.from_pretrained(ROBERTA), AutoTokenizer.from_pretrained(ROBERTA)
    sentences = [
        "".join(each.spaced_words[s]).strip() for each in documents for s in each.sentences
    ]

    @torch.no_grad()
    def read(some):
        for start in range(0, len(some), batch):
            model(**tokenizer(some[start : start + batch], padding=True, return_tensors="pt"))

    read(sentences[:4])
    return timed(lambda: read(sentences))


def encoding():
    device, documents = Device.choose("cpu"), essays(32)
    count = sum(map(len, documents))
    ours, memory = alone(_ours, documents)
    print(f"{device.hardware}, {device.precision}; {count:,} words by sentence")
    print(f"Rationale: {count / ours:.0f} words a second, peak {memory:.2f} GB")
    for batch in (1, PLAIN_BATCH):
        plain, _ = alone(_plain, documents, batch)
        print(
            f"Plain fp32 loop, batches of {batch}: {count / plain:.0f}; ours is {plain / ours:.2f}x"
        )


def frozen():
    workspace, device = Workspace(), Device.choose("cpu")
    splits = {name: each.documents for name, each in workspace.dataset("bea2019").splits.items()}
    choices = {"dataset": "bea2019", "variant": "compositional"}
    frozen_runner = EncoderRunner(Recipe.make(**choices), device, workspace.features)
    epoch = frozen_runner.train(splits, Observer()).costs.seconds_per_epoch
    print(f"{device.hardware}: a frozen epoch takes {epoch:.2f} s")

    recipe = Recipe.make(**choices, mode="finetune", options={"epochs": 1})
    runner, sample = EncoderRunner(recipe, device, workspace.features), essays(32)
    examples = runner.examples({"train": sample})["train"]
    state = loop.fit(
        runner.network,
        examples,
        examples[:1],
        settings=runner.recipe.settings,
        seed=1,
        observer=Observer(),
    )
    tuned = state.seconds * sum(map(len, splits["train"])) / sum(map(len, sample))
    print(f"A fine-tuning epoch, scaled up from 32 essays: {tuned:.0f} s, {tuned / epoch:.0f}x")


def _step(variant, encoder, document):
    recipe = Recipe.make(dataset="bea2019", variant=variant, encoder=encoder, mode="finetune")
    runner = EncoderRunner(recipe, Device.choose(), Workspace().features)
    system = runner.network.train()
    optimiser = torch.optim.AdamW(system.parameters(), fused=True)

    def step(text):
        examples = [runner.example(text, None)]
        system.loss(examples, system(examples)).backward()
        optimiser.step()
        optimiser.zero_grad()
        return next(system.parameters()).flatten()[0].item()  # waits for a GPU

    fastest = min(timed(lambda: step(document)) for _ in range(3))  # the first takes its memory
    return fastest, system.device.type == "cuda" and system.device.memory()


def compositional():
    os.environ["THP_MEM_ALLOC_ENABLE"] = "1"  # else page faults blur a CPU's times
    splitter = load_encoder(ROBERTA).split
    sentences = [each.words[sentence] for each in essays(100) for sentence in each.sentences]
    print(f"{Device.choose().hardware}; the best of three training steps on one document")
    print("| Subwords | Compositional | Longformer | Time saved |")
    for limit in (256, 512, 1024, 2048, 4096):
        count = 1
        while splitter.count(words.from_sentences("a", sentences[: count + 1])) <= limit:
            count += 1
        document = replace(words.from_sentences("a", sentences[:count]), label=1)
        cells, seconds = [], []
        for system in (("compositional", ROBERTA), ("topk-rest0", LONGFORMER_FROM_ROBERTA)):
            (taken, on_gpu), memory = alone(_step, *system, document)
            cells.append(f"{taken:.1f} s, {on_gpu / 1e9 or memory:.1f} GB")
            seconds.append(taken)
        print(f"| {limit} | {' | '.join(cells)} | {1 - seconds[0] / seconds[1]:.0%} |", flush=True)


if __name__ == "__main__":
    run_chosen({"encoding": encoding, "frozen": frozen, "compositional": compositional})
