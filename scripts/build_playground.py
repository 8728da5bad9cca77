"""Write the playground's features of the sample reviews, so that it needs no encoder.

python scripts/build_playground.py

Sixteen documents are too few to find what matters among RoBERTa's 1,536 numbers a word. So the
words pass through the first layer of the sample's shipped auto run, which learned from a corpus'
document labels alone, and the principal components of that layer's output are kept, a byte each.
"""

import numpy as np
import torch
from safetensors.numpy import save

from rationale.operations import playground
from rationale.systems import kinds
from rationale.systems.system import EXACT
from rationale.workspace.workspace import Workspace

WIDTH = 32


def first_layer(workspace, documents):
    """Return each document's (words, units), as the sample's auto run computes them."""
    run = workspace.runs.open(f"{playground.SAMPLE}-evidence-rate-auto-s1")
    system, found, outputs = kinds.open_system(workspace, run, EXACT), {}, []
    layer = system.system.runner.network.head.hidden
    layer.register_forward_hook(lambda layer, given, output: outputs.append(output[0]))
    for document in documents:
        system.predict([document])
        found[document.id] = torch.nn.functional.gelu(outputs.pop()).numpy()
    return found


def main():
    workspace = Workspace()
    dataset = workspace.dataset(playground.SAMPLE)
    units = first_layer(workspace, [*dataset.split("train"), *dataset.split("dev")])
    train = np.concatenate([units[id] for id in dataset.split("train").ids])
    mean = train.mean(axis=0)
    axes = np.linalg.svd(train - mean, full_matrices=False).Vh[:WIDTH]
    components = {id: (each - mean) @ axes.T for id, each in units.items()}
    step = max(np.abs(each).max() for each in components.values()) / np.iinfo(np.int8).max
    stored = {id: (each / step).round().astype(np.int8) for id, each in components.items()}
    playground.FEATURES.write_bytes(save(stored))


if __name__ == "__main__":
    main()
