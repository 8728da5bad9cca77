"""Train variants on CUDA with the hub switched off; then apply, explain and try a text.

    python -m tests.training.on_gpu ENCODERS VARIANT:MODE:PRECISION:DATASET[:KIND]...

ENCODERS is a folder for the tiny encoders. DATASET is `two` classes, or `three` with a query.
The case `reproduce` runs that command in fine-tuning mode, for one seed of one variant.
Without a GPU it needs the module `pretend_cuda` on the path, which must be imported before torch.
It prints a line for each case, and fails if any did.
"""

# ruff: noqa: E402
import os
import sys
import traceback
from contextlib import nullcontext
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

os.environ["HF_HUB_OFFLINE"] = "1"
pretend = import_module("pretend_cuda") if find_spec("pretend_cuda") else None

import numpy as np
import torch

from rationale.operations import applying, explaining, machine
from rationale.operations.text_scoring import Scorer
from rationale.reproduce import plan, shipping
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.commands import command


def check(workspace, encoders, variant, mode, precision, dataset, kind=None):
    encoder = encoders[kind] if kind else encoders.for_variant(variant)
    epochs = 2 if "sana" in variant else 1
    choices = {"mode": mode, "device": "cuda", "precision": precision, "epochs": epochs}
    run = tiny.train(workspace, variant, encoder, dataset=dataset, **choices)
    document = workspace.dataset(dataset).split("dev")[0]
    stored = run.prediction("dev", document)
    if run.record.encoder is not None:
        assert run.record.costs.precision == ("fp32" if "bigru" in variant else precision)
        assert np.isfinite(run.record.history[-1].dev_loss)
        options = {"sample_size": 1, "steps": 2}
        explained = explaining.explain(
            workspace, run.id, dataset, "integrated-gradients", options=options
        )
        (sampled,) = explained.predictions("dev").values()
        assert np.isfinite(sampled.scores).all()
    applied = applying.apply(workspace, run, dataset).prediction("dev", document)
    (typed,) = Scorer(workspace).score([run], document, traced=True)
    for again in (applied, typed):
        assert np.allclose(again.probabilities or 0, stored.probabilities or 0, atol=0.05)


def reproduce(workspace, encoders):
    planned = plan.recipes("finetune", ["two"], ["compositional"])[:1]
    here = machine.Machine(device="cuda", precision="fp16", hardware="a GPU", flops=1e12)
    with (
        patch.object(plan, "recipes", return_value=planned),
        patch.object(
            machine, "measure", return_value=here
        ),  # another process has no pretend device
    ):
        done = command("reproduce", "--mode", "finetune", "--encoder", encoders["roberta"])
    assert done.stderr.index("up to about") < done.stderr.index("Epoch")
    assert "dev split" in done.stdout and "Compositional" in done.stdout
    run = shipping.finished(workspace, *plan.with_encoder(planned, encoders["roberta"]))
    assert run.record.costs.hardware == torch.cuda.get_device_name()


def main(folder, *cases):
    workspace, encoders, failed = Workspace(), tiny.Encoders(Path(folder)), False
    tiny.add_planted(workspace, "three", *tiny.planted_classes_and_query())
    tiny.add_planted(
        workspace, "two", {name: tiny.planted()[name][:2] for name in ("train", "dev")}
    )
    for case in cases:
        try:
            with pretend.device(bf16="bf16" in case) if pretend else nullcontext():
                if case == "reproduce":
                    reproduce(workspace, encoders)
                else:
                    check(workspace, encoders, *case.split(":"))
            print(case, "works", flush=True)
        except Exception:
            failed = True
            print(case, "fails:", traceback.format_exc(), flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
