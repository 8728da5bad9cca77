"""Check CUDA against the CPU, and measure fine-tuning on it. It needs no network.

    python -m benchmarks.gpu [agreement] [speed]

All encoders have random weights, which cost the same time and memory as pretrained ones.
"""

import gc
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.timing import run_chosen
from rationale.data import words
from rationale.data.task import Task
from rationale.models.encoders.reading import LONGFORMER_FROM
from rationale.models.recipe import Recipe
from rationale.models.settings import MODES
from rationale.models.variants import VARIANTS
from rationale.training import loop
from rationale.training.device import Device, Stopwatch
from rationale.training.observer import Observer
from rationale.training.runners import make_runner
from rationale.training.weights import read_weights
from rationale.workspace.workspace import Workspace
from tests import tiny

TOLERANCES = {"fp32": 0.005, "bf16": 0.1, "fp16": 0.05}
BASE_SIZE = {
    "vocab_size": 50265,
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "intermediate_size": 3072,
    "max_position_embeddings": 514,
    "initializer_range": 0.02,
}
LENGTHS = (400, 1600, 3200)  # words; each is one subword, so the longest fits Longformer
DOCUMENTS, WORDS_PER_SENTENCE = 16, 20


def _difference(workspace, encoders, variant, mode, precision):
    """Train on CUDA, and return how far its scores and probabilities are from the CPU's in fp32."""
    encoder = encoders.for_variant(variant)
    choices = {"mode": mode, "epochs": 1, "device": "cuda", "precision": precision}
    run = tiny.train(workspace, variant, encoder, **choices)
    recipe = tiny.recipe(variant, encoder, mode=mode)
    runner = make_runner(recipe, Device("cpu", "fp32"), workspace.features, task=Task())
    runner.load(read_weights(workspace.runs.weights(run)))
    documents, on_gpu = run.aligned(workspace.dataset("planted"), "dev")
    gaps = []
    for first, second in zip(on_gpu, runner.predict_afresh(documents), strict=True):
        gaps.append(abs(first.probability - second.probability))
        if first.scores is not None:
            gaps.append(np.abs(first.scores - second.scores).max())
    return float(np.max(gaps))


def agreement():
    half, wrong = Device.choose("cuda").precision, []
    print(f"| Variant | Mode | Largest difference in fp32 | In {half} |")
    with tempfile.TemporaryDirectory() as folder:
        workspace, encoders = Workspace(Path(folder, "home")), tiny.Encoders(Path(folder))
        tiny.add_planted(workspace)
        for variant in (name for name, each in VARIANTS.items() if each.head):
            for mode in MODES:
                gaps = {
                    precision: _difference(workspace, encoders, variant, mode, precision)
                    for precision in ("fp32", half)
                }
                print(f"| {variant} | {mode} | {gaps['fp32']:.1e} | {gaps[half]:.1e} |", flush=True)
                if not all(gap <= TOLERANCES[precision] for precision, gap in gaps.items()):
                    wrong.append(f"{variant} ({mode})")
    if wrong:
        sys.exit(f"CUDA and the CPU disagree for {', '.join(wrong)}.")


def _documents(length):
    draw = np.random.default_rng(0)
    shape = (length // WORDS_PER_SENTENCE, WORDS_PER_SENTENCE)
    texts = (draw.choice(["the", "and", "a", "was"], shape).tolist() for _ in range(DOCUMENTS))
    return [replace(words.from_sentences("a", text), label=n % 2) for n, text in enumerate(texts)]


def _ours(variant, encoder, documents, device):
    """Return the seconds of the second epoch, since the first also takes its memory."""
    options = {"epochs": 2, "batch_size": 8}
    recipe = Recipe.make(
        dataset="none", variant=variant, encoder=encoder, mode="finetune", options=options
    )
    runner = make_runner(recipe, device, Path(), task=Task())  # fine-tuning caches nothing
    examples = runner.examples({"train": documents})["train"]
    how = {"settings": runner.recipe.settings, "seed": 1, "observer": Observer()}
    return loop.fit(runner.network, examples, examples[:1], **how).history[-1].seconds


def _plain(encoder, documents, device):
    """The same for transformers' own classifier, given each document in full windows."""
    model = AutoModelForSequenceClassification.from_pretrained(encoder, use_kernels=False)
    model.to("cuda").train()
    tokenizer, optimiser = (
        AutoTokenizer.from_pretrained(encoder),
        torch.optim.AdamW(model.parameters()),
    )
    limit = model.config.max_position_embeddings - 2
    windows = {"truncation": True, "max_length": limit, "return_overflowing_tokens": True}
    for _ in range(2):
        watch = Stopwatch(device)
        for number, document in enumerate(documents, start=1):
            inputs = tokenizer(document.text, padding=True, return_tensors="pt", **windows)
            ids, mask = inputs["input_ids"].to("cuda"), inputs["attention_mask"].to("cuda")
            with device.autocast():
                loss = model(ids, mask, labels=ids.new_full((len(ids),), document.label)).loss
            loss.backward()
            if number % 8 == 0:
                optimiser.step()
                optimiser.zero_grad()
    return watch.seconds()


def _measured(device, documents, train, *arguments):
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    try:
        seconds = train(*arguments, documents, device)
    except torch.OutOfMemoryError:
        return "out of memory"
    return f"{sum(map(len, documents)) / seconds:,.0f} words/s, {device.memory() / 1e9:.1f} GB"


def speed():
    device = Device.choose("cuda")
    print(f"{device.hardware}, {device.precision}; fine-tuning a RoBERTa of base size")
    print("| Words a document | Compositional | Longformer | Plain transformers loop |")
    with tempfile.TemporaryDirectory() as folder:
        small, encoder = tiny.Encoders(Path(folder))["roberta"], str(Path(folder, "base"))
        config = AutoConfig.from_pretrained(small, **BASE_SIZE)
        AutoModel.from_config(config).save_pretrained(encoder)
        AutoTokenizer.from_pretrained(small).save_pretrained(encoder)
        systems = [
            (_ours, "compositional", encoder),
            (_ours, "topk-rest0", LONGFORMER_FROM + encoder),
            (_plain, encoder),
        ]
        for length in LENGTHS:
            cells = [_measured(device, _documents(length), *system) for system in systems]
            print(f"| {length} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("PyTorch sees no CUDA device. If there is one, `rationale doctor` says why.")
    run_chosen({"agreement": agreement, "speed": speed})
