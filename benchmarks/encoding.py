"""Frozen encoding on the CPU. Run: python -m benchmarks.encoding [speed] [training] [quality]

It reads IMDB-Pos and FCE from the workspace. To compare with OpenVINO too, install it without its
telemetry: pip install --no-deps openvino
"""

import os
import subprocess
import sys
import warnings
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.timing import run_chosen, timed
from rationale.evaluation.metrics import average_precision
from rationale.models.encoders.grouping import by_length
from rationale.models.encoders.int8_layer import onnxruntime  # with its telemetry off
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import ROBERTA, Reading
from rationale.models.recipe import Recipe
from rationale.operations.training import splits_of
from rationale.systems.trained import new_runner
from rationale.training.cache import pieces
from rationale.training.device import Device
from rationale.training.features import encode
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

AUTO = "evidence-rate-auto"
LAYERS = [6, 9]  # all that auto reads of reviews
REVIEWS, TURNS = 8, 3
SUBWORDS_PER_BATCH, PADDING_SHARE = 1024, 1 / 8
SHORT_REVIEWS = {"train_size": 480, "sample_size": 60, "max_words": 100, "device": "cpu"}
SAMPLE = {"train_size": 100, "sample_size": 60, "device": "cpu"}
SEEDS = (1, 2, 3)


class FirstLayers(torch.nn.Module):
    """RoBERTa without the layers above those that are read."""

    def __init__(self):
        super().__init__()
        self.model = load_encoder(ROBERTA).model.requires_grad_(False)
        del self.model.encoder.layer[max(LAYERS) :]

    def forward(self, input_ids, attention_mask):
        states = self.model(input_ids, attention_mask, output_hidden_states=True).hidden_states
        return tuple(states[layer] for layer in LAYERS)


def sorted_batches(tokenizer, documents):
    sentences = ["".join(d.spaced_words[s]).strip() for d in documents for s in d.sentences]
    ids = tokenizer(sentences, truncation=True)["input_ids"]
    for batch in by_length(list(map(len, ids)), SUBWORDS_PER_BATCH, PADDING_SHARE):
        yield dict(tokenizer.pad({"input_ids": [ids[n] for n in batch]}, return_tensors="pt"))


def transformers_loop():
    """Return the usual loop: all layers, sorted by length, in the CPU's best float type."""
    encoder = load_encoder(ROBERTA).to(Device.choose("cpu").dtype)

    @torch.inference_mode()
    def read(documents):
        for batch in sorted_batches(encoder.tokenizer, documents):
            encoder.model(**batch)

    return read


def peers(example, folder):
    """Return each library's function from a batch to its layers, with its default settings."""
    from onnxruntime.quantization import quantize_dynamic

    model, exact, rounded = FirstLayers().eval(), folder / "fp32.onnx", folder / "int8.onnx"
    axes = {name: {0: "sentences", 1: "subwords"} for name in example}
    torch.onnx.export(
        model, (*example.values(),), exact, input_names=[*example], dynamic_axes=axes, dynamo=False
    )
    quantize_dynamic(exact, rounded)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    found = {
        f"ONNX Runtime, {name}": partial(onnxruntime.InferenceSession(file, options).run, None)
        for name, file in (("fp32", exact), ("dynamic int8", rounded))
    }
    if find_spec("openvino"):
        sys.modules["openvino_telemetry"] = None  # else the import itself is reported
        import openvino

        converted = openvino.convert_model(model, example_input=example)
        threads = {"INFERENCE_NUM_THREADS": torch.get_num_threads()}
        compiled = openvino.compile_model(converted, "CPU", threads)
        found["OpenVINO"] = lambda batch: compiled([*batch.values()]).to_tuple()
    return found


def cosine(found, expected):
    """Return the subwords' mean cosine after centring, at the worse layer."""
    found, expected = torch.as_tensor(found).float(), torch.as_tensor(expected)
    centre = expected.mean(dim=1, keepdim=True)
    return torch.cosine_similarity(found - centre, expected - centre, dim=2).mean(dim=1).min()


