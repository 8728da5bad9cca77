"""Count what training asks of a GPU; on one, also check it against the CPU and time it.

    python -m benchmarks.gpu [counts] [agreement] [speed]

`counts` runs anywhere: the CPU stands in, with CUDA's batches and an encoder of tiny width. It and
`speed` read real reviews with RoBERTa's tokenizer, and fetch what is missing.
"""

import gc
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.timing import run_chosen
from rationale.data.sampling import sample
from rationale.data.task import Task
from rationale.models.encoders import encoder as encoding
from rationale.models.encoders.reading import LONGFORMER_FROM, ROBERTA
from rationale.models.recipe import Recipe
from rationale.models.settings import MODES
from rationale.models.variants import DEFAULT_VARIANT, VARIANTS
from rationale.systems.system import Use
from rationale.systems.trained import TrainedSystem
from rationale.training import loop
from rationale.training.device import Device, Stopwatch
from rationale.training.observer import Observer
from rationale.training.runners import make_runner
from rationale.training.weights import read_weights
from rationale.workspace.workspace import Workspace
from tests import tiny

TOLERANCES = {"fp32": 0.005, "bf16": 0.1, "fp16": 0.05}
TINY = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 1,
    "intermediate_size": 16,
}
DOCUMENTS, BATCH_SIZE = 640, 32
# Each is a dataset, a variant, and what precedes the encoder's name.
CASES = [
    ("imdb", "compositional", ""),
    ("imdb", "topk-rest0", LONGFORMER_FROM),
    ("sst2", "topk-rest0", LONGFORMER_FROM),
    ("sst2", DEFAULT_VARIANT, ""),
]


def _documents(dataset):
    return sample(Workspace().dataset(dataset).split("train").documents, DOCUMENTS)


def _prepared(variant, encoder, documents, device, **options):
    """Return a runner that fine-tunes, and its examples. Without surprise it caches nothing."""
    if variant == DEFAULT_VARIANT:
        options["surprise_weight"] = 0
    recipe = Recipe.make(
        dataset="none", variant=variant, encoder=encoder, mode="finetune", options=options
    )
    runner = make_runner(recipe, device, Path(), task=Task())
    return runner, runner.examples({"train": documents})["train"]


def _fit(runner, examples):
    how = {"settings": runner.recipe.settings, "seed": 1, "observer": Observer()}
    return loop.fit(runner.network, examples, examples[:1], **how).history


class Transfers(TorchFunctionMode):
    """Counts the calls that would wait for a GPU, by following which tensors would be on it."""

    READS = ("cpu", "item", "tolist", "__bool__", "__int__", "__float__")
    HOST = torch.device("cpu", 0)  # told apart from the stand-in for the GPU by its index

    def __init__(self, network):
        super().__init__()
        self.count = 0
        for each in (*network.parameters(), *network.buffers()):
            each.on_gpu = True

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, func.__name__
        result = func(*args, **kwargs)
        given = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        there = [each for each in given if getattr(each, "on_gpu", False)]
        if func == torch.Tensor.device.__get__:
            return result if there else self.HOST
        target = args[1] if name == "to" and len(args) > 1 else kwargs.get("device")
        to_gpu = isinstance(target, str | torch.device) and target != self.HOST
        uploads = to_gpu and not there and name in ("to", "tensor")
        by_mask = name == "__getitem__" and any(each.dtype == torch.bool for each in given[1:])
        mixes = any(each.ndim for each in given if not getattr(each, "on_gpu", False))
        waits = name in (*self.READS, "nonzero", "new_tensor") or by_mask or mixes
        self.count += uploads or bool(there and waits)
        if name == "cpu":
            return result.clone()
        for each in tree_leaves(result) if there or to_gpu else ():
            if isinstance(each, torch.Tensor):
                each.on_gpu = True
        return result