def speed():
    workspace, exact = Workspace(), load_encoder(ROBERTA)
    dataset = workspace.dataset("imdb-pos")
    documents = dataset.split("dev").documents[:REVIEWS]
    recipe = Recipe.make(dataset="imdb-pos", variant=AUTO, options={"device": "cpu"})
    runner, loop = new_runner(recipe, dataset.task, workspace.features), transformers_loop()

    def ours(layers):
        for piece in pieces(documents):
            encode(runner.pretrained, piece, Reading.SENTENCES, layers, runner.device)

    def by_peer(read, some=documents):
        found = []
        for batch in sorted_batches(exact.tokenizer, some):
            arrays = {name: each.numpy() for name, each in batch.items()}
            found.append(np.stack(read(arrays))[:, arrays["attention_mask"] == 1])
        return np.concatenate(found, axis=1)

    @torch.inference_mode()
    def by_encoder(encoder):
        with Device("cpu", "fp32" if encoder is exact else runner.device.precision).autocast():
            found = encoder([exact.split(d, Reading.SENTENCES) for d in documents[:2]], LAYERS)
        return torch.cat([torch.stack([*each.vectors.values()]) for each in found], dim=1)

    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        others = peers(next(sorted_batches(exact.tokenizer, documents[:1])), Path(folder))
    own = f"Rationale, {runner.device.precision}"
    vectors = {name: by_peer(read, documents[:2]) for name, read in others.items()}
    cosines = {name: cosine(each, vectors["ONNX Runtime, fp32"]) for name, each in vectors.items()}
    cosines[own] = cosine(by_encoder(runner.pretrained), by_encoder(exact))
    work = {
        own: partial(ours, LAYERS),
        f"{own}, all layers": partial(ours, [*LAYERS, exact.depth]),
        f"transformers, {Device.choose('cpu').precision}, all layers": partial(loop, documents),
        **{name: partial(by_peer, read) for name, read in others.items()},
    }
    best = np.min([[timed(each) for each in work.values()] for _ in range(TURNS)], axis=0)
    words = sum(map(len, documents))
    print(f"{runner.device.hardware}; {words:,} words by sentence; the best of {TURNS} turns")
    print("| Layers 6 and 9 | Words a second | Cosine | Rationale is |")
    for name, seconds in zip(work, best, strict=True):
        agrees = f"{cosines[name]:.4f}" if name in cosines else ""
        print(f"| {name} | {words / seconds:,.0f} | {agrees} | {seconds / best[0]:.2f}x |")
    print("Targets: 1.8x the loop (aim 2.5), and 1.1x each peer with a cosine of 0.99 (aim 2)")


def training():
    """Time a whole command in an empty workspace, from the start of Python to the stored run."""
    workspace = Workspace()
    settings = Recipe.make(dataset="imdb-pos", variant=AUTO, options=SHORT_REVIEWS).settings
    splits = splits_of(workspace.dataset("imdb-pos"), settings)
    documents = [settings.cut(each) for split in splits.values() for each in split]
    line = f"-m rationale train --dataset imdb-pos --variant {AUTO} --mode frozen".split()
    line += [f"--set={name}={value}" for name, value in SHORT_REVIEWS.items()]
    with TemporaryDirectory() as home:
        Path(home, "datasets").symlink_to(workspace.home / "datasets")
        run = partial(subprocess.run, check=True, capture_output=True)
        ours = timed(
            lambda: run([sys.executable, *line], env=os.environ | {"RATIONALE_HOME": home})
        )
    loop = transformers_loop()
    loop(documents[:2])
    theirs = timed(lambda: loop(documents))
    print(f"{Device.choose('cpu').hardware}; {len(documents)} reviews of at most 100 words")
    print(f"A first training of auto: {ours:.1f} s. The loop's encoding alone: {theirs:.1f} s")
    print(f"{theirs / ours:.2f}x (target 1.3, aim 2)")


def unrounded(vectors):
    """Stand in for the cache's rounding to one byte: keep the floats, each with a step of 1."""
    return torch.cat([vectors, torch.zeros_like(vectors[:1])])


def dev_maps(dataset, precision):
    """Return auto's MAP on a sample of dev for each seed, after training on a sample."""
    found = []
    with TemporaryDirectory() as cache:
        for seed in SEEDS:
            options = SAMPLE | {"precision": precision}
            recipe = Recipe.make(dataset=dataset.name, variant=AUTO, seed=seed, options=options)
            splits = splits_of(dataset, recipe.settings)
            del splits["test"]
            result = new_runner(recipe, dataset.task, Path(cache)).train(splits, Observer())
            pairs = zip(result.predictions["dev"], splits["dev"], strict=True)
            each = [average_precision(p.scores, d.evidence) for p, d in pairs if d.has_evidence]
            found.append(100 * np.mean(each))
    return np.array(found)


def quality():
    print(f"Auto's dev MAP with {SAMPLE}; the means should be within 0.5")
    for name in ("fce", "imdb-pos"):
        dataset = Workspace().dataset(name)
        ours = dev_maps(dataset, "int8")
        with patch("rationale.training.rounding.to_bytes", unrounded):
            exact = dev_maps(dataset, "fp32")
        for title, maps in (("int8, one byte a feature", ours), ("fp32, unrounded", exact)):
            print(f"{name}, {title}: {maps.mean():.2f}, by seed {maps.round(2)}", flush=True)


if __name__ == "__main__":
    run_chosen({"speed": speed, "training": training, "quality": quality})