def _counted(dataset, variant, encoder):
    cpu, shapes = Device("cpu", "fp32"), []
    options = {"epochs": 1, "words_per_pass": 8192}
    runner, examples = _prepared(variant, encoder, _documents(dataset), cpu, **options)

    def note_shape(module, inputs):
        if module.training:
            shapes.append(inputs[0].shape)

    runner.encoder.model.get_input_embeddings().register_forward_pre_hook(note_shape)
    _fit(runner, examples)
    with Transfers(runner.network) as scoring:
        runner.predict(examples)
    real = sum(len(window.ids) for each in examples for window in each.source.windows)
    padded = sum(each.numel() for each in shapes) / real
    return f"{padded:.2f}× | {len(shapes)} | {len(set(shapes))} | {scoring.count / DOCUMENTS:.2f}"


def counts():
    print(f"One epoch of fine-tuning on {DOCUMENTS} documents, and then scoring them")
    print("| Case | Positions against real ones | Encoder calls | Shapes | Syncs a scored text |")
    budgets = encoding._SUBWORDS_PER_BATCH, encoding._SUBWORDS_PER_PACKED_BATCH
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(budgets[0], cpu=budgets[0]["cuda"]),
        patch.dict(budgets[1], cpu=budgets[1]["cuda"]),
    ):
        AutoModel.from_config(AutoConfig.from_pretrained(ROBERTA, **TINY)).save_pretrained(folder)
        AutoTokenizer.from_pretrained(ROBERTA).save_pretrained(folder)
        for dataset, variant, prefix in CASES:
            cells = _counted(dataset, variant, prefix + folder)
            print(f"| {dataset}, {variant}, {prefix}RoBERTa | {cells} |", flush=True)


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
    for first, second in zip(on_gpu, TrainedSystem(runner, Use()).predict(documents), strict=True):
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


def _ours(variant, encoder, documents, device):
    """Return the seconds of the first epoch, which meets each new shape, and of the second."""
    runner, examples = _prepared(variant, encoder, documents, device, epochs=2)
    return [epoch.seconds for epoch in _fit(runner, examples)]


def _plain(documents, device):
    """The same for transformers' own classifier, which reads a document's first window."""
    model = AutoModelForSequenceClassification.from_pretrained(ROBERTA, use_kernels=False)
    model.to("cuda").train()
    tokenizer = AutoTokenizer.from_pretrained(ROBERTA)
    optimiser, seconds = torch.optim.AdamW(model.parameters(), fused=True), []
    for _ in range(2):
        watch = Stopwatch(device)
        for start in range(0, len(documents), BATCH_SIZE):
            batch = documents[start : start + BATCH_SIZE]
            texts, labels = [each.text for each in batch], [each.label for each in batch]
            inputs = tokenizer(texts, padding=True, truncation=True, return_tensors="pt").to("cuda")
            with device.autocast():
                loss = model(**inputs, labels=torch.tensor(labels, device="cuda")).loss
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        seconds.append(watch.seconds())
    return seconds


def _measured(device, documents, train, *arguments):
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    try:
        epochs = train(*arguments, documents, device)
    except torch.OutOfMemoryError:
        return "out of memory | |"
    speeds = (f"{sum(map(len, documents)) / seconds:,.0f}" for seconds in epochs)
    return f"{' | '.join(speeds)} | {device.memory() / 1e9:.1f}"


def speed():
    device = Device.choose("cuda")
    print(f"{device.hardware}, {device.precision}; fine-tuning on {DOCUMENTS} documents")
    print("| Case | Words a second, first epoch | Second epoch | GB |")
    for dataset, variant, prefix in CASES:
        cells = _measured(device, _documents(dataset), _ours, variant, prefix + ROBERTA)
        print(f"| {dataset}, {variant}, {prefix}RoBERTa | {cells} |", flush=True)
    for dataset in dict.fromkeys(dataset for dataset, *_ in CASES):
        cells = _measured(device, _documents(dataset), _plain)
        print(f"| {dataset}, a plain transformers loop | {cells} |", flush=True)


if __name__ == "__main__":
    on_gpu = {"agreement": agreement, "speed": speed}
    if not torch.cuda.is_available() and on_gpu.keys() & sys.argv:
        sys.exit("PyTorch sees no CUDA device. If there is one, `rationale doctor` says why.")
    run_chosen({"counts": counts, **(on_gpu if torch.cuda.is_available() else {})})
